#include "analyzer/expr/eval.h"

#include "analyzer/expr/match.h"
#include "analyzer/model/cause.h"
#include "analyzer/model/fields.h"

Record *const no_previous[DEEPEST_PREV] = {0};

/* Says whether it counts as a gap. */
static bool note_gap(Env *env, GapKind kind, const Expr *expr) {
    if (kind == GAP_NONE || (kind == GAP_UNPAIRED && env->ignores_unpaired) || !env->record)
        return false;
    if (env->gap.kind == GAP_NONE || (env->gap.kind == GAP_UNPAIRED && kind != GAP_UNPAIRED))
        env->gap =
            (Gap){.kind = kind, .record = env->record, .field = expr->op == OP_FIELD ? expr : NULL};
    return true;
}

static bool is_from_message(Builtin builtin) {
    return builtin == BUILTIN_OUTCOME || builtin == BUILTIN_MESSAGE;
}

static Value absent_field(const Expr *expr, Env *env, bool at_begin) {
    Builtin builtin = (Builtin)expr->detail;
    GapKind kind = GAP_NONE;
    if (builtin == BUILTIN_DURATION && env->record->lost_duration)
        kind = GAP_NUMBER;
    else if (builtin_is_time(builtin) || builtin_is_of_cause(builtin))
        kind = !at_begin && env->record->pairing != PAIRING_PAIRED ? GAP_UNPAIRED : GAP_NONE;
    else if (builtin == BUILTIN_NONE ? !env->takes_any_name : is_from_message(builtin))
        kind = gap_of_absence(env->record, at_begin);
    Value value = note_gap(env, kind, expr) && env->distrusts_gaps ? value_lost() : value_absent();
    bool has_bound = builtin == BUILTIN_DURATION && !at_begin && record_is_unended(env->record);
    return has_bound ? value_at_least(value, record_duration_ms(env->record)) : value;
}

static Value text_field(const Expr *expr, Env *env, bool at_begin, Value value) {
    GapKind kind = gap_of_text(env->record, at_begin, (Builtin)expr->detail, value.text);
    if (!note_gap(env, kind, expr))
        return value;
    bool is_private =
        expr->detail ? str_is(value.text, PRIVATE_TEXT) : str_starts(value.text, PRIVATE_TEXT);
    bool may_be_key = kind == GAP_CUT && expr->detail == BUILTIN_OUTCOME && env->record->end &&
                      env->record->end->word_may_be_key;
    if (is_private || (env->distrusts_gaps && (kind == GAP_UNPAIRED || may_be_key)))
        return value_lost();
    value.is_partial = true;
    return value;
}

static void examine(Field *field, const Expr *expr, const Record *record, bool at_begin) {
    if (isnan(field->number))
        field->number = number_in(field->text);
    field->is_whole = !gap_of_text(record, at_begin, (Builtin)expr->detail, field->text);
}

/* Nobody saw what it waited for, so any cause may be the true one. */
static bool only_waited(const Record *record) {
    const Cause *cause = explanation_cause(record->explanation);
    return cause && cause->thread == CAUSE_NO_THREAD;
}

Value expr_field(const Expr *expr, Env *env) {
    Record *record = env->record;
    if (expr->of_begin && (record->kind != RECORD_INTERVAL || record->pairing == PAIRING_ORPHAN))
        return absent_field(expr, env, record->kind != RECORD_INTERVAL);
    bool at_begin = env->at_begin || expr->of_begin;
    if (builtin_is_of_cause((Builtin)expr->detail) && !at_begin && only_waited(record) &&
        note_gap(env, GAP_UNSAMPLED, expr) && env->distrusts_gaps)
        return value_lost();
    if (expr->detail) {
        Value value = builtin_value((Builtin)expr->detail, record, at_begin, env->inputs);
        if (value.kind == VALUE_TEXT && is_from_message((Builtin)expr->detail))
            return text_field(expr, env, at_begin, value);
        if (value.kind != VALUE_ABSENT)
            return value;
    }
    Field *field = record_field(at_begin && record->begin ? record->begin : record, expr->name);
    if (!field)
        return absent_field(expr, env, at_begin);
    if (!field->text.p)
        return value_absent();
    if (!field->is_whole)
        examine(field, expr, record, at_begin);
    Value value = {.kind = VALUE_TEXT, .number = field->number, .text = field->text};
    return field->is_whole ? value : text_field(expr, env, at_begin, value);
}

/* Whether a second pass must not go on as if the value were known, or known to be missing. */
static bool is_in_doubt(Value value, const Env *env) {
    return env->distrusts_gaps && value.is_partial;
}

static Value unknown_so_far(const Env *env) {
    return env->gap.kind == GAP_NONE ? value_unknown() : value_lost();
}

/* A partial text's number is whole only if a unit or other words follow it. */
static bool may_lack_digits(Value value) {
    Str known = gap_known_start(value.text);
    double number;
    return !eat_number(&known, &number) || str_trim(known).n < 2;
}

double expr_as_number(const Value *value, const Expr *expr, Env *env) {
    double number = value_as_number(*value);
    if (value->kind != VALUE_TEXT)
        return number;
    if (is_in_doubt(*value, env) && may_lack_digits(*value))
        return NAN;
    if (isnan(number) && !is_placeholder(value->text))
        note_gap(env, GAP_NUMBER, expr);
    return number;
}

/* prev(x) and per.x: x of another record. */
static OUT_OF_LINE Value eval_elsewhere(const Expr *expr, Env *env) {
    Env other = *env;
    if (expr->op == OP_PREV) {
        other.record = *other.previous++;
    } else {
        other.record = env->per;
        other.at_begin = env->record != NULL; /* inside an aggregate, it may not have ended yet */
    }
    if (!other.record)
        return value_absent();
    Value value = expr_eval(expr->args[0], &other);
    env->gap = other.gap;
    return value;
}

static OUT_OF_LINE Value eval_under(const Expr *expr, Env *env) {
    const Record *record = env->record;
    const Explanation *explanation = env->at_begin ? NULL : record->explanation;
    if (!explanation || !explanation->knows_own_time)
        return value_unknown();
    if (explanation->is_mostly_unsampled && note_gap(env, GAP_UNSAMPLED, expr) &&
        env->distrusts_gaps)
        return value_lost();
    return value_number(sampled_thread_under_ms(explanation->own, record->start_ns, record->time_ns,
                                                expr->frame_pattern));
}

static OUT_OF_LINE Value eval_if(const Expr *expr, Env *env) {
    size_t i = 0;
    for (; i + 1 < expr->count; i += 2) {
        Truth truth = expr_truth(expr->args[i], env);
        if (truth == TRUTH_UNKNOWN)
            return unknown_so_far(env);
        if (truth == TRUTH_TRUE)
            return expr_eval(expr->args[i + 1], env);
    }
    return i < expr->count ? expr_eval(expr->args[i], env) : value_unknown();
}

double expr_number(const Expr *expr, Env *env) {
    if (expr->op == OP_CONSTANT)
        return value_as_number(expr->constant);
    if (!op_is_arithmetic(expr->op)) {
        Value value = expr_eval(expr, env);
        return expr_as_number(&value, expr, env);
    }
    double left = expr_number(expr->args[0], env);
    double right = expr->count > 1 ? expr_number(expr->args[1], env) : 0;
    switch (expr->op) {
    case OP_ADD: return left + right;
    case OP_SUBTRACT: return left - right;
    case OP_MULTIPLY: return left * right;
    case OP_NEGATE: return -left;
    case OP_ABS: return fabs(left);
    default: return right != 0 ? left / right : NAN;
    }
}

static bool may_meet_bound(const Env *env) {
    return env->group || (env->record && record_is_unended(env->record));
}

/* For arithmetic that has no answer: the least that it can be, where it only grows with a duration
 * that has not ended. Otherwise NAN. */
static OUT_OF_LINE double lower_bound(const Expr *expr, Env *env) {
    if (expr->count != 2)
        return NAN;
    Value left = expr_eval(expr->args[0], env);
    Value right = expr_eval(expr->args[1], env);
    if (expr->op == OP_MULTIPLY && right.is_lower_bound)
        return value_as_number(left) > 0 ? value_as_number(left) * right.number : NAN;
    double least = value_least_number(left);
    double exact = value_as_number(right);
    switch (expr->op) {
    case OP_ADD: return least + value_least_number(right);
    case OP_SUBTRACT: return least - exact;
    case OP_MULTIPLY: return exact > 0 ? least * exact : NAN;
    default: return exact > 0 ? least / exact : NAN;
    }
}

Value expr_eval(const Expr *expr, Env *env) {
    switch (expr->op) {
    case OP_CONSTANT: return expr->constant;
    case OP_FIELD: return expr_field(expr, env);
    case OP_LABEL: return env->labels[expr->slot];
    case OP_KEY: return env->keys[expr->slot];
    case OP_PER:
    case OP_PREV: return eval_elsewhere(expr, env);
    case OP_AGGREGATE:
    case OP_SPAN:
    case OP_COVERED: return env->of_group(env->group, expr);
    case OP_IF: return eval_if(expr, env);
    case OP_UNDER: return eval_under(expr, env);
    case OP_COALESCE: {
        Value first = expr_eval(expr->args[0], env);
        return value_is_known(first) || is_in_doubt(first, env) ? first
                                                                : expr_eval(expr->args[1], env);
    }
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_NEGATE:
    case OP_ABS: {
        double number = expr_number(expr, env);
        if (!isnan(number))
            return value_number(number);
        return value_at_least(unknown_so_far(env),
                              may_meet_bound(env) ? lower_bound(expr, env) : NAN);
    }
    default: {
        Truth truth = expr_truth(expr, env);
        return truth == TRUTH_UNKNOWN ? unknown_so_far(env) : value_bool(truth == TRUTH_TRUE);
    }
    }
}

static bool is_flag(Value value) {
    static const char *const words[] = {"true", "false", "yes", "no", "1", "0", NULL};
    return value.kind == VALUE_TEXT ? str_index_fold(value.text, words) >= 0
                                    : value.kind == VALUE_BOOL;
}

static bool are_equal(Value a, Value b) {
    IdDigits a_digits, b_digits;
    a = value_spell_id(a, &a_digits);
    b = value_spell_id(b, &b_digits);
    if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
        return str_eq(a.text, b.text);
    if (is_flag(a) && is_flag(b))
        return value_as_truth(a) == value_as_truth(b);
    return value_as_number(a) == value_as_number(b);
}

static Truth test_text(const Expr *expr, Value left, Value right) {
    Buf written[2] = {{0}, {0}};
    if (left.kind != VALUE_TEXT)
        value_write(&written[0], left);
    if (right.kind != VALUE_TEXT)
        value_write(&written[1], right);
    Str text = left.kind == VALUE_TEXT ? left.text : buf_str(&written[0]);
    Str part = right.kind == VALUE_TEXT ? right.text : buf_str(&written[1]);
    Truth truth;
    if (expr->matcher)
        truth = matcher_test(expr->matcher, text, part);
    else if (expr->op == OP_CONTAINS)
        truth = truth_of(str_find(text, part) != NULL);
    else if (expr->op == OP_BEGINSWITH)
        truth = truth_of(str_eq(str_head(text, part.n), part));
    else
        truth = truth_of(text.n >= part.n && str_eq(str_skip(text, text.n - part.n), part));
    buf_free(&written[0]);
    buf_free(&written[1]);
    return truth;
}

static bool starts_with_digit(Value value) {
    return value.kind == VALUE_TEXT && value.text.n && is_digit(*value.text.p);
}

/* Whether a comparison that is false could have been true, with all of the evidence. */
static bool might_match(const Expr *expr, Value left, Value right, Env *env) {
    bool is_equality = op_is_equality(expr->op);
    if (is_equality && right.kind == VALUE_NUMBER && (left.is_partial || starts_with_digit(left)))
        return isnan(expr_as_number(&left, expr->args[0], env)) && env->distrusts_gaps;
    if (is_in_doubt(right, env))
        return true;
    if (!is_in_doubt(left, env))
        return false;
    if (expr->matcher || right.kind != VALUE_TEXT || !(is_equality || expr->op == OP_BEGINSWITH))
        return true;
    Str known = gap_known_start(left.text);
    return str_eq(str_head(right.text, known.n), known);
}

static Truth test_known(const Expr *expr, Value left, Value right, Env *env) {
    Truth truth = op_is_equality(expr->op) && !expr->matcher ? truth_of(are_equal(left, right))
                                                             : test_text(expr, left, right);
    return truth == TRUTH_FALSE && might_match(expr, left, right, env) ? TRUTH_UNKNOWN : truth;
}

Truth expr_match(const Expr *comparison, const Value *left, const Value *right, Env *env) {
    bool is_equality = op_is_equality(comparison->op);
    if (is_equality && left->kind == VALUE_TEXT && right->kind == VALUE_TEXT &&
        !comparison->matcher && !env->distrusts_gaps)
        return truth_of(str_eq(left->text, right->text));
    if (value_is_known(*left) && value_is_known(*right))
        return test_known(comparison, *left, *right, env);
    if (!env->selecting || left->kind == VALUE_UNKNOWN || right->kind == VALUE_UNKNOWN)
        return TRUTH_UNKNOWN;
    /* To `log`, a record with no subsystem has the subsystem "". */
    const Expr *tested = comparison->args[0];
    return truth_of(is_equality && tested->op == OP_FIELD && tested->detail &&
                    right->kind == VALUE_TEXT && !right->text.n);
}

static OUT_OF_LINE Truth test_match(const Expr *expr, Env *env) {
    Value left = expr_eval(expr->args[0], env);
    Value right = expr_eval(expr->args[1], env);
    return expr_match(expr, &left, &right, env);
}

static OUT_OF_LINE Truth test_equal(const Expr *expr, Env *env) {
    const Expr *right = expr->args[1];
    bool is_with_text = right->op == OP_CONSTANT && right->constant.kind == VALUE_TEXT;
    if (env->distrusts_gaps && is_with_text && expr->args[0]->op == OP_FIELD &&
        expr->args[0]->detail == BUILTIN_CAUSE_CLASS &&
        str_is(right->constant.text, CLASS_WAITING)) {
        Env trusting = *env; /* whether it was waiting is never in doubt */
        trusting.distrusts_gaps = false;
        if (env->record->pairing == PAIRING_PAIRED)
            return test_match(expr, &trusting);
    }
    return test_match(expr, env);
}

/* A lower bound decides a comparison once it has passed the other side. */
static OUT_OF_LINE Truth test_bound(const Expr *expr, Env *env) {
    bool asks_if_above = expr->op == OP_GREATER || expr->op == OP_AT_LEAST;
    bool allows_equal = expr->op == OP_AT_LEAST || expr->op == OP_AT_MOST;
    Value high = expr_eval(expr->args[asks_if_above ? 0 : 1], env);
    Value low = expr_eval(expr->args[asks_if_above ? 1 : 0], env);
    if (high.is_lower_bound) {
        double limit = value_as_number(low);
        return high.number > limit || (allows_equal && high.number == limit) ? TRUTH_TRUE
                                                                             : TRUTH_UNKNOWN;
    }
    double limit = low.is_lower_bound ? value_as_number(high) : NAN;
    return low.number > limit || (!allows_equal && low.number == limit) ? TRUTH_FALSE
                                                                        : TRUTH_UNKNOWN;
}

static OUT_OF_LINE Truth test_order(const Expr *expr, Env *env) {
    double left = expr_number(expr->args[0], env);
    double right = expr_number(expr->args[1], env);
    if (isnan(left) || isnan(right))
        return may_meet_bound(env) ? test_bound(expr, env) : TRUTH_UNKNOWN;
    switch (expr->op) {
    case OP_LESS: return truth_of(left < right);
    case OP_AT_MOST: return truth_of(left <= right);
    case OP_GREATER: return truth_of(left > right);
    default: return truth_of(left >= right);
    }
}

static Truth negate(Truth truth) {
    return truth == TRUTH_UNKNOWN ? truth : truth_of(truth == TRUTH_FALSE);
}

/* AND is decided by a false term, and OR by a true one. */
static OUT_OF_LINE Truth test_chain(const Expr *expr, Env *env, Truth decisive) {
    Truth result = negate(decisive);
    for (size_t i = 0; i < expr->count; i++) {
        Truth truth = expr_truth(expr->args[i], env);
        if (truth == decisive)
            return decisive;
        if (truth == TRUTH_UNKNOWN)
            result = TRUTH_UNKNOWN;
    }
    return result;
}

static OUT_OF_LINE Truth test_nil(const Expr *expr, Env *env) {
    Value value = expr_eval(expr->args[0], env);
    if (value_is_known(value))
        return TRUTH_FALSE;
    return is_in_doubt(value, env) ? TRUTH_UNKNOWN : TRUTH_TRUE;
}

Truth expr_as_truth(const Value *value, const Env *env) {
    if (is_in_doubt(*value, env) && !is_flag(*value))
        return TRUTH_UNKNOWN;
    return value->kind == VALUE_ABSENT && env->selecting ? TRUTH_FALSE : value_as_truth(*value);
}

static OUT_OF_LINE Truth test_value(const Expr *expr, Env *env) {
    Value value = expr_eval(expr, env);
    return expr_as_truth(&value, env);
}

Truth expr_truth(const Expr *expr, Env *env) {
    switch (expr->op) {
    case OP_AND: return test_chain(expr, env, TRUTH_FALSE);
    case OP_OR: return test_chain(expr, env, TRUTH_TRUE);
    case OP_NOT: return negate(expr_truth(expr->args[0], env));
    case OP_IS_NIL: return test_nil(expr, env);
    case OP_EQUAL: return test_equal(expr, env);
    case OP_UNEQUAL: return negate(test_equal(expr, env));
    case OP_LESS:
    case OP_AT_MOST:
    case OP_GREATER:
    case OP_AT_LEAST: return test_order(expr, env);
    default: return op_is_text_test(expr->op) ? test_match(expr, env) : test_value(expr, env);
    }
}
