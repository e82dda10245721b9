#include "rules/engine/routes.h"

#include "rules/engine/name_glob.h"

static void listen_for(Routes *routes, const StrList *names, size_t place) {
    VEC_EACH (const Str, name, *names) {
        MapEntry *entry = map_put(&routes->by_name, *name);
        if (!entry->value)
            entry->value = NEW(Listeners);
        Listeners *listeners = entry->value;
        if (!listeners->n || listeners->at[listeners->n - 1] != place)
            VEC_PUSH(*listeners, place);
    }
}

static int rising(const void *left, const void *right) {
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* The caller frees it. */
static Listeners listeners_of(const Routes *routes, Str name) {
    const Listeners *named = map_get(&routes->by_name, name);
    Listeners all = {0};
    VEC_EACH (const size_t, place, routes->of_any_name)
        VEC_PUSH(all, *place);
    for (size_t i = 0; named && i < named->n; i++)
        VEC_PUSH(all, named->at[i]);
    VEC_SORT(all, rising);
    return all;
}

static void listeners_free(void *listeners) {
    free(((Listeners *)listeners)->at);
    free(listeners);
}

static void index_rule(Routes *routes, RuleState *state, size_t place) {
    const Rule *rule = state->rule;
    if (!rule->from.n || list_has_glob(&rule->from)) {
        VEC_PUSH(routes->of_any_name, place);
        return;
    }
    listen_for(routes, &rule->from, place);
    listen_for(routes, &rule->during, place);
    listen_for(routes, &rule->outside, place);
    listen_for(routes, &(StrList){.at = &state->per.name, .n = rule->per.n ? 1 : 0}, place);
}

static void index_derived(Routes *routes, const Derived *derived, size_t place) {
    if (!derived->begin.names.n || (derived->end.expr && !derived->end.names.n)) {
        VEC_PUSH(routes->of_any_name, place);
        return;
    }
    listen_for(routes, &derived->begin.names, place);
    listen_for(routes, &derived->end.names, place);
}

Routes routes_new(const RuleStates *states, const Derivers *derivers) {
    Routes routes = {.states = states, .derivers = derivers};
    for (size_t place = 0; place < states->n; place++)
        index_rule(&routes, states->at[place], place);
    for (size_t place = 0; place < derivers->n; place++)
        index_derived(&routes, derivers->at[place].derived, states->n + place);
    return routes;
}

void routes_free(Routes *routes) {
    VEC_EACH (Route *, route, routes->by_topic) {
        if (!*route)
            continue;
        free((*route)->states.at);
        free((*route)->openers.at);
        free((*route)->trackers.at);
        free((*route)->derivers.at);
        for (size_t sort = 0; sort < RECORD_SORTS; sort++)
            plan_free((*route)->plans[sort]);
        free(*route);
    }
    map_free(&routes->by_name, listeners_free);
    free(routes->of_any_name.at);
    free(routes->by_topic.at);
}

void routes_declare(Routes *routes, Str name, const Input *input) {
    Listeners listeners = listeners_of(routes, name);
    for (size_t i = 0; i < listeners.n && listeners.at[i] < routes->states->n; i++) {
        RuleState *state = routes->states->at[listeners.at[i]];
        if (!globs_match(&state->rule->from, name))
            continue;
        state_note_input(state, input->index);
        state->table_declared = true;
    }
    free(listeners.at);
}

/* Whether a rule that asks for `name` means this topic. */
static bool names_topic(const RuleState *state, Str name, const Topic *topic) {
    size_t file = state->rule->file;
    if (!name.n || !str_eq(name, topic->name))
        return false;
    const Derived *derived = ruleset_derived(state->shared->rules, file, name);
    if (topic->owner >= OWNER_FILE)
        return derived && derived->file == topic->owner - OWNER_FILE;
    return (topic->files >> file & 1) && (!derived || derived->file != file);
}

static bool takes_topic(const RuleState *state, const Topic *topic) {
    const Rule *rule = state->rule;
    bool is_of_input = topic->owner == OWNER_INPUT && (topic->files >> rule->file & 1);
    VEC_EACH (const Str, name, rule->from) {
        if (names_topic(state, *name, topic))
            return true;
        if (is_of_input && glob_matches(*name, topic->name) &&
            !ruleset_derived(state->shared->rules, rule->file, *name))
            return true;
    }
    return !rule->from.n && is_of_input;
}

static void add_trackers(Route *route, RuleState *state, Track *tracks, size_t count,
                         const Topic *topic) {
    for (size_t i = 0; i < count; i++)
        if (names_topic(state, tracks[i].name, topic))
            VEC_PUSH(route->trackers, (Tracker){state, &tracks[i]});
}

static void offer_rule(Route *route, RuleState *state, const Topic *topic) {
    add_trackers(route, state, &state->per, 1, topic);
    add_trackers(route, state, state->during.at, state->during.n, topic);
    add_trackers(route, state, state->outside.at, state->outside.n, topic);
    if (!takes_topic(state, topic))
        return;
    VEC_PUSH(route->states, state);
    if (state->rule->at_begin)
        VEC_PUSH(route->openers, state);
    if (topic->name.n)
        VEC_PUSH(state->topics, topic);
    route->prev_depth = MAX_OF(route->prev_depth, state->rule->needs.prev_depth);
    route->wants_edges |= state->rule->needs.edges;
}

static void offer_deriver(Route *route, Deriver *deriver, const Topic *topic) {
    if (!deriver_wants(deriver, topic))
        return;
    VEC_PUSH(route->derivers, deriver);
    route->prev_depth = MAX_OF(route->prev_depth, deriver->derived->needs.prev_depth);
    route->wants_edges |= deriver->derived->begin.edges || deriver->derived->end.edges;
}

/* Rules for any name would otherwise be compiled for each of thousands. */
Plan *route_new_plan(Routes *routes, const Route *route, const Inputs *inputs, Record *record) {
    enum { MOST_PLANNED = 100000 };
    if (routes->planned >= MOST_PLANNED)
        return NULL;
    Plan *plan = plan_new(&route->states, &route->derivers, inputs, record);
    routes->planned += plan_size(plan);
    return plan;
}

void routes_settle_plans(const Routes *routes) {
    VEC_EACH (Route *const, route, routes->by_topic)
        for (size_t sort = 0; *route && sort < RECORD_SORTS; sort++)
            if ((*route)->plans[sort])
                plan_settle((*route)->plans[sort]);
}

Route *route_new(Routes *routes, const Topic *topic) {
    Route *route = NEW(Route);
    Listeners listeners = listeners_of(routes, topic->name);
    VEC_EACH (const size_t, place, listeners) {
        if (*place < routes->states->n)
            offer_rule(route, routes->states->at[*place], topic);
        else
            offer_deriver(route, &routes->derivers->at[*place - routes->states->n], topic);
    }
    free(listeners.at);
    return route;
}
