#include "analyzer/explain/causes.h"

#include <inttypes.h>
#include <math.h>

static void keep_if_among_longest(CauseGroup *group, const Occurrence *interval) {
    VEC_PUSH(group->longest, *interval);
    Occurrence *kept = group->longest.at;
    size_t place = group->longest.n - 1;
    for (; place && occurrence_ms(&kept[place - 1]) < occurrence_ms(interval); place--)
        kept[place] = kept[place - 1];
    kept[place] = *interval;
    group->longest.n = MIN_OF(group->longest.n, (size_t)MOST_OCCURRENCES);
}

/* A group tells of the other threads what its longest interval does. */
static void take_what_is_not_added_up(Cause *sum, const Cause *longest) {
    sum->waits_for = longest->waits_for;
    sum->is_deadlock = longest->is_deadlock;
    sum->full_pool = longest->full_pool;
    sum->is_async = longest->is_async;
    sum->other_count = longest->other_count;
    memcpy(sum->others, longest->others, sizeof sum->others);
}

/* Counts the interval in the group of those like it. `kind` keeps apart what cannot be added up. */
static CauseGroup *count_in_group(CauseTally *tally, const Occurrence *interval, const Cause *cause,
                                  uint64_t kind) {
    const Suspect *culprit = &cause->blame.culprit;
    char *key =
        format_new("%" PRIu64 " %d %.*s\n%.*s\n%.*s\n%.*s\n%.*s\n%.*s\n%.*s\n%.*s", kind,
                   (int)cause->thread, STR_ARG(culprit->function.n ? STR("") : cause->activity),
                   STR_ARG(interval->subsystem), STR_ARG(interval->category),
                   STR_ARG(interval->name), STR_ARG(cause->class_name), STR_ARG(culprit->function),
                   STR_ARG(culprit->image), STR_ARG(file_with_its_folder(culprit->file)));
    size_t place = map_place(&tally->places, str_of(key));
    free(key);
    if (place == tally->groups.n)
        VEC_PUSH(tally->groups, (CauseGroup){.cause = *cause});
    CauseGroup *group = &tally->groups.at[place];
    group->count++;
    group->has_open |= interval->is_open;
    group->total_ns =
        MIN_OF(group->total_ns + interval->end_ns - interval->start_ns, TIME_LIMIT_NS);
    if (group->count > 1 && occurrence_ms(interval) > occurrence_ms(&group->worst))
        take_what_is_not_added_up(&group->cause, cause);
    keep_if_among_longest(group, interval);
    group->worst = group->longest.at[0];
    return group;
}

static void add_samples(CauseSamples *sum, const CauseSamples *more) {
    sum->culprit = more->culprit;
    sum->class = more->class;
    sum->is_in_cycles = more->is_in_cycles;
    sum->class_weight = saturating_sum(sum->class_weight, more->class_weight);
    sum->whole_weight = saturating_sum(sum->whole_weight, more->whole_weight);
    sum->idle_weight = saturating_sum(sum->idle_weight, more->idle_weight);
    profile_add_all(&sum->profile, &more->profile);
}

/* Whether its own thread's samples give all of that thread's time. */
static bool is_measured(const Work *work) {
    return work->has_times && !work->is_in_cycles &&
           work->length_ns - work->covered_ns <= work->period_ns;
}

static Explanation *explanation_new(const Stretch *stretch, const Diagnosis *diagnosis) {
    const Work *work = &diagnosis->work;
    int64_t sampled_ns = work->own_ns + work->idle_ns;
    bool only_waited = diagnosis->has_cause && diagnosis->cause.thread == CAUSE_NO_THREAD;
    Explanation *explanation = NEW(Explanation);
    *explanation =
        (Explanation){.has_cause = diagnosis->has_cause,
                      .cause = diagnosis->cause,
                      .knows_own_time = is_measured(work) && (sampled_ns || !only_waited),
                      .is_mostly_unsampled = only_waited && sampled_ns * 2 < work->length_ns,
                      .own = stretch->own,
                      .process = stretch->process,
                      .is_async = stretch->is_async};
    return explanation;
}

static void add_to_name(Causes *causes, Record *interval, Work *work, Stretch *stretch) {
    NameProfile *name = name_profile_for(&causes->by_name, interval);
    if (!name)
        return;
    work_add_others(work, &causes->classifier, (Stretches){.at = stretch, .n = 1});
    intervals_profile_add(&name->own, work->length_ns, &work->own);
    intervals_profile_add(&name->other, work->length_ns, &work->others);
}

/* Reports, cycles and times do not add up, and nor does one offset in two builds. */
static uint64_t kind_of(const Occurrence *interval, const Diagnosis *diagnosis) {
    return hash_mix(diagnosis->cause.blame.culprit.build,
                    interval->is_report ? 2 : diagnosis->samples.is_in_cycles);
}

void causes_add(Causes *causes, Record *interval) {
    Stretch stretch;
    if (!stretch_find(&causes->finder, interval, &stretch))
        return;
    Diagnosis diagnosis = explain(&causes->classifier, (Stretches){.at = &stretch, .n = 1});
    if (interval->samples)
        diagnosis.cause.function_ms = NAN; /* a report's samples need not stand for any time */
    interval->explanation = explanation_new(&stretch, &diagnosis);
    if (is_measured(&diagnosis.work) && record_has_duration(interval))
        add_to_name(causes, interval, &diagnosis.work, &stretch);
    causes->idle_reports += interval->samples && !diagnosis.has_cause;
    if (diagnosis.has_cause) {
        Occurrence occurrence = occurrence_of(interval);
        CauseGroup *group = count_in_group(&causes->tally, &occurrence, &diagnosis.cause,
                                           kind_of(&occurrence, &diagnosis));
        if (interval->samples && interval->samples->incident.app_version.n)
            map_put(&group->app_versions, interval->samples->incident.app_version)->number++;
        if (stretch.process->process->name.n)
            map_put(&group->processes, stretch.process->process->name);
        add_samples(&group->samples, &diagnosis.samples);
    }
    diagnosis_free(&diagnosis);
}

static double weighted_mean(double a, double a_weight, double b, double b_weight) {
    return (a * a_weight + b * b_weight) / (a_weight + b_weight);
}

void cause_tally_add_sampled(CauseTally *tally, const SampledCause *sampled) {
    enum { FROM_SAMPLE = 4, PARTIAL = 8, PRESUMED = 16 };
    const Cause *more = &sampled->cause;
    uint64_t kind =
        FROM_SAMPLE | (cause_is_partial(more) ? PARTIAL : 0) | (more->is_presumed ? PRESUMED : 0);
    CauseGroup *group =
        count_in_group(tally, &sampled->interval, more, hash_mix(more->blame.culprit.build, kind));
    if (group->count == 1)
        return;
    Cause *sum = &group->cause;
    sum->function_ms += more->function_ms;
    sum->class_share =
        weighted_mean(sum->class_share, sum->sampled_ms, more->class_share, more->sampled_ms);
    sum->blame.culprit.share = weighted_mean(sum->blame.culprit.share, sum->sampled_ms,
                                             more->blame.culprit.share, more->sampled_ms);
    sum->sampled_ms += more->sampled_ms;
    sum->interval_ms += more->interval_ms;
}

static int largest_first(const void *left, const void *right) {
    const CauseGroup *a = left, *b = right;
    if (a->worst.is_report != b->worst.is_report)
        return a->worst.is_report ? 1 : -1;
    if (a->worst.is_report && a->count != b->count)
        return COMPARE(b->count, a->count); /* a report need not say how long it was */
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : COMPARE(a->order, b->order);
}

void cause_groups_sort(CauseGroups *groups) {
    for (size_t i = 0; i < groups->n; i++)
        groups->at[i].order = i;
    VEC_SORT(*groups, largest_first);
}

void causes_finish(Causes *causes) {
    VEC_EACH (CauseGroup, group, causes->tally.groups) {
        cause_draw(&group->cause, &causes->classifier, &group->samples);
        if (group->worst.is_report)
            group->cause.function_ms = NAN;
    }
    cause_groups_sort(&causes->tally.groups);
    name_profiles_finish(&causes->by_name, &causes->classifier);
}

void cause_tally_free(CauseTally *tally) {
    VEC_EACH (CauseGroup, group, tally->groups) {
        profile_free(&group->samples.profile);
        free(group->longest.at);
        map_free(&group->app_versions, NULL);
        map_free(&group->processes, NULL);
    }
    free(tally->groups.at);
    map_free(&tally->places, NULL);
}

void causes_free(Causes *causes) {
    cause_tally_free(&causes->tally);
    name_profiles_free(&causes->by_name);
    stretch_finder_free(&causes->finder);
    classifier_free(&causes->classifier);
}
