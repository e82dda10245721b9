#include "apple/trace_export.h"

#include <errno.h>

#include "analyzer/base/file.h"
#include "analyzer/import/xctrace/tables.h"
#include "analyzer/import/xctrace/trace.h"

enum { FIRST_SIGNAL_STATUS = 128, QUOTED_BYTES = 4096, LARGEST_CONTENTS = 16 << 20 };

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
static bool explain_by_hand(const char *path, const Child *xcrun, Buf *error) {
    TextList contents = export_command("xcrun", path, 1, NULL);
    TextList input = {.at = contents.at, .n = contents.n - 1};
    buf_printf(error,
               "%s: only Xcode can open a .trace, and %s cannot be started: %s. On a Mac, run:\n  ",
               path, xcrun->program, strerror(xcrun->start_errno ? xcrun->start_errno : ENOENT));
    argv_write(error, &contents);
    buf_adds(error,
             " > toc.xml\n"
             "  for table in os-signpost hitches hitches-summary potential-hangs time-profile "
             "life-cycle-period swiftui-update-groups; do\n"
             "    sed '/<\\/run>/q' toc.xml | grep -q \"schema=\\\"$table\\\"\" || continue\n    ");
    argv_write(error, &input);
    buf_adds(error,
             " --xpath \"/trace-toc/run[@number=\\\"1\\\"]/data/table[@schema=\\\"$table\\\"]\" > "
             "\"$table.xml\"\n  done");
    text_list_free(&contents);
    return FAIL(error, "\nand then, anywhere:\n  spwatch report *.xml");
}

/* False if it did not start. */
static bool run_export(TraceExport *plan, unsigned run, const char *schema, Child *child) {
    TextList argv =
        export_command(tool_path("SPWATCH_XCRUN", "/usr/bin/xcrun"), plan->path, run, schema);
    ChildPlan to_files = {.out = CHILD_TO_FILE,
                          .err = CHILD_TO_FILE,
                          .text_limit = schema ? QUOTED_BYTES : LARGEST_CONTENTS,
                          .litters = true};
    child_free(child);
    char *doing = format_new("exporting %s from %s", schema ? schema : "toc", plan->path);
    bool has_started = plan->run(child, &argv, to_files, doing, &plan->error);
    free(doing);
    text_list_free(&argv);
    return has_started;
}

/* Its error comes last, perhaps after megabytes of warnings. */
static bool explain_failure(TraceExport *plan, const char *table, const Child *child) {
    Buf words = {0};
    file_read_end(child->err.fd, QUOTED_BYTES, &words);
    buf_separate(&plan->error, "\n");
    buf_printf(&plan->error, "%s: exporting %s %s with status %d: %.*s", plan->path, table,
               child->status > FIRST_SIGNAL_STATUS ? "crashed twice" : "failed", child->status,
               STR_ARG(str_trim(buf_str(&words))));
    buf_free(&words);
    return false;
}

/* Free `child` afterwards. */
static bool export_one(TraceExport *plan, unsigned run, const char *schema, Child *child) {
    const char *table = schema ? schema : "toc";
    Buf *error = &plan->error;
    size_t said = error->n;
    bool has_run = run_export(plan, run, schema, child);
    if (child->status > FIRST_SIGNAL_STATUS)
        has_run = run_export(plan, run, schema, child); /* it crashes now and then */
    if (child->status == CHILD_CANNOT_RUN) {
        error->n = said; /* the instructions give the reason themselves */
        return explain_by_hand(plan->path, child, error);
    }
    if (child->status)
        return explain_failure(plan, table, child);
    if (has_run)
        VEC_PUSH(*plan->files, (InputFile){.name = format_new("%s[%s]", plan->path, table),
                                           .fd = child_take_output(child),
                                           .group = plan->group});
    return has_run;
}

static void export_if_wanted(void *context, unsigned run, Str schema) {
    TraceExport *plan = context;
    Child child = {0};
    if (trace_schema_is_known(schema) || str_list_has(plan->wanted, schema))
        export_one(plan, run, schema.p, &child);
    child_free(&child);
}

static void add_simulator_log(TraceExport *plan) {
    char *path = format_new("%s/" TRACE_SIMULATOR_LOG, plan->path);
    int fd = file_exists(path) ? file_open(path, &plan->error) : -1;
    if (fd >= 0)
        VEC_PUSH(*plan->files, (InputFile){.name = format_new("%s[log]", plan->path),
                                           .fd = fd,
                                           .known_end.kind = END_WITH_TRACE});
    free(path);
}

void trace_export(TraceExport *plan) {
    Child contents = {0};
    if (export_one(plan, 0, NULL, &contents)) {
        trace_list_tables(buf_str(&contents.out.text), export_if_wanted, plan);
        add_simulator_log(plan);
    }
    child_free(&contents);
}
