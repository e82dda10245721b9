/* The causes that samples found, from their actions to the report. */
#include "analyzer/explain/overrun.h"
#include "triggers/actions.h"

#define WITHDRAWN \
    "its cause was withdrawn: the interval's end arrived late, so it may have seen later work"

static void withdraw(Actions *actions, ActionResult *action, Problems *problems) {
    overview_withdraw(action->stacks, WITHDRAWN);
    free(action->message);
    action->message = format_new(INCONCLUSIVE ": " WITHDRAWN);
    action->cause = NULL;
    actions->found_nothing++;
    problems_note(problems, PROBLEM_CAUSE_WITHDRAWN, (ProblemPlace){0}, (Str){0});
}

/* One that never ended lasted at least as long as its sample saw it, though the log may have fallen
 * silent before that. False if the cause falls. */
static bool settle(SampledCause *sampled, Occurrence interval) {
    if (interval.is_open && occurrence_ms(&sampled->interval) > occurrence_ms(&interval))
        interval.end_ns = interval.start_ns + sampled->interval.end_ns - sampled->interval.start_ns;
    double overrun_ms = occurrence_ms(&sampled->interval) - occurrence_ms(&interval);
    sampled->interval = interval;
    sampled->cause.interval_ms = occurrence_ms(&interval);
    return overrun_ms < 1 || overrun_take_off(&sampled->cause, overrun_ms);
}

static void settle_all(Actions *actions, uint64_t id, const Record *closed, Problems *problems) {
    if (!map_find(&actions->by_interval, KEY_OF(id)))
        return;
    VEC_EACH (ActionResult, action, actions->kept) {
        if (!action->cause || occurrence_id(&action->cause->interval) != id)
            continue;
        action->settled = ARENA_NEW(&action->stacks->arena, SampledCause);
        *action->settled = *action->cause;
        if (!settle(action->settled, occurrence_of(closed)))
            withdraw(actions, action, problems);
        else if (explanation_cause(closed->explanation))
            action->settled->cause.sampled_ms = 0; /* samples with times say more */
    }
}

void actions_settle(Actions *actions, const Record *closed, Problems *problems) {
    if (!actions->by_interval.entries.n)
        return;
    Occurrence interval = occurrence_of(closed);
    settle_all(actions, occurrence_id(&interval), closed, problems);
    interval.line = 0; /* as in a recording that does not say */
    settle_all(actions, occurrence_id(&interval), closed, problems);
}

static bool says_more(const Cause *cause, const Cause *other) {
    if (cause->is_presumed != other->is_presumed &&
        !cause_is_partial(cause->is_presumed ? other : cause))
        return other->is_presumed;
    return cause->sampled_ms > other->sampled_ms;
}

static void keep_if_best(Actions *actions, SampledCause *sampled) {
    uint64_t id = occurrence_id(&sampled->interval);
    MapEntry *entry = map_put(&actions->by_interval, KEY_OF(id));
    const SampledCause *earlier = entry->value;
    if (sampled->cause.sampled_ms > 0 && (!earlier || says_more(&sampled->cause, &earlier->cause)))
        entry->value = sampled;
}

CauseGroups actions_list_causes(Actions *actions, CauseGroups others) {
    VEC_EACH (ActionResult, action, actions->kept)
        if (action->cause)
            keep_if_best(actions, action->settled ? action->settled : action->cause);
    VEC_EACH (MapEntry *, entry, actions->by_interval.entries)
        if ((*entry)->value)
            cause_tally_add_sampled(&actions->tally, (*entry)->value);
    VEC_EACH (const CauseGroup, group, others)
        VEC_PUSH(actions->listed, *group);
    VEC_EACH (const CauseGroup, group, actions->tally.groups)
        VEC_PUSH(actions->listed, *group);
    cause_groups_sort(&actions->listed);
    return actions->listed;
}

const Cause *actions_find_cause(const Actions *actions, uint64_t interval_id) {
    const SampledCause *sampled = map_get(&actions->by_interval, KEY_OF(interval_id));
    return sampled ? &sampled->cause : NULL;
}
