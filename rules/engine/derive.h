/* Makes the intervals that a rule file defines. */
#pragma once

#include "analyzer/expr/program.h"
#include "analyzer/pipeline/pairing.h"
#include "rules/engine/field_watch.h"
#include "rules/engine/ruleset.h"

typedef struct {
    const Derived *derived;
    const Topic *topic;
    FieldWatch watch;
    bool occurred;
} Deriver;
typedef VEC(Deriver) Derivers;
typedef VEC(Deriver *) DeriverList;

bool condition_may_hold(const IntervalCondition *condition, const Topic *topic);

/* Whether one of its conditions can hold for records of that topic. */
bool deriver_wants(const Deriver *deriver, const Topic *topic);
/* Tries env->record as an end, then as a begin. Gives the gap, if any, that leaves it in doubt
 * which it is. `begins` and `ends` are a plan's answers, or NAN where the trees must say. */
Gap deriver_take(Deriver *deriver, Pairing *pairing, Env *env, double begins, double ends);

/* A condition sees signposts' begins and ends if it reads signpostType, and their intervals if not.
 */
static inline bool sees_record(bool wants_edges, const Record *record) {
    return record_is_edge(record) ? wants_edges
                                  : !wants_edges || record->topic->owner >= OWNER_FILE ||
                                        !(record->begin || record->end) || record->ordered_by_start;
}
