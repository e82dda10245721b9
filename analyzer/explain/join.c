#include "analyzer/explain/join.h"

#include <math.h>

#include "analyzer/explain/culprit.h"
#include "analyzer/explain/selection.h"
#include "analyzer/model/fields.h"

enum { FEWEST_PERIODS = 5, MOST_TICKS = 1 << 20 };

typedef struct {
    const SampleSet *run;
    const SampledProcess *process;
    const SampledThread *own;
    bool is_main;
    int64_t from_ns, to_ns;
    int64_t unseen_ns; /* how much of it lies outside the profile */
} Stretch;

void join_free(Join *join) {
    classifier_free(&join->classifier);
    free(join->apps.at);
    name_profiles_free(&join->by_name);
}

static const SampledProcess *only_app(Join *join, const SampleSet *run) {
    const SampledProcess *found = NULL;
    VEC_EACH (MapEntry *const, entry, run->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        bool is_app = join->processes->n
                          ? process_is_among(process->process, join->processes)
                          : run->processes.entries.n == 1 ||
                                sampled_process_app_weight(&join->classifier, process);
        if (is_app && found)
            return NULL;
        if (is_app)
            found = process;
    }
    return found;
}

/* A late frame is the display's, so it has no process of its own. */
static const SampledProcess *process_of_hitch(Join *join, size_t run, Record *hitch) {
    const Profiles *profiles = &join->evidence->profiles;
    const Field *side = record_field(hitch, STR("side"));
    if (side && str_is(side->text, "render"))
        return NULL;
    while (join->apps.n < profiles->runs.n) {
        const SampledProcess *app = only_app(join, profiles->runs.at[join->apps.n]);
        VEC_PUSH(join->apps, app);
    }
    join->hitch_lacks_app |= !join->apps.at[run];
    return join->apps.at[run];
}

static bool is_named_by_system(const Record *record, const char *name) {
    return record->event_type != EVENT_SIGNPOST && str_is(record->topic->name, name);
}

static bool find_threads(Join *join, size_t run, Record *record, Stretch *stretch) {
    bool is_hitch = is_named_by_system(record, "hitch") && record->pid == NO_PID;
    bool is_hang = is_named_by_system(record, "hang");
    stretch->process = is_hitch ? process_of_hitch(join, run, record)
                                : sample_set_process(stretch->run, record->pid);
    if (!stretch->process)
        return false;
    /* The line that tells of a hang comes from another thread than the one that hung. */
    bool names_thread = record->has_thread && (!is_hang || FORMAT_HAS(record, is_export));
    stretch->own = names_thread ? sampled_process_thread(stretch->process, record->thread)
                                : sampled_process_main_thread(stretch->process);
    stretch->is_main = is_hitch || is_hang || (stretch->own && stretch->own->thread->is_main);
    return names_thread || is_hitch || is_hang;
}

static bool find_stretch(Join *join, Record *record, Stretch *stretch) {
    const Evidence *evidence = join->evidence;
    for (size_t i = 0; i < evidence->profiles.runs.n; i++) {
        const SampleSet *run = evidence->profiles.runs.at[i];
        int64_t seen_ns =
            MIN_OF(record->time_ns, run->last_ns) - MAX_OF(record->start_ns, run->first_ns);
        if (seen_ns < 0 || run->lacks_clock != evidence->inputs.at[record->input]->lacks_clock)
            continue;
        *stretch = (Stretch){.run = run,
                             .from_ns = record->start_ns,
                             .to_ns = record->time_ns,
                             .unseen_ns = record->time_ns - record->start_ns - seen_ns};
        if (find_threads(join, i, record, stretch))
            return true;
    }
    return false;
}

typedef struct {
    int64_t sampled_ns, busy_ns;
} OwnTime;

static OwnTime gather_own(Classifier *classifier, const Stretch *stretch, Profile *profile) {
    OwnTime time = {0};
    SampleWalk walk = sample_walk(stretch->own, stretch->from_ns, stretch->to_ns);
    while (sample_walk_next(&walk)) {
        time.sampled_ns += walk.length_ns;
        if (classifier_is_idle(classifier, &walk.sighting))
            continue;
        time.busy_ns += walk.length_ns;
        profile_add(profile, &walk.sighting);
    }
    return time;
}

/* Gives for how long at least one of them ran. Threads that run side by side count once. */
static int64_t gather_others(Classifier *classifier, const Stretch *stretch, Profile *profile) {
    int64_t length_ns = stretch->to_ns - stretch->from_ns;
    int64_t tick_ns = MAX_OF(stretch->run->period_ns, length_ns / MOST_TICKS + 1);
    bool *ran = mem_zeroed((size_t)(length_ns / tick_ns) + 1, sizeof *ran);
    int64_t ticks = 0, longest_ns = 0, total_ns = 0;
    VEC_EACH (SampledThread *const, thread, stretch->process->threads) {
        int64_t ran_ns = 0;
        SampleWalk walk =
            sample_walk(*thread == stretch->own ? NULL : *thread, stretch->from_ns, stretch->to_ns);
        while (sample_walk_next(&walk)) {
            if (classifier_is_waiting(classifier, &walk.sighting))
                continue;
            bool *tick = &ran[(walk.time_ns - stretch->from_ns) / tick_ns];
            ticks += *tick ? 0 : 1;
            *tick = true;
            ran_ns += walk.length_ns;
            profile_add(profile, &walk.sighting);
        }
        longest_ns = MAX_OF(longest_ns, ran_ns);
        total_ns += ran_ns;
    }
    free(ran);
    return MAX_OF(MIN_OF(ticks * tick_ns, total_ns), longest_ns);
}

SampleSource join_source(const Explanation *explanation) {
    if (!explanation)
        return (SampleSource){0};
    bool is_other = explanation->has_cause && explanation->cause.thread == CAUSE_OTHER;
    return (SampleSource){.own = explanation->own,
                          .others = is_other ? explanation->process : NULL};
}

const SampleSet *sample_source_run(SampleSource source) {
    if (source.others)
        return source.others->threads.at[0]->run;
    return source.own ? source.own->run : NULL;
}

void join_gather(Classifier *classifier, SampleSource source, int64_t from_ns, int64_t to_ns,
                 Profile *profile) {
    Stretch stretch = {.run = sample_source_run(source),
                       .process = source.others,
                       .own = source.own,
                       .from_ns = from_ns,
                       .to_ns = to_ns};
    if (source.others)
        gather_others(classifier, &stretch, profile);
    else
        gather_own(classifier, &stretch, profile);
}

void join_conclude(Join *join, const Grounds *grounds, Cause *cause) {
    cause->function_ms = NAN;
    cause->class_share = share_of(grounds->class_weight, grounds->whole_weight);
    if (cause->thread == CAUSE_NO_THREAD) {
        cause->class_name = STR(CLASS_WAITING);
        cause->waiting_ms = ns_to_ms((int64_t)grounds->class_weight);
        return;
    }
    cause->class_name = grounds->class ? grounds->class->name : (Str){0};
    cause->class_is_elsewhere = class_is_mostly_outside(&join->classifier, &grounds->profile,
                                                        grounds->class, grounds->culprit);
    cause->blame = culprit_blame(&join->classifier, &grounds->profile, grounds->culprit,
                                 grounds->whole_weight);
    uint64_t weight = MIN_OF(cause->blame.culprit.amount.weight, grounds->whole_weight);
    if (grounds->culprit && !grounds->is_in_cycles)
        cause->function_ms = ns_to_ms((int64_t)weight);
}

/* Decides which threads the cause is from, and gathers their samples. False if the part outside the
 * profile could change that. */
static bool choose_threads(Join *join, const Stretch *stretch, int64_t own_ns, Grounds *grounds,
                           CauseThread *thread) {
    int64_t length_ns = stretch->to_ns - stretch->from_ns;
    *thread = stretch->is_main ? CAUSE_MAIN : CAUSE_OWN;
    if (own_ns * 2 >= length_ns)
        return true;
    if ((own_ns + stretch->unseen_ns) * 2 >= length_ns)
        return false;
    profile_free(&grounds->profile);
    *thread = CAUSE_OTHER;
    if (gather_others(&join->classifier, stretch, &grounds->profile) * 2 >= length_ns)
        return true;
    profile_free(&grounds->profile);
    *thread = CAUSE_NO_THREAD;
    grounds->class_weight = (uint64_t)(length_ns - stretch->unseen_ns - own_ns);
    return true;
}

bool join_explain(Join *join, Record *record, Grounds *grounds) {
    Stretch stretch;
    if (!record_has_extent(record) || record_is_ours(record) ||
        !find_stretch(join, record, &stretch))
        return false;
    int64_t length_ns = stretch.to_ns - stretch.from_ns;
    int64_t period_ns =
        stretch.own && stretch.own->period_ns ? stretch.own->period_ns : stretch.run->period_ns;
    Explanation *explanation = record->explanation = NEW(Explanation);
    Cause *cause = &explanation->cause;
    *grounds = (Grounds){.whole_weight = (uint64_t)length_ns};
    OwnTime own = gather_own(&join->classifier, &stretch, &grounds->profile);
    bool is_measured = !stretch.run->is_in_cycles && stretch.unseen_ns <= period_ns;
    NameProfile *name = is_measured && record_has_duration(record)
                            ? name_profile_for(&join->by_name, record)
                            : NULL;
    if (name)
        intervals_profile_add(&name->own, length_ns, &grounds->profile);
    explanation->own = stretch.own;
    explanation->process = stretch.process;
    explanation->has_cause = length_ns >= FEWEST_PERIODS * period_ns &&
                             choose_threads(join, &stretch, own.busy_ns, grounds, &cause->thread);
    bool is_waiting = explanation->has_cause && cause->thread == CAUSE_NO_THREAD;
    explanation->knows_own_time = is_measured && (own.sampled_ns || !is_waiting);
    explanation->is_mostly_unsampled = is_waiting && own.sampled_ns * 2 < length_ns;
    if (!explanation->has_cause) {
        profile_free(&grounds->profile);
        return false;
    }
    if (name && cause->thread == CAUSE_OTHER)
        intervals_profile_add(&name->other, length_ns, &grounds->profile);
    if (!is_waiting) {
        grounds->is_in_cycles = stretch.run->is_in_cycles;
        if (grounds->is_in_cycles)
            grounds->whole_weight = grounds->profile.total.weight;
        grounds->culprit = culprit_find(&join->classifier, &grounds->profile);
        ClassShare class = class_with_half(&join->classifier, &grounds->profile);
        grounds->class = class.class;
        grounds->class_weight = class.weight;
    }
    join_conclude(join, grounds, cause);
    return true;
}
