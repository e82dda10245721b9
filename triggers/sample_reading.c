#include "triggers/sample_reading.h"

#include <math.h>

#include "analyzer/explain/overrun.h"
#include "analyzer/explain/overview_text.h"
#include "analyzer/import/stacks/stack_reports.h"
#include "analyzer/model/cause_text.h"
#include "apple/sample_command.h"

/* A report may be dated when `sample` was launched, and not when it attached. Such a date is too
 * early, or leaves far more time than the ticks fill. */
static bool can_be_attach(SampleTimes times, int64_t dated_ns, int64_t counted_ns) {
    enum { MOST_TICK_SLOWDOWN = 3 };
    if (times.was_stopped && (times.ran_ns - dated_ns) / MOST_TICK_SLOWDOWN > counted_ns)
        return false;
    return dated_ns >= SHORTEST_ATTACH_NS && dated_ns <= times.ran_ns + 3 * NS_PER_S;
}

/* How long `sample` took to attach: by its report's date or else by how long it must have sampled.
 */
static int64_t attach_ns_of(SampleTimes times, Stamp start, int64_t counted_ns) {
    int64_t dated_ns = start.ns - times.started_wall_ns;
    if (start.kind != STAMP_NONE && can_be_attach(times, dated_ns, counted_ns))
        return dated_ns;
    bool ran_in_full = !times.was_stopped && times.ran_ns >= times.asked_ns;
    int64_t rest_ns = times.ran_ns - (ran_in_full ? times.asked_ns : counted_ns);
    return rest_ns >= 0 ? rest_ns : USUAL_ATTACH_NS;
}

/* The last, if the file holds several reports; NULL if it has no samples. */
static SampleSet *samples_of(const Evidence *evidence) {
    const Profiles *profiles = &evidence->profiles;
    SampleSet *set = profiles->sets.n ? profiles->sets.at[profiles->sets.n - 1] : NULL;
    return set && sample_set_subject(set) ? set : NULL;
}

void sample_find_stretch(SampleReading *reading) {
    SampleSet *set = samples_of(&reading->evidence);
    SampleTimes times = reading->times;
    times.asked_ns = sample_seconds(times.asked_ns) * NS_PER_S;
    /* Ticks come more slowly than asked, so their count only gives the shortest it can have been.
     */
    int64_t counted_ns = (int64_t)sample_set_main_weight(set);
    int64_t attach_ns = MAX_OF(attach_ns_of(times, set->date, counted_ns), times.announced_ns);
    int64_t length_ns = MAX_OF(times.ran_ns - attach_ns, counted_ns);
    reading->from_ns = times.started_ns + attach_ns;
    reading->to_ns = reading->from_ns + MIN_OF(length_ns, times.asked_ns);
    sample_set_place(set, reading->from_ns, reading->to_ns);
}

void sample_read(void *context) {
    SampleReading *reading = context;
    stack_reports_read_file(&reading->evidence, reading->file);
    if (problems_write_errors(&reading->error, &reading->evidence.problems))
        return;
    if (samples_of(&reading->evidence))
        sample_find_stretch(reading);
    else
        buf_printf(&reading->error, "%s: the report has no samples", reading->file);
}

static Stretch stretch_of_reading(SampleReading *reading) {
    const SampledProcess *process = sample_set_subject(samples_of(&reading->evidence));
    const Occurrence *interval = &reading->interval;
    if (!interval->name.n)
        return stretch_of_whole_set(process);
    const SampledThread *own = sampled_process_thread(process, reading->thread_id);
    Stretch stretch = stretch_of(process, own, interval->start_ns, interval->end_ns);
    /* A cause is presumed only if the rule asked to sample more than the interval. */
    stretch.needs_proof =
        reading->follows_interval || (interval->is_open && interval->end_ns < reading->to_ns);
    return stretch;
}

static void note_interval(ActionResult *action, const Occurrence *interval,
                          const Diagnosis *diagnosis) {
    action->interval_ms = occurrence_ms(interval);
    action->sampled_ms = ns_to_ms(diagnosis->work.covered_ns);
    action->missed_ms = action->sampled_ms < LEAST_SAMPLED_MS ? action->interval_ms : 0;
    if (!diagnosis->has_cause)
        return;
    action->cause = ARENA_NEW(&action->stacks->arena, SampledCause);
    *action->cause = (SampledCause){.interval = *interval, .cause = diagnosis->cause};
    sampled_cause_move_to(action->cause, &action->stacks->arena);
}

static void write_symbol_hints(Buf *message, const SampleReading *reading) {
    const Blame *blame = &reading->action->stacks->blame;
    TextList hints = {0};
    if (blame->lacks_names)
        symbols_add_hints(&hints, &reading->builds, &reading->evidence.profiles,
                          (Blames){.at = &blame, .n = 1});
    VEC_EACH (char *const, hint, hints)
        buf_printf(message, "; %s", *hint);
    text_list_free(&hints);
}

static char *message_of(const SampleReading *reading) {
    const ActionResult *action = reading->action;
    const StackOverview *overview = action->stacks;
    Buf message = {0};
    if (action->missed_ms > 0) {
        sample_write_miss(&message, &reading->interval);
        return buf_take(&message);
    }
    overview_describe(&message, overview);
    if (blame_has_culprit(&overview->blame)) {
        bool is_elsewhere = action->cause && action->cause->cause.thread == CAUSE_OTHER;
        buf_adds(&message, is_elsewhere ? "; meanwhile " : "; culprit ");
        overview_describe_blame(&message, overview);
    }
    if (reading->interval.name.n) {
        buf_adds(&message, "; sampled ");
        write_duration(&message, action->sampled_ms);
        buf_printf(&message, " of %.*s's ", STR_ARG(reading->interval.name));
        write_duration(&message, action->interval_ms);
        buf_adds(&message, reading->interval.is_open ? " so far" : "");
        if (action->cause) {
            buf_adds(&message, ", and shares are of that part");
            cause_describe_doubts(&message, &action->cause->cause);
        }
    } else if (!action_has_cause(action) && overview->heaviest.n) {
        buf_printf(&message, "; the heaviest stack ends in %.*s",
                   STR_ARG(overview->heaviest.at[overview->heaviest.n - 1]));
    }
    write_symbol_hints(&message, reading);
    return buf_take(&message);
}

void sample_conclude(void *context) {
    SampleReading *reading = context;
    ActionResult *action = reading->action;
    Classifier *classifier = &reading->classifier;
    classifier->store = &reading->evidence.profiles.store;
    if (reading->symbols)
        symbols_resolve(&reading->builds, &reading->evidence.profiles, &classifier->guide,
                        reading->symbols);
    Stretch stretch = stretch_of_reading(reading);
    Stretches stretches = {.at = &stretch, .n = 1};
    Diagnosis diagnosis = explain(classifier, stretches);
    Profile profile = {0};
    stretches_add_samples(stretches, &profile);
    action->stacks = overview_of(classifier, &diagnosis, &profile,
                                 !problems_reach(&reading->evidence.problems, SEVERITY_INCOMPLETE));
    action->calls = call_tree_by_line(classifier, &profile);
    action->interval_ms = NAN;
    action->sampled_ms = NAN;
    if (reading->interval.name.n)
        note_interval(action, &reading->interval, &diagnosis);
    action->message = message_of(reading);
    profile_free(&profile);
    diagnosis_free(&diagnosis);
    sample_reading_free(reading);
}

void sample_reading_free(SampleReading *reading) {
    classifier_free(&reading->classifier);
    builds_free(&reading->builds);
    evidence_free(&reading->evidence);
    buf_free(&reading->error);
    *reading = (SampleReading){0};
}

CallTree sample_read_calls(const char *file, Guide guide, const SymbolSource *symbols) {
    Evidence evidence = {0};
    Builds builds = {0};
    stack_reports_read_file(&evidence, file);
    symbols_resolve(&builds, &evidence.profiles, &guide, symbols);
    builds_free(&builds);
    Classifier classifier = {.store = &evidence.profiles.store, .guide = guide};
    Profile profile = {0};
    if (samples_of(&evidence)) {
        Stretch whole = stretch_of_whole_set(sample_set_subject(samples_of(&evidence)));
        stretches_add_samples((Stretches){.at = &whole, .n = 1}, &profile);
    }
    CallTree calls = call_tree_by_line(&classifier, &profile);
    profile_free(&profile);
    classifier_free(&classifier);
    evidence_free(&evidence);
    return calls;
}
