#include "rules/engine/engine.h"

#include "rules/engine/alert_sink.h"
#include "rules/engine/closing.h"
#include "rules/engine/derive.h"
#include "rules/engine/gaps.h"
#include "rules/engine/name_glob.h"
#include "rules/engine/routes.h"
#include "rules/engine/rule_steps.h"
#include "rules/engine/select.h"

enum { MOST_DEFERRED = 10000 };

/* One of Apple's intervals, for a rule that wants it only if the app turns out to have none. */
typedef struct {
    RuleState *state;
    Record *interval;
} Deferred;

struct Engine {
    SharedState shared;

    RuleStates states, clocked; /* those that follow the clock are in both */
    Derivers derivers;
    Joins joins;
    Routes routes;
    History history;
    VEC(Deferred) deferred;
    int64_t retire_ns, clockless_end_ns;
    bool has_windows, declared, clockless;
    bool has_entered_slice;
};

static bool lists_share(const StrList *a, const StrList *b) {
    VEC_EACH (const Str, name, *a)
        if (str_list_has(b, *name))
            return true;
    return false;
}

/* The doubt reaches the rules that use the interval, or one that is built on it. */
static OUT_OF_LINE void doubt_users(Engine *engine, const Deriver *first, const Gap *gap) {
    StrList names = {0};
    VEC_PUSH(names, first->derived->name);
    VEC_EACH (const Deriver, later, engine->derivers)
        if (later > first && (lists_share(&later->derived->begin.names, &names) ||
                              lists_share(&later->derived->end.names, &names)))
            VEC_PUSH(names, later->derived->name);
    VEC_EACH (RuleState *, state, engine->states) {
        const Rule *rule = (*state)->rule;
        if (lists_share(&rule->from, &names) || str_list_has(&names, rule->per) ||
            lists_share(&rule->during, &names) || lists_share(&rule->outside, &names))
            gaps_note(*state, gap);
    }
    free(names.at);
}

/* An interval from before the slice opens twice: for some rules at its begin, and for the others
 * once it is known to reach into the slice. */
typedef enum { FOR_ALL_RULES, FOR_RULES_THAT_SEE_OUTSIDE, FOR_THE_OTHER_RULES } Audience;

static bool is_among(const RuleState *state, Audience audience) {
    return audience == FOR_ALL_RULES ||
           rule_sees_outside_slice(state->rule) == (audience == FOR_RULES_THAT_SEE_OUTSIDE);
}

static Audience audience_of(const Record *record) {
    return record->slice_side == SLICE_INSIDE ? FOR_ALL_RULES : FOR_RULES_THAT_SEE_OUTSIDE;
}

static bool is_spared(const Engine *engine, const RuleState *state, const Record *record) {
    return record->topic->is_apples && state->rule->spares_apples &&
           engine->shared.evidence->has_app_signposts;
}

/* Whether the rule is not to have this record, or not yet. */
static OUT_OF_LINE bool withhold(Engine *engine, RuleState *state, Record *record) {
    if (is_spared(engine, state, record))
        return true;
    if (!state->rule->spares_apples || engine->shared.is_alerting ||
        engine->deferred.n == MOST_DEFERRED)
        return false;
    VEC_PUSH(engine->deferred, (Deferred){state, record_ref(record)});
    return true;
}

/* One more signpost of the same input would tell them nothing. */
static void note_opening(Engine *engine, Route *route, const Record *interval, Audience audience) {
    bool is_usual = audience == FOR_ALL_RULES && interval->begin && !interval->topic->is_apples;
    if (is_usual && route->opened_input == interval->input + 1U)
        return;
    route->opened_input = is_usual ? interval->input + 1U : 0;
    VEC_EACH (RuleState *const, state, route->states)
        if (is_among(*state, audience) && !is_spared(engine, *state, interval))
            state_note_opening(*state, interval);
}

static void deliver_opening(Engine *engine, const Route *route, Record *interval,
                            Audience audience) {
    Record **past = route->prev_depth ? history_of(&engine->history, interval, PHASE_OPENED) : NULL;
    VEC_EACH (RuleState *const, state, route->openers)
        if (is_among(*state, audience) && !is_spared(engine, *state, interval))
            state_opened(*state, interval, past ? past : no_previous);
    if (past && audience != FOR_THE_OTHER_RULES)
        history_push(past, interval, route->prev_depth);
}

static void offer_to_trees(Engine *engine, const RuleStates *states, const Env *env) {
    Record *record = env->record;
    VEC_EACH (RuleState *const, state, *states) {
        const Rule *rule = (*state)->rule;
        if (is_among(*state, audience_of(record)) &&
            !(record->topic->is_apples && withhold(engine, *state, record)) &&
            sees_record(rule->needs.edges && !rule->at_begin, record))
            state_take(*state, record, env->previous);
    }
}

/* `plan` and its answers may be NULL. */
static void derive(Engine *engine, const Route *route, Env *env, const Plan *plan,
                   const Answers *answers) {
    env->ignores_unpaired = true;
    for (size_t i = 0; i < route->derivers.n; i++) {
        DeriverRegisters registers =
            answers ? plan->derivers.at[i] : (DeriverRegisters){NO_REGISTER, NO_REGISTER};
        Gap gap =
            deriver_take(route->derivers.at[i], engine->shared.pairing, env,
                         registers.begins == NO_REGISTER ? NAN : answers->at[registers.begins],
                         registers.ends == NO_REGISTER ? NAN : answers->at[registers.ends]);
        if (gap.kind && audience_of(env->record) == FOR_ALL_RULES)
            doubt_users(engine, route->derivers.at[i], &gap);
    }
}

/* NULL unless the record is whole, and every rule takes it alike. */
static Plan *plan_for(Engine *engine, Route *route, Record *record, Phase phase) {
    if (phase != PHASE_RECORD || record->pairing != PAIRING_PAIRED ||
        record->slice_side != SLICE_INSIDE || record->topic->is_apples)
        return NULL;
    Plan **plan = &route->plans[record_sort(record)];
    if (!*plan)
        *plan = route_new_plan(&engine->routes, route, &engine->shared.evidence->inputs, record);
    return *plan;
}

static void deliver(Engine *engine, Route *route, Record *record, Phase phase) {
    Record **past = route->prev_depth ? history_of(&engine->history, record, phase) : NULL;
    Env env = {.inputs = &engine->shared.evidence->inputs,
               .record = record,
               .previous = past ? past : no_previous};
    Plan *plan = plan_for(engine, route, record, phase);
    Answers *answers = plan ? plan_take(plan, &env, route->prev_depth) : NULL;
    offer_to_trees(engine, answers ? &plan->others : &route->states, &env);
    derive(engine, route, &env, plan, answers);
    if (answers)
        answers_release(answers);
    if (past)
        history_push(past, record, route->prev_depth);
}

static void open_for(Engine *engine, Record *interval, Audience audience) {
    Route *route = route_of(&engine->routes, interval->topic);
    VEC_EACH (const Tracker, tracker, route->trackers) {
        if (!is_among(tracker->state, audience))
            continue;
        Span *span = track_open(tracker->track, interval);
        if (!span)
            tracker->state->refused = true;
        else if (tracker->track == &tracker->state->per)
            closing_add_span(tracker->state, span);
    }
    if (record_is_ours(interval))
        busy_change(&engine->shared.tables->sampling, true, interval->start_ns);
    note_opening(engine, route, interval, audience);
    if (route->openers.n)
        deliver_opening(engine, route, interval, audience);
}

static void on_opened(void *engine, Record *interval) {
    open_for(engine, interval, audience_of(interval));
}

static void hear(Engine *engine, const Record *record) {
    if (record->topic->owner == OWNER_INPUT)
        engine->shared.files_heard |= record->topic->files;
}

static void open_in_slice(Engine *engine, Record *interval) {
    interval->slice_side = SLICE_INSIDE;
    hear(engine, interval);
    open_for(engine, interval, FOR_THE_OTHER_RULES);
}

static void carry_into_slice(void *context, Record *interval) {
    Engine *engine = context;
    const Evidence *evidence = engine->shared.evidence;
    int64_t death_ns = lives_end_ns(&evidence->lives, interval->life);
    const Input *input = evidence->inputs.at[interval->input];
    bool is_over = death_ns != INT64_MAX && !(input->has_time && death_ns >= input->first_ns);
    if (interval->slice_side == SLICE_BEFORE && !is_over)
        open_in_slice(engine, interval);
}

/* What is open when the slice starts belongs to it, whole. */
static void enter_slice(Engine *engine) {
    if (!engine->has_entered_slice)
        pairing_visit_open(engine->shared.pairing, carry_into_slice, engine);
    engine->has_entered_slice = true;
}

/* The records that a signpost with a missing half should have taken in, or kept out, are unknown.
 */
static void doubt_trackers(const Route *route, Record *interval) {
    VEC_EACH (const Tracker, tracker, route->trackers) {
        const Rule *rule = tracker->state->rule;
        bool has_own_row =
            tracker->track == &tracker->state->per && interval->pairing != PAIRING_ORPHAN;
        if (!(has_own_row && rule->need.expr))
            gaps_note_unpaired(tracker->state, interval);
    }
}

/* A rule may judge an open interval by those of its name that ended, and the slice has none. */
static void doubt_lone_open(const Engine *engine, const Route *route, Record *interval) {
    if (!route->has_pair_outside_slice || tables_slowest(engine->shared.tables, interval->topic))
        return;
    VEC_EACH (RuleState *const, state, route->states)
        if ((*state)->rule->grouped && (*state)->env.ignores_unpaired)
            gaps_note_unpaired(*state, interval);
}

static void close_tracks(const Engine *engine, const Route *route, Record *interval) {
    VEC_EACH (const Tracker, tracker, route->trackers) {
        track_close(tracker->track, interval);
        if (engine->shared.is_alerting)
            state_wake(tracker->state);
    }
}

/* Takes a closed interval, or a record that is neither interval nor edge. */
static void on_whole(void *context, Record *record) {
    Engine *engine = context;
    Route *route = route_of(&engine->routes, record->topic);
    if (record->slice_side == SLICE_BEFORE && record->end &&
        record->end->slice_side != SLICE_BEFORE)
        open_in_slice(engine, record);
    bool was_open = record->kind == RECORD_INTERVAL && record->pairing != PAIRING_ORPHAN;
    if (was_open)
        close_tracks(engine, route, record);
    if (record->slice_side != SLICE_INSIDE) {
        route->has_pair_outside_slice |= record_has_duration(record);
        deliver(engine, route, record, PHASE_RECORD);
        return;
    }
    const Observer *observer = &engine->shared.observer;
    if (was_open && engine->shared.evidence->profiles.sets.n)
        causes_add(engine->shared.causes, record);
    if (was_open && observer->closed.take)
        observer->closed.take(observer->closed.context, record);
    if (record->pairing == PAIRING_OPEN)
        doubt_lone_open(engine, route, record);
    if (record->pairing != PAIRING_PAIRED && record->topic->owner == OWNER_INPUT)
        doubt_trackers(route, record);
    if (was_open && record_is_ours(record))
        busy_change(&engine->shared.tables->sampling, false, record->time_ns);
    else if (record->topic->name.n && !engine->shared.is_alerting)
        tables_add(engine->shared.tables, record);
    if (observer->record && record->topic->name.n)
        observer->record(observer->context, record);
    if (route->states.n || route->derivers.n)
        deliver(engine, route, record, PHASE_RECORD);
}

Engine *engine_new(SharedState plan) {
    Engine *engine = NEW(Engine);
    SharedState *shared = &engine->shared;
    *shared = plan;
    shared->is_alerting = plan.observer.alert != NULL;
    shared->now_ns = -2 * TIME_LIMIT_NS;
    shared->due_ns = INT64_MAX;
    engine->retire_ns = shared->now_ns;
    PairingSink sink = {.opened = on_opened, .closed = on_whole, .context = engine};
    shared->pairing = pairing_new(plan.evidence, shared->is_alerting, sink);

    int64_t context_ns = 0;
    VEC_EACH (Rule *const, each, plan.rules->rules) {
        const Rule *rule = *each;
        if (shared->is_alerting && !alert_sink_wants(rule))
            continue;
        RuleState *state = state_new(rule, shared);
        state->order = engine->states.n;
        select_start(state, &engine->joins);
        VEC_PUSH(engine->states, state);
        if (rule->window_ns)
            state_wake(state);
        if (state_follows_clock(state))
            VEC_PUSH(engine->clocked, state);
        engine->has_windows |= rule->window_ns > 0;
        if (rule->context_ns)
            context_ns = MAX_OF(context_ns, rule->context_ns + state->lag_ns + 2 * plan.horizon_ns);
    }
    shared->context = context_new(context_ns);
    VEC_EACH (Derived *const, derived, plan.rules->derived) {
        const Topic *topic =
            topics_add(plan.topics, (*derived)->name, OWNER_FILE + (unsigned)(*derived)->file);
        Deriver deriver = {
            .derived = *derived, .topic = topic, .watch = field_watch_new(&(*derived)->needs)};
        VEC_PUSH(engine->derivers, deriver);
    }
    engine->routes = routes_new(&engine->states, &engine->derivers);
    return engine;
}

void engine_free(Engine *engine) {
    VEC_EACH (Join *, join, engine->joins)
        join_free(*join);
    free(engine->joins.at);
    VEC_EACH (RuleState *, state, engine->states)
        state_free(*state);
    VEC_EACH (Deriver, deriver, engine->derivers)
        field_watch_free(&deriver->watch);
    VEC_EACH (Deferred, deferred, engine->deferred)
        record_unref(deferred->interval);
    free(engine->deferred.at);
    routes_free(&engine->routes);
    seen_names_free(&engine->shared.seen);
    pairing_free(engine->shared.pairing);
    context_free(&engine->shared.context);
    history_free(&engine->history);
    free(engine->states.at);
    free(engine->clocked.at);
    free(engine->derivers.at);
    free(engine->shared.awake.at);
    free(engine);
}

static void declare_tables(Engine *engine) {
    engine->declared = true;
    VEC_EACH (Input *, input, engine->shared.evidence->inputs)
        VEC_EACH (const Str, name, (*input)->declared)
            routes_declare(&engine->routes, *name, *input);
}

/* The joins release what was held before `release_ns`. */
static void advance_awake(Engine *engine, int64_t release_ns) {
    RuleStates *awake = &engine->shared.awake;
    int64_t due_ns = INT64_MAX;
    size_t kept = 0;
    VEC_EACH (RuleState *, state, *awake) {
        int64_t next_ns = state_open_due(*state, &engine->history);
        due_ns = MIN_OF(due_ns, next_ns);
    }
    VEC_EACH (Join *, join, engine->joins) {
        int64_t next_ns = join_release(*join, release_ns);
        due_ns = MIN_OF(due_ns, next_ns);
    }
    VEC_EACH (RuleState *, state, *awake) {
        int64_t next_ns = state_close_due(*state);
        due_ns = MIN_OF(due_ns, next_ns);
        if ((*state)->is_awake)
            awake->at[kept++] = *state;
    }
    awake->n = kept;
    engine->shared.due_ns = due_ns;
}

static void advance_rules(Engine *engine, int64_t now_ns) {
    SharedState *shared = &engine->shared;
    shared->now_ns = now_ns;
    if (now_ns > shared->due_ns || shared->is_alerting || engine->has_windows)
        advance_awake(engine, now_ns);
    if (now_ns < engine->retire_ns)
        return;
    engine->retire_ns = now_ns + MAX_OF(shared->horizon_ns / 4, NS_PER_MS);
    VEC_EACH (RuleState *, state, engine->clocked)
        closing_retire(*state);
}

int64_t engine_advance(Engine *engine, int64_t now_ns) {
    Pairing *pairing = engine->shared.pairing;
    int64_t end_ns;
    while ((end_ns = pairing_next_ns(pairing)) <= now_ns) {
        advance_rules(engine, end_ns);
        pairing_advance(pairing, end_ns);
    }
    advance_rules(engine, now_ns);
    return MIN_OF(engine->shared.due_ns, end_ns);
}

/* An export with no clock shares no time with other inputs, so its intervals end with it. */
static void cross_clocks(Engine *engine, const Input *input) {
    if (engine->clockless && (!input->lacks_clock || input->first_ns > engine->clockless_end_ns))
        pairing_close_all(engine->shared.pairing);
    engine->clockless = input->lacks_clock;
    engine->clockless_end_ns = input->last_ns;
}

/* A cut may have left only the start of the record's name, or of its first key. */
static OUT_OF_LINE void examine_cut(Engine *engine, Record *record) {
    Record *other = tables_slowest(engine->shared.tables, record->topic);
    record->word_may_be_key =
        !str_chr(record->message, '=') && other && other->end && str_chr(other->end->message, '=');
    Str start = record->topic->name;
    const RuleSet *rules = engine->shared.rules;
    if (record->message.n || !start.n)
        return;
    VEC_EACH (RuleState *, state, engine->states) {
        const Rule *rule = (*state)->rule;
        if (map_find(&rules->name_set, start) && !ruleset_derived(rules, rule->file, start))
            continue;
        VEC_EACH (const Str, name, rule->from)
            if (glob_matches_longer(*name, start))
                gaps_note(*state, &(Gap){.kind = GAP_CUT, .record = record});
    }
}

static void note_record(Engine *engine, Record *record) {
    hear(engine, record);
    if (record->may_be_cut)
        examine_cut(engine, record);
    if (engine->shared.context.reach_ns && !topic_is_profile(record->topic))
        context_add(&engine->shared.context, record);
}

void engine_take(Engine *engine, Record *record) {
    SharedState *shared = &engine->shared;
    if (record->kind == RECORD_LOSS) {
        pairing_note_loss(shared->pairing);
        return;
    }
    if (!engine->declared)
        declare_tables(engine);
    if (!record_is_ours(record) && record->stamp.kind != STAMP_NONE) {
        const Input *input = shared->evidence->inputs.at[record->input];
        if (input->lacks_clock || engine->clockless)
            cross_clocks(engine, input);
        shared->stamp = record->stamp;
        shared->stamp_ns = record->start_ns;
        history_trim(&engine->history);
        engine_advance(engine, record_order_ns(record));
    }
    if (record->slice_side != SLICE_BEFORE && !record_is_ours(record))
        enter_slice(engine);
    if (record->slice_side == SLICE_INSIDE)
        note_record(engine, record);
    if (record_is_edge(record)) {
        Route *route = route_of(&engine->routes, record->topic);
        if (route->wants_edges)
            deliver(engine, route, record, PHASE_EDGE);
        pairing_edge(shared->pairing, record);
    } else if (record->ordered_by_start) {
        pairing_schedule(shared->pairing, record);
    } else {
        if (record->kind == RECORD_INTERVAL)
            on_opened(engine, record);
        on_whole(engine, record);
    }
}

static void hint_derived(const Deriver *deriver, TextList *hints) {
    VEC_EACH (const FieldUse *const, use, deriver->watch.unseen) {
        Buf hint = {0};
        buf_printf(&hint, "interval %.*s never began: ", STR_ARG(deriver->derived->name));
        if (field_watch_describe(&hint, &deriver->watch, *use) && !deriver->occurred)
            VEC_PUSH(*hints, buf_take(&hint));
        buf_free(&hint);
    }
}

void engine_finish(Engine *engine, RuleResults *results, TextList *hints) {
    SharedState *shared = &engine->shared;
    int64_t first_ns, last_ns;
    if (!engine->declared)
        declare_tables(engine);
    bool has_time = evidence_extent(shared->evidence, &first_ns, &last_ns);
    enter_slice(engine);
    if (engine->clockless)
        pairing_close_all(shared->pairing);
    if (has_time)
        engine_advance(engine, MAX_OF(last_ns, shared->now_ns));
    pairing_close_all(shared->pairing);
    VEC_EACH (Deferred, deferred, engine->deferred)
        if (!is_spared(engine, deferred->state, deferred->interval))
            state_take(deferred->state, deferred->interval, no_previous);
    advance_awake(engine, INT64_MAX);
    routes_settle_plans(&engine->routes);
    shared->seen = seen_names_new(shared->rules, shared->topics, &shared->evidence->inputs);
    VEC_EACH (RuleState *, each, engine->states) {
        RuleState *state = *each;
        /* Room is kept only for the names that rules spell out. */
        bool has_room = state->rule->from.n && !list_has_glob(&state->rule->from) &&
                        shared->topics->all.n < (size_t)2 * MOST_TOPICS;
        state->refused |= shared->evidence->problems.counts[PROBLEM_TOO_MANY_NAMES] && !has_room;
        state_finish(state);
        VEC_PUSH(*results, &state->result);
    }
    context_finish(&shared->context);
    VEC_EACH (const Deriver, deriver, engine->derivers)
        hint_derived(deriver, hints);
}
