#include <unistd.h>

#include "analyzer/base/file.h"
#include "analyzer/explain/selection.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/stacks/stack_reports.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/setup.h"
#include "report/compare/compare_judge.h"
#include "report/compare/compare_runs.h"
#include "report/compare/compare_shares.h"

enum { LARGEST_REPORT = 256 << 20 };

static void write_shares(Buf *json, Batch *batch, Buf *error) {
    const Results *results = analysis_results(batch->analysis);
    Classifier *classifier = analysis_classifier(batch->analysis);
    Stretches stretches = {0};
    if (selection_of_processes(classifier, &results->evidence.profiles,
                               &batch->options.settings.filter.processes, &stretches, error))
        shares_write_json(json, classifier, stretches, results);
    free(stretches.at);
}

static void write_report(Buf *json, Batch *batch) {
    Report report = report_of(analysis_results(batch->analysis), &batch->actions);
    report.labels = batch->options.labels;
    report_write_json(json, NULL,
                      &report); /* it is redacted as a stored report is, to share tokens */
}

/* A capture is compared through the JSON report that it would give. */
static bool add_capture(Comparison *comparison, Side side, const Options *options, const char *name,
                        const char *path, Buf *error) {
    Batch batch;
    Str input = str_of(path);
    bool ok = batch_open(&batch, options, (StrList){.at = &input, .n = 1}, error);
    if (ok) {
        Buf json = {0};
        batch_start(&batch, (Observer){0});
        batch_read(&batch);
        problems_write_errors(error, analysis_problems(batch.analysis));
        if (!options->settings.import.expects_stack_reports)
            write_report(&json, &batch);
        else if (!error->n)
            write_shares(&json, &batch, error);
        ok = !error->n && comparison_add(comparison, side, name, buf_str(&json), error);
        buf_free(&json);
    }
    batch_free(&batch);
    return ok;
}

/* A report is one object that has "health" or "actions" near its start, however its keys were
 * sorted. */
static bool may_be_report(Str start) {

    return str_starts(str_trim_left(start), "{") &&
           (str_has(start, "\"health\"") || str_has(start, "\"actions\"") ||
            str_has(start, "\"verdict\""));
}

static bool add_run(Comparison *comparison, Side side, const Options *options, const char *path,
                    Buf *error) {
    if (file_is_folder(path))
        return add_capture(comparison, side, options, path, path, error);
    int fd = file_open(path, error);
    bool is_pipe = fd >= 0 && !file_is_regular(fd);
    if (fd < 0 || !file_make_rewindable(&fd, error))
        return false;
    char *copy = format_new("/dev/fd/%d", fd);
    const char *readable = is_pipe ? copy : path;
    Buf text = {0};
    Buf start = {0};
    file_read_start(fd, &start);
    strip_unseen(&text, buf_str(&start));
    buf_free(&start);
    Options own = *options;
    own.settings.import.expects_stack_reports = stack_reports_recognise(buf_str(&text));
    bool ok = false;
    if (!own.settings.import.expects_stack_reports && may_be_report(buf_str(&text))) {
        ok = file_read_text(readable, LARGEST_REPORT, &text, error) &&
             comparison_add(comparison, side, path, buf_str(&text), error);
        if (ok)
            comparison->runs.at[comparison->runs.n - 1].has_own_tokens =
                str_has(buf_str(&text), "\"redacted-");
        lseek(fd, 0, SEEK_SET);
    }
    ok = ok || (!error->n && add_capture(comparison, side, &own, path, readable, error));
    buf_free(&text);
    free(copy);
    close(fd);
    return ok;
}

/* A side is one run, or a folder's JSON reports, or if it has none, everything in it. */
static bool list_runs(Arena *arena, const char *path, StrList *runs, Buf *error) {
    TextList paths = {0};
    if (!file_is_folder(path) || path_is_bundle(path))
        argv_add(&paths, path);
    else if (!file_list(path, &paths, error))
        return false;
    if (!paths.n)
        return FAIL(error, "%s: this folder is empty; fill it with: spwatch report -o %s/run1.json",
                    path, path);
    bool has_reports = false;
    VEC_EACH (char *, each, paths)
        has_reports = has_reports || str_ends(str_of(*each), ".json");
    VEC_EACH (char *, each, paths)
        if (!has_reports || str_ends(str_of(*each), ".json"))
            ARENA_PUSH(arena, *runs, str_keep(arena, str_of(*each)));
    text_list_free(&paths);
    return true;
}

static bool add_runs(Comparison *comparison, Options *options, Buf *error) {
    StrList runs = {0};
    if (!list_runs(&options->arena, options->operands.at[0].p, &runs, error))
        return false;
    size_t old_count = runs.n;
    bool ok = list_runs(&options->arena, options->operands.at[1].p, &runs, error) &&
              deliver_prepare(options, runs, error) &&
              (!options->rules.n || setup_rules(options, false, error));
    for (size_t i = 0; ok && i < runs.n; i++)
        ok = add_run(comparison, i < old_count ? SIDE_OLD : SIDE_NEW, options, runs.at[i].p, error);
    return ok;
}

int command_compare(Options *options) {
    if (options->operands.n != 2) {
        say("compare takes two captures, reports or folders: spwatch compare OLD NEW");
        return STATUS_ERROR;
    }
    Buf error = {0};
    Comparison comparison = {.tolerance = options->tolerance,
                             .control = options->control,
                             .redactor = options->settings.redactor,
                             .rules = &options->ruleset,
                             .strictness = options->settings.strictness,
                             .gates_only_counts = options->gates_only_counts,
                             .ignored = options->ignored,
                             .sides = {options->operands.at[0], options->operands.at[1]}};
    int status;
    if (add_runs(&comparison, options, &error)) {
        comparison_judge(&comparison);
        OutputSubject subject = {.kind = SUBJECT_COMPARISON, .comparison = &comparison};
        bool never_fails = comparison.strictness.fail_on == FAIL_ON_NEVER;
        Status judged = never_fails ? STATUS_OK : comparison_status(&comparison);
        status = deliver(options, &subject, (int)judged);
    } else {
        status = say_error(&error);
    }
    comparison_free(&comparison);
    return status;
}
