/* Who wants the records of each topic. That is worked out when a topic's first record arrives,
 * among only those who spell out its name or may take any. */
#pragma once

#include "rules/engine/derive.h"
#include "rules/engine/plan.h"
#include "rules/engine/rule_state.h"

typedef struct {
    RuleState *state;
    Track *track;
} Tracker;

typedef struct {
    RuleStates states;
    RuleStates openers; /* those of them that judge an interval as it opens */
    VEC(Tracker) trackers;
    DeriverList derivers;
    Plan *plans[RECORD_SORTS]; /* NULL until a record needs one, and past the limit */
    size_t opened_input;       /* of the latest signpost that its rules saw open, plus one */
    bool has_pair_outside_slice;
    size_t prev_depth;
    bool wants_edges;
} Route;

/* Places, in rising order, among the rule states followed by the derivers. */
typedef VEC(size_t) Listeners;

typedef struct {
    const RuleStates *states;
    const Derivers *derivers;
    Map by_name; /* of Listeners */
    Listeners of_any_name;
    VEC(Route *) by_topic;
    size_t planned; /* the size of all their plans */
} Routes;

/* It borrows both lists, which must not change afterwards. */
Routes routes_new(const RuleStates *states, const Derivers *derivers);
void routes_free(Routes *routes);

/* A table that was exported occurs, even with no rows: tells the rules that take it. */
void routes_declare(Routes *routes, Str name, const Input *input);

/* For the route's records of that sort; NULL if there is no room. */
Plan *route_new_plan(Routes *routes, const Route *route, const Inputs *inputs, Record *record);

void routes_settle_plans(const Routes *routes);

Route *route_new(Routes *routes, const Topic *topic);
static inline Route *route_of(Routes *routes, const Topic *topic) {
    Route **slot = VEC_SLOT(routes->by_topic, topic->index);
    if (!*slot)
        *slot = route_new(routes, topic);
    return *slot;
}
