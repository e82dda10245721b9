#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"

static int report_batch(Batch *batch) {
    Timeline *timeline = deliver_needs_timeline(&batch->options)
                             ? timeline_new(batch->options.settings.redactor)
                             : NULL;
    batch_start(batch, (Observer){.record = timeline ? timeline_add : NULL, .context = timeline});
    batch_read(batch);
    Report report = report_of(analysis_results(batch->analysis), &batch->actions);
    report.timeline = timeline;
    batch_say_errors(batch);
    Buf screen = {0}, errors = {0};
    int status = deliver_report(&batch->options, report, &screen, &errors);
    timeline_free(timeline);
    if (errors.n)
        say_error(&errors);
    return print_result(&screen, status);
}

int command_report(Options *options) {
    return batch_run(options, options->operands, report_batch);
}
