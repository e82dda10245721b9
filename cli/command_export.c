#include <signal.h>
#include <unistd.h>

#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"

enum { FLUSH_BYTES = 64 * 1024 };

/* Records are too many to hold, so they go piece by piece to one place: -o, or standard output. */
typedef struct {
    Export export;
    const char *path; /* NULL for standard output */
    Replacement file;
    Buf error; /* of the first write that failed */
} Destination;

static void flush(Destination *to) {
    if (!to->error.n && !file_write_all(to->file.fd, buf_str(&to->export.out)))
        file_error(&to->error, to->path ? to->path : "cannot write to standard output");
    to->export.out.n = 0;
}

static void take_record(void *context, Record *record) {
    Destination *to = context;
    if (to->error.n)
        return;
    to->export.count++;
    to->export.writer->record(&to->export, record);
    if (to->export.out.n >= FLUSH_BYTES)
        flush(to);
}

/* Without `keep`, or after a failed write, the file stays as it was. */
static int finish(Destination *to, bool keep, int status) {
    if (to->path)
        replacement_finish(&to->file, keep && !to->error.n, &to->error);
    return to->error.n ? say_error(&to->error) : status;
}

static int export_all(Batch *batch) {
    const StrList *outputs = &batch->options.outputs;
    Destination *to =
        &(Destination){.path = outputs->n ? outputs->at[0].p : NULL, .file.fd = STDOUT_FILENO};
    if (!to->path)
        signal(SIGPIPE, SIG_DFL); /* `| head` stops it, as it does any filter */
    else if (!replacement_start(&to->file, to->path, FILE_MODE, &to->error))
        return say_error(&to->error);
    batch_start(batch, (Observer){.record = take_record, .context = to});
    to->export = (Export){.writer = deliver_format(&batch->options, to->path)->records,
                          .evidence = &analysis_results(batch->analysis)->evidence,
                          .labels = batch->options.labels,
                          .redactor = batch->options.settings.redactor};
    if (to->export.writer->start)
        to->export.writer->start(&to->export);
    batch_read(batch);
    if (to->export.writer->finish)
        to->export.writer->finish(&to->export);
    flush(to);
    bool has_records = to->export.count > 0;
    export_free(&to->export);
    /* What was read before an error is worth having, but nothing is not worth an older export. */
    if (batch_say_errors(batch))
        return finish(to, has_records, STATUS_ERROR);
    VEC_EACH (char *, hint, analysis_results(batch->analysis)->hints) {
        Buf scratch = {0};
        Str shown = tagged_resolve(&scratch, batch->options.settings.redactor, str_of(*hint));
        say("%.*s", STR_ARG(shown));
        buf_free(&scratch);
    }
    return finish(to, true, has_records ? STATUS_OK : STATUS_UNKNOWN);
}

int command_export(Options *options) {
    return batch_run(options, options->operands, export_all);
}
