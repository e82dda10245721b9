#include "rules/engine/derive.h"

#include "analyzer/model/fields.h"
#include "rules/engine/gaps.h"
#include "rules/engine/track.h"

/* Intervals that rules or spwatch made must be asked for by name. */
bool condition_may_hold(const IntervalCondition *condition, const Topic *topic) {
    bool is_sampling = topic->owner == OWNER_SPWATCH && str_is(topic->name, SAMPLING);
    return condition->expr && (condition->names.n ? str_list_has(&condition->names, topic->name)
                                                  : topic->owner < OWNER_FILE && !is_sampling);
}

bool deriver_wants(const Deriver *deriver, const Topic *topic) {
    /* Only earlier definitions feed a later one, so there are no cycles. */
    if (topic->owner >= OWNER_FILE ? topic->index >= deriver->topic->index
                                   : !(topic->files >> deriver->derived->file & 1))
        return false;
    return condition_may_hold(&deriver->derived->begin, topic) ||
           condition_may_hold(&deriver->derived->end, topic);
}

static bool holds(const IntervalCondition *condition, double answer, Env *env, Gap *gap) {
    if (!sees_record(condition->edges, env->record))
        return false;
    if (answer == ANSWER_FALSE || !condition_may_hold(condition, env->record->topic))
        return false;
    env->takes_any_name = !condition->names.n;
    if (!isnan(answer))
        return answer == ANSWER_TRUE;
    env->gap = (Gap){0};
    Truth truth = expr_selects(condition->expr, env);
    if (env->gap.kind && !gap->kind)
        *gap = gap_in_condition(condition->expr, *env);
    return truth == TRUTH_TRUE;
}

static void open_around(Deriver *deriver, Pairing *pairing, Record *record) {
    Record *interval = interval_new(deriver->topic, record, NULL);
    interval->ordered_by_start = true;
    interval->pairing = PAIRING_PAIRED;
    interval->start_ns -= deriver->derived->before_ns;
    interval->stamp = stamp_plus(interval->stamp, -deriver->derived->before_ns);
    interval->time_ns += deriver->derived->after_ns;
    pairing_schedule(pairing, interval);
    record_unref(interval);
}

/* The record that ends it, under a record that has only the outcome. */
static Record *with_outcome(Record *record, Value outcome) {
    Buf text = {0};
    FieldList fields = {0};
    Draft draft;
    value_write(&text, outcome);
    fields_add(&fields, STR("outcome"), buf_str(&text));
    draft_reset(&draft, RECORD_DATA, NULL, 0);
    draft.fields = &fields;
    Record *both = interval_new(record->topic, record, NULL);
    both->end = record_keep(&draft, record->topic);
    fields_free(&fields);
    buf_free(&text);
    return both;
}

static void close_interval(Deriver *deriver, Pairing *pairing, uint64_t key, Env *env) {
    const Expr *outcome = deriver->derived->outcome;
    Record *end =
        outcome ? with_outcome(env->record, expr_eval(outcome, env)) : record_ref(env->record);
    pairing_end(pairing, deriver->topic, key, end);
    record_unref(end);
}

Gap deriver_take(Deriver *deriver, Pairing *pairing, Env *env, double begins_answer,
                 double ends_answer) {
    const Derived *derived = deriver->derived;
    Record *record = env->record;
    if (record->pairing != PAIRING_PAIRED && record->pairing != PAIRING_ORPHAN)
        return (Gap){0}; /* it has no moment */
    if (!deriver->occurred)
        field_watch_look(&deriver->watch, record, env->inputs);
    Gap gap = {0};
    bool ends = holds(&derived->end, ends_answer, env, &gap);
    bool begins = holds(&derived->begin, begins_answer, env, &gap);
    uint64_t key;
    if (!(ends || begins))
        return gap;
    env->gap = (Gap){0};
    if (!derived_key(derived, env, &key))
        return env->gap;
    deriver->occurred |= begins;
    if (ends)
        close_interval(deriver, pairing, key, env);
    if (begins && derived->end.expr)
        pairing_begin(pairing, deriver->topic, key, record, ends);
    else if (begins)
        open_around(deriver, pairing, record);
    return gap;
}
