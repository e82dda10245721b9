#include "rules/engine/engine.h"

#include "rules/engine/alert_sink.h"
#include "rules/engine/derive.h"
#include "rules/engine/gaps.h"
#include "rules/engine/groups.h"
#include "rules/engine/name_glob.h"
#include "rules/engine/plain_pass.h"
#include "rules/engine/report_sink.h"
#include "rules/engine/routes.h"
#include "rules/engine/run.h"

struct Engine {
    SharedState shared;
    Causes *causes;
    RuleRuns runs, clocked; /* those that follow the clock are in both */
    VEC(Deriver) derivers;
    Routes routes;
    History history;
    int64_t retire_ns, clockless_end_ns;
    bool has_windows, declared, clockless;
    bool has_entered_slice;
};

static const Mode reporting = {.sink = &report_sink, .fills_tables = true};
static const Mode alerting = {.sink = &alert_sink,
                              .decides_early = true,
                              .inputs_are_growing = true,
                              .records_are_unsorted = true};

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
    VEC_EACH (RuleRun *, run, engine->runs) {
        const Rule *rule = (*run)->rule;
        if (lists_share(&rule->from, &names) || str_list_has(&names, rule->per) ||
            lists_share(&rule->during, &names) || lists_share(&rule->outside, &names))
            gaps_note(*run, gap);
    }
    free(names.at);
}

/* An interval from before the slice opens twice: for some rules at its begin, and for the others
 * once it is known to reach into the slice. */
typedef enum { FOR_ALL_RULES, FOR_RULES_THAT_SEE_OUTSIDE, FOR_THE_OTHER_RULES } Audience;

static bool is_among(const RuleRun *run, Audience audience) {
    return audience == FOR_ALL_RULES ||
           rule_sees_outside_slice(run->rule) == (audience == FOR_RULES_THAT_SEE_OUTSIDE);
}

static Audience audience_of(const Record *record) {
    return record->slice_side == SLICE_INSIDE ? FOR_ALL_RULES : FOR_RULES_THAT_SEE_OUTSIDE;
}

static void deliver_opening(Engine *engine, const Route *route, Record *interval,
                            Audience audience) {
    Record **past = route->prev_depth ? history_of(&engine->history, interval, PHASE_OPENED) : NULL;
    VEC_EACH (RuleRun *const, run, route->openers)
        if (is_among(*run, audience))
            run_opened(*run, interval, past ? past : no_previous);
    if (past && audience != FOR_THE_OTHER_RULES)
        history_push(past, interval, route->prev_depth);
}

static void deliver(Engine *engine, const Route *route, Record *record, Phase phase) {
    Record **past = route->prev_depth ? history_of(&engine->history, record, phase) : NULL;
    Env env = {.inputs = &engine->shared.evidence->inputs,
               .record = record,
               .previous = past ? past : no_previous};
    bool is_whole = phase == PHASE_RECORD && record->pairing == PAIRING_PAIRED;
    double duration_ms = builtin_ms(BUILTIN_DURATION, record, false, env.inputs);
    Audience audience = audience_of(record);
    VEC_EACH (RuleRun *const, run, route->runs) {
        if (!is_among(*run, audience))
            continue;
        if (is_whole && plain_pass_take(*run, &env, duration_ms))
            continue;
        const Rule *rule = (*run)->rule;
        if (sees_record(rule->needs.edges && !rule->at_begin, record))
            run_take(*run, record, env.previous);
    }
    env.ignores_unpaired = true;
    VEC_EACH (Deriver *const, deriver, route->derivers) {
        Gap gap = deriver_take(*deriver, engine->shared.pairing, &env);
        if (gap.kind && audience == FOR_ALL_RULES)
            doubt_users(engine, *deriver, &gap);
    }
    if (past)
        history_push(past, record, route->prev_depth);
}

static void open_for(Engine *engine, Record *interval, Audience audience) {
    const Route *route = route_of(&engine->routes, interval->topic);
    VEC_EACH (const Tracker, tracker, route->trackers) {
        if (!is_among(tracker->run, audience))
            continue;
        Span *span = track_open(tracker->track, interval);
        if (!span)
            tracker->run->refused = true;
        else if (tracker->track == &tracker->run->per)
            groups_span_opened(tracker->run, span);
    }
    if (record_is_ours(interval))
        busy_change(&engine->shared.tables->sampling, true, interval->start_ns);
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
        const Rule *rule = tracker->run->rule;
        bool has_own_row =
            tracker->track == &tracker->run->per && interval->pairing != PAIRING_ORPHAN;
        if (!(has_own_row && rule->need.expr))
            gaps_note_unpaired(tracker->run, interval);
    }
}

/* A rule may judge an open interval by those of its name that ended, and the slice has none. */
static void doubt_lone_open(const Engine *engine, const Route *route, Record *interval) {
    if (!route->has_pair_outside_slice || tables_slowest(engine->shared.tables, interval->topic))
        return;
    VEC_EACH (RuleRun *const, run, route->runs)
        if ((*run)->rule->grouped && (*run)->env.ignores_unpaired)
            gaps_note_unpaired(*run, interval);
}

static void close_tracks(const Engine *engine, const Route *route, Record *interval) {
    VEC_EACH (const Tracker, tracker, route->trackers) {
        track_close(tracker->track, interval);
        if (engine->shared.mode.decides_early)
            run_wake(tracker->run);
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
    if (was_open && (engine->shared.evidence->profiles.runs.n || engine->causes->sampled.entries.n))
        causes_add(engine->causes, record);
    if (record->pairing == PAIRING_OPEN)
        doubt_lone_open(engine, route, record);
    if (record->pairing != PAIRING_PAIRED && record->topic->owner == OWNER_INPUT)
        doubt_trackers(route, record);
    if (was_open && record_is_ours(record))
        busy_change(&engine->shared.tables->sampling, false, record->time_ns);
    else if (record->topic->name.n && engine->shared.mode.fills_tables)
        tables_add(engine->shared.tables, record);
    if (observer->record && record->topic->name.n)
        observer->record(observer->context, record);
    if (route->runs.n || route->derivers.n)
        deliver(engine, route, record, PHASE_RECORD);
}

Engine *engine_new(EnginePlan plan) {
    Engine *engine = NEW(Engine);
    SharedState *shared = &engine->shared;
    *shared = (SharedState){.mode = plan.observer.alert ? alerting : reporting,
                            .rules = plan.rules,
                            .evidence = plan.evidence,
                            .topics = plan.topics,
                            .tables = plan.tables,
                            .observer = plan.observer,
                            .horizon_ns = plan.horizon_ns,
                            .span_ns = plan.span_ns,

                            .keeps_passing_rows = plan.keeps_passing_rows,
                            .now_ns = -2 * TIME_LIMIT_NS,
                            .due_ns = INT64_MAX};
    engine->retire_ns = shared->now_ns;
    PairingSink sink = {.opened = on_opened, .closed = on_whole, .context = engine};
    shared->pairing = pairing_new(plan.evidence, shared->mode.records_are_unsorted, sink);
    engine->causes = plan.causes;
    engine->routes.shared = shared;
    int64_t context_ns = 0;
    VEC_EACH (Rule *const, each, plan.rules->rules) {
        const Rule *rule = *each;
        if (!shared->mode.sink->wants(rule))
            continue;
        RuleRun *run = run_new(rule, shared);
        run->order = engine->runs.n;
        VEC_PUSH(engine->runs, run);
        routes_add_run(&engine->routes, run);
        if (rule->window_ns)
            run_wake(run);
        if (run_follows_clock(run))
            VEC_PUSH(engine->clocked, run);
        engine->has_windows |= rule->window_ns > 0;
        if (rule->context_ns)
            context_ns = MAX_OF(context_ns, rule->context_ns + run->lag_ns + 2 * plan.horizon_ns);
    }
    shared->context = context_new(context_ns);
    VEC_EACH (Derived *const, derived, plan.rules->derived) {
        const Topic *topic =
            topics_add(plan.topics, (*derived)->name, OWNER_FILE + (unsigned)(*derived)->file);
        Deriver deriver = {
            .derived = *derived, .topic = topic, .watch = field_watch_new(&(*derived)->needs)};
        VEC_PUSH(engine->derivers, deriver);
    }
    VEC_EACH (Deriver, deriver, engine->derivers)
        routes_add_deriver(&engine->routes, deriver);
    return engine;
}

void engine_free(Engine *engine) {
    VEC_EACH (RuleRun *, run, engine->runs)
        run_free(*run);
    VEC_EACH (Deriver, deriver, engine->derivers)
        field_watch_free(&deriver->watch);
    routes_free(&engine->routes);
    seen_names_free(&engine->shared.seen);
    pairing_free(engine->shared.pairing);
    context_free(&engine->shared.context);
    history_free(&engine->history);
    free(engine->runs.at);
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

static void advance_awake(Engine *engine) {
    RuleRuns *awake = &engine->shared.awake;
    int64_t due_ns = INT64_MAX;
    size_t kept = 0;
    VEC_EACH (RuleRun *, run, *awake) {
        int64_t next_ns = run_advance(*run, &engine->history);
        due_ns = MIN_OF(due_ns, next_ns);
        if ((*run)->is_awake)
            awake->at[kept++] = *run;
    }
    awake->n = kept;
    engine->shared.due_ns = due_ns;
}

static void advance_rules(Engine *engine, int64_t now_ns) {
    SharedState *shared = &engine->shared;
    shared->now_ns = now_ns;
    if (now_ns > shared->due_ns || shared->mode.decides_early || engine->has_windows)
        advance_awake(engine);
    if (now_ns < engine->retire_ns)
        return;
    engine->retire_ns = now_ns + MAX_OF(shared->horizon_ns / 4, NS_PER_MS);
    VEC_EACH (RuleRun *, run, engine->clocked)
        groups_retire(*run);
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
    VEC_EACH (RuleRun *, run, engine->runs) {
        const Rule *rule = (*run)->rule;
        if (map_find(&rules->name_set, start) && !ruleset_derived(rules, rule->file, start))
            continue;
        VEC_EACH (const Str, name, rule->from)
            if (glob_matches_longer(*name, start))
                gaps_note(*run, &(Gap){.kind = GAP_CUT, .record = record});
    }
}

static void note_record(Engine *engine, Record *record) {
    hear(engine, record);
    if (record->may_be_cut)
        examine_cut(engine, record);
    if (engine->shared.context.reach_ns)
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
        const Route *route = route_of(&engine->routes, record->topic);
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
    shared->seen = seen_names_new(shared->rules, shared->topics, &shared->evidence->inputs);
    VEC_EACH (RuleRun *, each, engine->runs) {
        RuleRun *run = *each;
        /* Room is kept only for the names that rules spell out. */
        bool has_room = run->rule->from.n && !list_has_glob(&run->rule->from) &&
                        shared->topics->all.n < (size_t)2 * MOST_TOPICS;
        run->refused |= shared->evidence->problems.counts[PROBLEM_TOO_MANY_NAMES] && !has_room;
        run_finish(run);
        VEC_PUSH(*results, &run->result);
    }
    context_finish(&shared->context);
    VEC_EACH (const Deriver, deriver, engine->derivers)
        hint_derived(deriver, hints);
}
