#include "triggers/sample_reading.h"

#include <math.h>

#include "analyzer/explain/attribution.h"
#include "analyzer/explain/overview_text.h"
#include "analyzer/import/stacks/stack_reports.h"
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

void sample_find_stretch(SampleReading *reading) {
    const Profiles *profiles = &reading->evidence.profiles;
    SampleTimes times = reading->times;
    times.asked_ns = sample_seconds(times.asked_ns) * NS_PER_S;
    /* Ticks come more slowly than asked, so their count only gives the shortest it can have been.
     */
    int64_t counted_ns = (int64_t)profile_main_weight(&profiles->reported);
    int64_t attach_ns =
        MAX_OF(attach_ns_of(times, profiles->report_start, counted_ns), times.announced_ns);
    int64_t length_ns = MAX_OF(times.ran_ns - attach_ns, counted_ns);
    reading->from_ns = times.started_ns + attach_ns;
    reading->to_ns = reading->from_ns + MIN_OF(length_ns, times.asked_ns);
}

void sample_read(void *context) {
    SampleReading *reading = context;
    stack_reports_read_file(&reading->evidence, reading->file);
    if (!problems_write_errors(&reading->error, &reading->evidence.problems))
        sample_find_stretch(reading);
}

/* Makes the verdict of the whole report say what is true of the interval. */
static void adopt_cause(ActionResult *action, const Occurrence *interval, const Cause *cause) {
    StackOverview *overview = action->stacks;
    if (!overview->winner || !str_eq(overview->winner->name, cause->class_name) ||
        cause->thread == CAUSE_OWN) {
        Buf reason = {0};
        if (cause->class_name.n)
            buf_printf(&reason, "%.0f %% of the part that was sampled", cause->class_share * 100);
        else
            buf_adds(&reason, "no class matched");
        overview_overrule(overview, cause->class_name, &reason);
    }
    overview->blame = cause->blame;
    blame_move_to(&overview->blame, &overview->arena);
    action->cause = ARENA_NEW(&overview->arena, SampledCause);
    *action->cause = (SampledCause){.interval = *interval, .cause = *cause};
    sampled_cause_move_to(action->cause, &overview->arena);
}

static void weigh(SampleReading *reading) {
    ActionResult *action = reading->action;
    Occurrence *interval = &reading->interval;
    if (reading->interval.is_open)
        interval->end_ns = MAX_OF(interval->end_ns, reading->to_ns);
    int64_t shared_ns =
        MIN_OF(interval->end_ns, reading->to_ns) - MAX_OF(interval->start_ns, reading->from_ns);
    action->interval_ms = occurrence_ms(interval);
    action->sampled_ms = ns_to_ms(MAX_OF(shared_ns, 0));
    Overlap overlap = {.window_ms = ns_to_ms(reading->to_ns - reading->from_ns),
                       .sampled_ms = action->sampled_ms,
                       .interval_ms = action->interval_ms,
                       .thread_id = reading->thread_id};
    Cause cause;
    Buf why_not = {0};
    if (attribute_interval(&reading->classifier, &reading->evidence.profiles.reported, overlap,
                           &cause, &why_not))
        adopt_cause(action, interval, &cause);
    else
        overview_doubt(action->stacks, &why_not);
    action->missed_ms = action->sampled_ms < LEAST_SAMPLED_MS ? action->interval_ms : 0;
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
        blame_describe_culprit(&message, &overview->blame);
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
    return buf_take(&message);
}

void sample_conclude(void *context) {
    SampleReading *reading = context;
    ActionResult *action = reading->action;
    Profiles *profiles = &reading->evidence.profiles;
    reading->classifier.store = &profiles->store;
    action->stacks =
        overview_find(&reading->classifier, &profiles->reported,
                      !problems_reach(&reading->evidence.problems, SEVERITY_INCOMPLETE));
    action->calls = call_tree_by_line(&reading->classifier, &profiles->reported, CALL_TREE_NODES);
    action->interval_ms = NAN;
    action->sampled_ms = NAN;
    if (reading->interval.name.n)
        weigh(reading);
    action->message = message_of(reading);
    sample_reading_free(reading);
}

void sample_reading_free(SampleReading *reading) {
    classifier_free(&reading->classifier);
    evidence_free(&reading->evidence);
    buf_free(&reading->error);
    *reading = (SampleReading){0};
}

CallTree sample_read_calls(const char *file, const Classifier *like) {
    Evidence evidence = {0};
    stack_reports_read_file(&evidence, file);
    Classifier classifier = {.store = &evidence.profiles.store,
                             .classes = like->classes,
                             .app_images = like->app_images};
    CallTree calls = call_tree_by_line(&classifier, &evidence.profiles.reported, CALL_TREE_NODES);
    classifier_free(&classifier);
    evidence_free(&evidence);
    return calls;
}
