#include "analyzer/explain/selection.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/say.h"

/* Collects the intervals that --during names. */
typedef struct {
    const Batch *batch;
    bool has_occurred;
    Stretches stretches;
} During;

static void note_interval(void *context, Record *record) {
    During *during = context;
    const Explanation *explanation = record->explanation;
    if (!record_has_extent(record) ||
        !str_list_has(&during->batch->options.during, record->topic->name))
        return;
    during->has_occurred = true;
    if (!explanation)
        return;
    Stretch stretch =
        stretch_of(explanation->process, explanation->own, record->start_ns, record->time_ns);
    stretch.is_async = explanation->is_async;
    VEC_PUSH(during->stretches, stretch);
}

static bool refuse_during(const Results *results, Str name, Buf *error) {
    Nearest nearest = {.word = name};
    VEC_EACH (Tally *const, tally, results->tables.all)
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
    bool is_whole = !damage.n && !problems->counts[PROBLEM_INPUT_REFUSED];
    VEC_EACH (Problem *const, problem, problems->all)
        if ((*problem)->kind == PROBLEM_MAIN_THREAD_ASSUMED)
            VEC_PUSH(damage, *problem);
    say_problems(damage);
    free(damage.at);
    return is_whole;
}

static bool select_samples(Batch *batch, During *during, Buf *error) {
    const Options *options = &batch->options;
    const Results *results = analysis_results(batch->analysis);
    const Profiles *profiles = &results->evidence.profiles;
    if (!options->during.n)
        return selection_of_processes(analysis_classifier(batch->analysis), profiles,
                                      &options->settings.filter.processes, &during->stretches,
                                      error);
    if (!during->has_occurred && profiles->timed_count)
        return refuse_during(results, options->during.at[0], error);
    return selection_of_intervals(profiles, &options->settings.filter.processes, &during->stretches,
                                  error);
}

static int add_up(Batch *batch) {
    const Options *options = &batch->options;
    During during = {.batch = batch};
    batch_start(batch, (Observer){.record = note_interval, .context = &during});
    batch_read(batch);
    bool had_error = batch_say_errors(batch);
    bool is_whole = say_damage(analysis_problems(batch->analysis));
    Buf error = {0};
    int status = STATUS_ERROR;
    if (select_samples(batch, &during, &error)) {
        StackSummary summary =
            stack_summary_of(analysis_classifier(batch->analysis), during.stretches, is_whole);
        const Results *results = analysis_results(batch->analysis);
        const Blame *blame = &summary.overview->blame;
        symbols_add_hints(&summary.hints, &results->builds, &results->evidence.profiles,
                          (Blames){.at = &blame, .n = 1});
        status = deliver(options, &(OutputSubject){.kind = SUBJECT_STACKS, .stacks = &summary},
                         had_error ? STATUS_ERROR : STATUS_OK);
        stack_summary_free(&summary);
    } else if (!had_error || options->during.n) {
        say_error(&error);
    }
    buf_free(&error);
    free(during.stretches.at);
    return status;
}

int command_stacks(Options *options) {
    return batch_run(options, options->operands, add_up);
}
