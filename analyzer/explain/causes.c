#include "analyzer/explain/causes.h"

#include "analyzer/explain/attribution.h"

static void keep_if_among_longest(CauseGroup *group, const Occurrence *interval) {
    VEC_PUSH(group->longest, *interval);
    Occurrence *kept = group->longest.at;
    size_t place = group->longest.n - 1;
    for (; place && occurrence_ms(&kept[place - 1]) < occurrence_ms(interval); place--)
        kept[place] = kept[place - 1];
    kept[place] = *interval;
    group->longest.n = MIN_OF(group->longest.n, (size_t)MOST_OCCURRENCES);
}

/* Counts the interval in the group of those like it. `kind` keeps apart what cannot be added up. */
static CauseGroup *count_in_group(Causes *causes, const Occurrence *interval, const Cause *cause,
                                  int kind) {
    const Suspect *culprit = &cause->blame.culprit;
    char *key = format_new("%d %d %.*s\n%.*s\n%.*s\n%.*s\n%.*s\n%.*s", kind, (int)cause->thread,
                           STR_ARG(interval->subsystem), STR_ARG(interval->category),
                           STR_ARG(interval->name), STR_ARG(cause->class_name),
                           STR_ARG(culprit->function), STR_ARG(culprit->image));
    size_t place = map_place(&causes->places, str_of(key));
    free(key);
    if (place == causes->groups.n)
        VEC_PUSH(causes->groups, (CauseGroup){.cause = *cause, .order = place});
    CauseGroup *group = &causes->groups.at[place];
    group->count++;
    group->has_open |= interval->is_open;
    group->total_ns =
        MIN_OF(group->total_ns + interval->end_ns - interval->start_ns, TIME_LIMIT_NS);
    keep_if_among_longest(group, interval);
    group->worst = group->longest.at[0];
    return group;
}

static uint64_t identity_of(Str name, Stamp stamp) {
    return str_hash(name, (uint64_t)stamp.ns);
}

static SampledCause *sampled_for(const Causes *causes, Str name, Stamp stamp) {
    uint64_t identity = identity_of(name, stamp);
    return map_get(&causes->sampled, KEY_OF(identity));
}

/* The interval's end reached us only after its sample was judged, and lies `overrun_ms` before the
 * time that was taken for it. The cause stands if it has half even without all of that time. */
static void take_off_overrun(Cause *cause, double overrun_ms) {
    double sampled_ms = cause->sampled_ms - overrun_ms;
    double share =
        blame_has_culprit(&cause->blame) ? cause->blame.culprit.share : cause->class_share;
    bool stands = overrun_is_slight(overrun_ms, sampled_ms) ||
                  work_is_certain(share * cause->sampled_ms, overrun_ms, sampled_ms);
    cause->sampled_ms = sampled_ms > 0 && stands ? sampled_ms : 0;
    cause->function_ms = cause->function_ms * cause->sampled_ms / (sampled_ms + overrun_ms);
}

/* An interval's whole length is known only when it closes. One that never did lasted at least as
 * long as its sample saw it, though the log may have fallen silent before that. */
static void update_length(SampledCause *sampled, Occurrence interval) {
    if (interval.is_open && occurrence_ms(&sampled->interval) > occurrence_ms(&interval))
        interval.end_ns = interval.start_ns + sampled->interval.end_ns - sampled->interval.start_ns;
    double overrun_ms = occurrence_ms(&sampled->interval) - occurrence_ms(&interval);
    if (!interval.is_open && overrun_ms >= 1)
        take_off_overrun(&sampled->cause, overrun_ms);
    sampled->interval = interval;
    sampled->cause.interval_ms = occurrence_ms(&interval);
}

void causes_add(Causes *causes, Record *record) {
    Occurrence interval = occurrence_of(record);
    SampledCause *sampled = sampled_for(causes, interval.name, interval.stamp);
    if (sampled)
        update_length(sampled, interval);
    causes->has_withdrawn |= sampled && sampled->cause.sampled_ms == 0;
    Grounds grounds;
    if (!join_explain(&causes->join, record, &grounds))
        return;
    if (sampled)
        sampled->cause.sampled_ms = 0; /* timed samples say more */
    Grounds *sum =
        &count_in_group(causes, &interval, &record->explanation->cause, grounds.is_in_cycles)
             ->grounds;
    sum->culprit = grounds.culprit;
    sum->class = grounds.class;
    sum->is_in_cycles = grounds.is_in_cycles;
    sum->class_weight = saturating_sum(sum->class_weight, grounds.class_weight);
    sum->whole_weight = saturating_sum(sum->whole_weight, grounds.whole_weight);
    profile_add_all(&sum->profile, &grounds.profile);
    profile_free(&grounds.profile);
}

static bool says_more(const Cause *cause, const Cause *other) {
    if (cause->is_presumed != other->is_presumed &&
        !cause_is_partial(cause->is_presumed ? other : cause))
        return other->is_presumed;
    return cause->sampled_ms > other->sampled_ms;
}

void causes_add_sampled(Causes *causes, const SampledCause *sampled) {
    uint64_t identity = identity_of(sampled->interval.name, sampled->interval.stamp);
    MapEntry *entry = map_put(&causes->sampled, KEY_OF(identity));
    const SampledCause *earlier = entry->value;
    if (earlier && !says_more(&sampled->cause, &earlier->cause))
        return;
    SampledCause *copy = entry->value = ARENA_NEW(&causes->arena, SampledCause);
    *copy = *sampled;
    sampled_cause_move_to(copy, &causes->arena);
}

const Cause *causes_find_sampled(const Causes *causes, Str name, Stamp stamp) {
    const SampledCause *sampled = sampled_for(causes, name, stamp);
    return sampled && sampled->cause.sampled_ms > 0 ? &sampled->cause : NULL;
}

static double weighted_mean(double a, double a_weight, double b, double b_weight) {
    return (a * a_weight + b * b_weight) / (a_weight + b_weight);
}

static void count_sampled(Causes *causes, const SampledCause *sampled) {
    enum { FROM_SAMPLE = 2, PARTIAL = 4, PRESUMED = 8 };
    const Cause *more = &sampled->cause;
    int kind =
        FROM_SAMPLE | (cause_is_partial(more) ? PARTIAL : 0) | (more->is_presumed ? PRESUMED : 0);
    CauseGroup *group = count_in_group(causes, &sampled->interval, more, kind);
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
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : COMPARE(a->order, b->order);
}

void causes_finish(Causes *causes) {
    VEC_EACH (CauseGroup, group, causes->groups)
        join_conclude(&causes->join, &group->grounds, &group->cause);
    VEC_EACH (MapEntry *, entry, causes->sampled.entries)
        if (((const SampledCause *)(*entry)->value)->cause.sampled_ms > 0)
            count_sampled(causes, (*entry)->value);
    VEC_SORT(causes->groups, largest_first);
    name_profiles_finish(&causes->join.by_name, &causes->join.classifier);
}

void causes_free(Causes *causes) {
    VEC_EACH (CauseGroup, group, causes->groups) {
        profile_free(&group->grounds.profile);
        free(group->longest.at);
    }
    free(causes->groups.at);
    map_free(&causes->places, NULL);
    map_free(&causes->sampled, NULL);
    arena_free(&causes->arena);
    join_free(&causes->join);
}
