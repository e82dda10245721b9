#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"

enum { FLUSH_BYTES = 64 * 1024 };

typedef struct {
    Export export;
    DeliveryStream stream;
} Destination;

static void flush(Destination *to) {

    deliver_stream_write(&to->stream, buf_str(&to->export.out));
    to->export.out.n = 0;
}

static void take_record(void *context, Record *record) {
    Destination *to = context;
    if (to->stream.error.n)
        return;
    export_record(&to->export, record);
    if (to->export.out.n >= FLUSH_BYTES)
        flush(to);
}

static int export_all(Batch *batch) {
    Destination *to = &(Destination){0};
    Buf error = {0};
    if (!deliver_stream_start(&to->stream, &batch->options, &error))
        return say_error(&error);
    batch_start(batch, (Observer){.record = take_record, .context = to});
    to->export = (Export){.writer = to->stream.format->records,
                          .evidence = &analysis_results(batch->analysis)->evidence,
                          .labels = batch->options.labels,
                          .redactor = batch->options.settings.redactor};
    export_start(&to->export);
    batch_read(batch);
    export_finish(&to->export);
    flush(to);
    bool has_records = to->export.count > 0;
    export_free(&to->export);
    /* What was read before an error is worth having, but nothing is not worth an older export. */
    if (batch_say_errors(batch))
        return deliver_stream_finish(&to->stream, has_records, STATUS_ERROR);
    VEC_EACH (char *, hint, analysis_results(batch->analysis)->hints) {
        Str shown = tagged_resolve(&to->export.scratch, to->export.redactor, str_of(*hint));
        say("%.*s", STR_ARG(shown));
    }
    return deliver_stream_finish(&to->stream, true, has_records ? STATUS_OK : STATUS_UNKNOWN);
}

int command_export(Options *options) {
    return batch_run(options, options->operands, export_all);
}
