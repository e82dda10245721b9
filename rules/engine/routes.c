#include "rules/engine/routes.h"

#include "rules/engine/name_glob.h"

static void add_listener(Listeners *listeners, size_t place) {
    if (!listeners->n || listeners->at[listeners->n - 1] != place)
        VEC_PUSH(*listeners, place);
}

static void listen_for(ListenerIndex *index, const StrList *names, size_t place) {
    VEC_EACH (const Str, name, *names) {
        MapEntry *entry = map_put(&index->by_name, *name);
        if (!entry->value)
            entry->value = NEW(Listeners);
        add_listener(entry->value, place);
    }
}

static int rising(const void *left, const void *right) {
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* The caller frees it. */
static Listeners listeners_of(const ListenerIndex *index, Str name) {
    const Listeners *named = map_get(&index->by_name, name);
    Listeners all = {0};
    VEC_EACH (const size_t, place, index->of_any_name)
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

static void index_free(ListenerIndex *index) {
    map_free(&index->by_name, listeners_free);
    free(index->of_any_name.at);
}

void routes_add_run(Routes *routes, RuleRun *run) {
    const Rule *rule = run->rule;
    ListenerIndex *index = &routes->run_index;
    size_t place = routes->runs.n;
    VEC_PUSH(routes->runs, run);
    if (!rule->from.n || list_has_glob(&rule->from)) {
        add_listener(&index->of_any_name, place);
        return;
    }
    listen_for(index, &rule->from, place);
    listen_for(index, &rule->during, place);
    listen_for(index, &rule->outside, place);
    listen_for(index, &(StrList){.at = &run->per.name, .n = rule->per.n ? 1 : 0}, place);
}

void routes_add_deriver(Routes *routes, Deriver *deriver) {
    const Derived *derived = deriver->derived;
    ListenerIndex *index = &routes->deriver_index;
    size_t place = routes->derivers.n;
    VEC_PUSH(routes->derivers, deriver);
    if (!derived->begin.names.n || (derived->end.expr && !derived->end.names.n)) {
        add_listener(&index->of_any_name, place);
        return;
    }
    listen_for(index, &derived->begin.names, place);
    listen_for(index, &derived->end.names, place);
}

void routes_free(Routes *routes) {
    VEC_EACH (Route *, route, routes->by_topic) {
        if (!*route)
            continue;
        free((*route)->runs.at);
        free((*route)->openers.at);
        free((*route)->trackers.at);
        free((*route)->derivers.at);
        free(*route);
    }
    index_free(&routes->run_index);
    index_free(&routes->deriver_index);
    free(routes->runs.at);
    free(routes->derivers.at);
    free(routes->by_topic.at);
}

void routes_declare(Routes *routes, Str name, const Input *input) {
    Listeners listeners = listeners_of(&routes->run_index, name);
    VEC_EACH (const size_t, place, listeners) {
        RuleRun *run = routes->runs.at[*place];
        if (!globs_match(&run->rule->from, name))
            continue;
        run_note_input(run, input->index);
        run->table_declared = true;
    }
    free(listeners.at);
}

/* Whether a rule that asks for `name` means this topic. */
static bool names_topic(const RuleRun *run, Str name, const Topic *topic) {
    size_t file = run->rule->file;
    if (!name.n || !str_eq(name, topic->name))
        return false;
    const Derived *derived = ruleset_derived(run->shared->rules, file, name);
    if (topic->owner >= OWNER_FILE)
        return derived && derived->file == topic->owner - OWNER_FILE;
    return (topic->files >> file & 1) && (!derived || derived->file != file);
}

static bool takes_topic(const RuleRun *run, const Topic *topic) {
    const Rule *rule = run->rule;
    bool is_of_input = topic->owner == OWNER_INPUT && (topic->files >> rule->file & 1);
    VEC_EACH (const Str, name, rule->from) {
        if (names_topic(run, *name, topic))
            return true;
        if (is_of_input && glob_matches(*name, topic->name) &&
            !ruleset_derived(run->shared->rules, rule->file, *name))
            return true;
    }
    return !rule->from.n && is_of_input;
}

static void add_trackers(Route *route, RuleRun *run, Track *tracks, size_t count,
                         const Topic *topic) {
    for (size_t i = 0; i < count; i++)
        if (names_topic(run, tracks[i].name, topic))
            VEC_PUSH(route->trackers, (Tracker){run, &tracks[i]});
}

static void offer_run(Route *route, RuleRun *run, const Topic *topic) {
    add_trackers(route, run, &run->per, 1, topic);
    add_trackers(route, run, run->during.at, run->during.n, topic);
    add_trackers(route, run, run->outside.at, run->outside.n, topic);
    if (!takes_topic(run, topic))
        return;
    VEC_PUSH(route->runs, run);
    if (!rule_judges_each_alone(run->rule))
        VEC_PUSH(route->openers, run);
    if (topic->name.n)
        VEC_PUSH(run->topics, topic);
    route->prev_depth = MAX_OF(route->prev_depth, run->rule->needs.prev_depth);
    route->wants_edges |= run->rule->needs.edges;
}

static void offer_deriver(Route *route, Deriver *deriver, const Topic *topic) {
    if (!deriver_wants(deriver, topic))
        return;
    VEC_PUSH(route->derivers, deriver);
    route->prev_depth = MAX_OF(route->prev_depth, deriver->derived->needs.prev_depth);
    route->wants_edges |= deriver->derived->begin.edges || deriver->derived->end.edges;
}

Route *route_new(Routes *routes, const Topic *topic) {
    Route *route = NEW(Route);
    Listeners runs = listeners_of(&routes->run_index, topic->name);
    Listeners derivers = listeners_of(&routes->deriver_index, topic->name);
    VEC_EACH (const size_t, place, runs)
        offer_run(route, routes->runs.at[*place], topic);
    VEC_EACH (const size_t, place, derivers)
        offer_deriver(route, routes->derivers.at[*place], topic);

    free(runs.at);
    free(derivers.at);
    return route;
}
