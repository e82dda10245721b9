#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"

int command_report(Options *options) {
    Buf error = {0};
    if (!deliver_prepare(options, &error))
        return say_error(&error);
    Batch batch;
    Timeline *timeline = deliver_needs_timeline(options) ? timeline_new(options->settings.redactor) : NULL;
    int status;
    if (batch_open(&batch, options, options->operands, &error)) {
        batch_start(&batch,
                    (Observer){.record = timeline ? timeline_add : NULL, .context = timeline});
        batch_read(&batch);
        Report report = report_of(analysis_results(batch.analysis), &batch.actions);
        report.timeline = timeline;
        batch_say_errors(&batch);
        status = deliver_report(&batch.options, report);
    } else {
        status = say_error(&error);
    }
    timeline_free(timeline);
    batch_free(&batch);
    return status;
}
