#include "analyzer/base/quantity.h"
#include "analyzer/explain/selection.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/say.h"

/* Collects the intervals that --during names. */
typedef struct {
    const Batch *batch;
    Windows windows;
} During;

static void note_window(void *context, Record *record) {
    During *during = context;
    const Evidence *evidence = &analysis_results(during->batch->analysis)->evidence;
    if (!record_has_extent(record) || record_is_ours(record) ||
        !str_list_has(&during->batch->options.during, record->topic->name))
        return;
    VEC_PUSH(during->windows,
             (Window){.pid = record->pid,
                      .from_ns = record->start_ns,
                      .to_ns = record->time_ns,
                      .lacks_clock = evidence->inputs.at[record->input]->lacks_clock});
}

static bool refuse_during(const Results *results, Str name, Buf *error) {
    Nearest nearest = {.word = name};
    VEC_EACH (Tally *const, tally, results->tables.sorted)
        if ((*tally)->pairings[PAIRING_PAIRED])
            nearest_offer(&nearest, (*tally)->topic->name);
    buf_printf(error, "--during %.*s: the inputs have no such interval", STR_ARG(name));
    buf_suggest(error, &nearest);
    return false;
}

/* Says what is missing from the inputs, and whether they are whole. */
static bool say_damage(const Problems *problems) {
    ProblemList damage = {0};
    VEC_EACH (Problem *const, problem, problems->all)
        if ((*problem)->kind == PROBLEM_MALFORMED || (*problem)->kind == PROBLEM_CUT_STACKS)
            VEC_PUSH(damage, *problem);
    say_problems(damage);
    free(damage.at);
    return !damage.n && !problems->counts[PROBLEM_INPUT_REFUSED];
}

/* The little that a blocked thread ran is not where its time went. */
static void doubt_if_blocked(StackOverview *overview, WindowTime time) {
    bool is_of_other_threads = overview->winner && overview->winner->thread != THREAD_MAIN;
    if (is_of_other_threads || !overview->main.samples || time.sampled_ms * 2 >= time.covered_ms)
        return;
    Buf reason = {0};
    buf_adds(&reason, "the main thread ran for only ");
    write_duration(&reason, time.sampled_ms);
    buf_adds(&reason, " of the intervals' ");
    write_duration(&reason, time.covered_ms);
    buf_adds(&reason, "; to see what it waited in, record waiting threads");
    overview_doubt(overview, &reason);
}

static int add_up(Batch *batch, Windows *windows, bool had_error) {
    const Options *options = &batch->options;
    const Results *results = analysis_results(batch->analysis);
    Classifier *classifier = analysis_classifier(batch->analysis);
    WindowTime window_time = {0};
    Selection selection = {.processes = &options->settings.filter.processes,
                           .windows = options->during.n ? windows : NULL,
                           .window_time = &window_time};
    bool is_whole = say_damage(&results->evidence.problems);
    Profile profile = {0};
    Buf error = {0};
    bool lacks_intervals = options->during.n && !windows->n && results->evidence.profiles.runs.n;
    bool ok = lacks_intervals ? refuse_during(results, options->during.at[0], &error)
                              : selection_gather(selection, classifier, &results->evidence.profiles,
                                                 &profile, &error);
    int status = STATUS_ERROR;
    if (ok) {
        StackOverview *overview = overview_find(classifier, &profile, is_whole);
        doubt_if_blocked(overview, window_time);
        StackSummary summary = {.classifier = classifier,
                                .profile = &profile,
                                .overview = overview,
                                .functions = top_functions_of(classifier, &profile)};
        status = deliver(options, &(OutputSubject){.kind = SUBJECT_STACKS, .stacks = &summary},
                         had_error ? STATUS_ERROR : STATUS_OK);
        free(summary.functions.at);
        overview_free(overview);
    } else if (!had_error || options->during.n) {
        say_error(&error);
    }
    buf_free(&error);
    profile_free(&profile);
    return status;
}

int command_stacks(Options *options) {
    Buf error = {0};
    if (!options->operands.n) {
        say("stacks reads reports from `sample` or spindump, recordings, exports and traces, or - "
            "for standard input: spwatch stacks INPUT...");
        return STATUS_ERROR;
    }
    if (!deliver_prepare(options, &error))
        return say_error(&error);
    Batch batch;
    During during = {.batch = &batch};
    int status;
    if (batch_open(&batch, options, options->operands, &error)) {
        batch_start(&batch, (Observer){.record = note_window, .context = &during});
        batch_read(&batch);
        status = add_up(&batch, &during.windows, batch_say_errors(&batch));
    } else {
        status = say_error(&error);
    }
    free(during.windows.at);
    batch_free(&batch);
    return status;
}
