#include "apple/trace_export.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"
#include "analyzer/import/xctrace/tables.h"
#include "analyzer/import/xctrace/trace.h"

enum { NOT_FOUND_STATUS = 127, FIRST_SIGNAL_STATUS = 128, LARGEST_CONTENTS = 16 << 20 };

/* A NULL schema is the table of contents. */
static TextList export_command(const char *program, const char *path, unsigned run,
                               const char *schema) {
    TextList argv = {0};
    const char *const words[] = {program,   "xctrace", "export",
                                 "--input", path,      schema ? "--xpath" : "--toc"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        argv_add(&argv, words[i]);
    if (schema)
        VEC_PUSH(argv, format_new("/trace-toc/run[@number=\"%u\"]/data/table[@schema=\"%s\"]", run,
                                  schema));
    return argv;
}

/* From Xcode 27 it is an error to ask for a table that the run lacks, so the loop looks first. */
static bool explain_by_hand(const char *path, const char *program, int cause, Buf *error) {
    TextList contents = export_command("xcrun", path, 1, NULL);
    TextList input = {.at = contents.at, .n = contents.n - 1};
    buf_printf(error,
               "%s: only Xcode can open a .trace, and %s cannot be started: %s. On a Mac, run:\n  ",
               path, program, strerror(cause));
    argv_write(error, &contents);
    buf_adds(error,
             " > toc.xml\n"
             "  for table in os-signpost hitches hitches-summary potential-hangs time-profile "
             "swiftui-update-groups; do\n"
             "    sed '/<\\/run>/q' toc.xml | grep -q \"schema=\\\"$table\\\"\" || continue\n    ");
    argv_write(error, &input);
    buf_adds(error,
             " --xpath \"/trace-toc/run[@number=\\\"1\\\"]/data/table[@schema=\\\"$table\\\"]\" > "
             "\"$table.xml\"\n  done");
    text_list_free(&contents);
    return FAIL(error, "\nand then, anywhere:\n  spwatch report *.xml");
}

typedef struct {
    const TraceExport *plan;
    InputFiles *files;
    Buf *error;
    bool failed;
} Exporting;

/* One run of `xctrace export`. */
typedef struct {
    TextList argv;
    const char *table;
    int output_fd, stderr_fd;
    int status;
} Attempt;

/* Runs the command into two emptied files. Returns 0 or an errno value. */
static int run_once(const TraceExport *plan, Attempt *attempt) {
    pid_t pid;
    file_empty(attempt->output_fd);
    file_empty(attempt->stderr_fd);
    int cause = child_start(
        &attempt->argv,
        (ChildStreams){.in = -1, .out = attempt->output_fd, .err = attempt->stderr_fd}, &pid);
    if (cause)
        return cause;
    char *doing = format_new("exporting %s from %s", attempt->table, plan->path);
    plan->on_child(pid, doing);
    child_reap(pid, true, &attempt->status);
    plan->on_child(0, NULL);
    free(doing);
    lseek(attempt->output_fd, 0, SEEK_SET);
    return attempt->status == NOT_FOUND_STATUS ? ENOENT
                                               : 0; /* POSIX lets a spawn fail either way */
}

static bool run_with_retry(const TraceExport *plan, Attempt *attempt, Buf *error) {
    int cause = run_once(plan, attempt);
    if (attempt->status > FIRST_SIGNAL_STATUS)
        cause = run_once(plan, attempt); /* it crashes now and then */
    if (cause)
        return explain_by_hand(plan->path, attempt->argv.at[0], cause, error);
    if (!attempt->status)
        return true;
    Buf words = {0};
    file_read_start(attempt->stderr_fd, &words);
    buf_separate(error, "\n");
    buf_printf(error, "%s: exporting %s %s with status %d: %.*s", plan->path, attempt->table,
               attempt->status > FIRST_SIGNAL_STATUS ? "crashed twice" : "failed", attempt->status,
               STR_ARG(str_trim(buf_str(&words))));
    buf_free(&words);
    return false;
}

static void export_one(Exporting *exporting, unsigned run, const char *schema) {
    const TraceExport *plan = exporting->plan;
    Attempt attempt = {.argv = export_command(tool_path("SPWATCH_XCRUN", "/usr/bin/xcrun"),
                                              plan->path, run, schema),
                       .table = schema ? schema : "toc",
                       .stderr_fd = -1};
    attempt.output_fd = file_temporary(exporting->error);
    if (attempt.output_fd >= 0)
        attempt.stderr_fd = file_temporary(exporting->error);
    if (attempt.stderr_fd >= 0 && run_with_retry(plan, &attempt, exporting->error)) {
        InputFile file = {.name = format_new("%s[%s]", plan->path, attempt.table),
                          .fd = attempt.output_fd,
                          .group = plan->group};
        VEC_PUSH(*exporting->files, file);
    } else {
        exporting->failed = true;
        child_close(&attempt.output_fd);
    }
    child_close(&attempt.stderr_fd);
    text_list_free(&attempt.argv);
}

static void export_if_wanted(void *context, unsigned run, Str schema) {
    Exporting *exporting = context;
    if (trace_schema_is_known(schema) || str_list_has(exporting->plan->wanted, schema))
        export_one(exporting, run, schema.p);
}

bool trace_export(const TraceExport *plan, InputFiles *files, Buf *error) {
    Exporting exporting = {.plan = plan, .files = files, .error = error};
    export_one(&exporting, 0, NULL);
    if (exporting.failed)
        return false;
    Buf contents = {0};
    ssize_t count = pread(files->at[files->n - 1].fd, buf_reserve(&contents, LARGEST_CONTENTS),
                          LARGEST_CONTENTS, 0);
    contents.n = (size_t)MAX_OF(count, 0);
    trace_list_tables(buf_str(&contents), export_if_wanted, &exporting);
    buf_free(&contents);
    return !exporting.failed;
}
