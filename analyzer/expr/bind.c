#include "analyzer/expr/bind.h"

#include "analyzer/expr/eval.h"

enum { MANY = EXPR_LARGEST, LONGEST_TOP = 1000 };

typedef struct {
    const char *name;
    Op op;
    Aggregate aggregate; /* 0 unless `op` is OP_AGGREGATE */
    size_t fewest, most; /* arguments */
    const char *usage;
} Function;

#define OF_VALUES "(x[, condition])"

static const Function functions[] = {
    {"count", OP_AGGREGATE, AGG_COUNT, 0, 1, "([condition])"},
    {"sum", OP_AGGREGATE, AGG_SUM, 1, 2, OF_VALUES},
    {"mean", OP_AGGREGATE, AGG_MEAN, 1, 2, OF_VALUES},
    {"min", OP_AGGREGATE, AGG_MIN, 1, 2, OF_VALUES},
    {"max", OP_AGGREGATE, AGG_MAX, 1, 2, OF_VALUES},
    {"stddev", OP_AGGREGATE, AGG_STDDEV, 1, 2, OF_VALUES},
    {"p50", OP_AGGREGATE, AGG_PERCENTILE, 1, 2, OF_VALUES},
    {"p75", OP_AGGREGATE, AGG_PERCENTILE, 1, 2, OF_VALUES},
    {"p90", OP_AGGREGATE, AGG_PERCENTILE, 1, 2, OF_VALUES},
    {"p95", OP_AGGREGATE, AGG_PERCENTILE, 1, 2, OF_VALUES},
    {"p99", OP_AGGREGATE, AGG_PERCENTILE, 1, 2, OF_VALUES},
    {"percentile", OP_AGGREGATE, AGG_PERCENTILE, 2, 3, "(q, x[, condition])"},
    {"first", OP_AGGREGATE, AGG_FIRST, 1, 2, OF_VALUES},
    {"last", OP_AGGREGATE, AGG_LAST, 1, 2, OF_VALUES},
    {"top", OP_AGGREGATE, AGG_TOP, 3, 3, "(n, x, name)"},
    {"increase", OP_AGGREGATE, AGG_INCREASE, 1, 1, "(counter)"},
    {"quantile", OP_AGGREGATE, AGG_QUANTILE, 4, 4, "(q, bounds, buckets, count)"},
    {"span", OP_SPAN, 0, 0, 0, "()"},
    {"covered", OP_COVERED, 0, 0, 0, "()"},
    {"if", OP_IF, 0, 2, MANY, "(condition, value, ..., [else])"},
    {"abs", OP_ABS, 0, 1, 1, "(x)"},
    {"prev", OP_PREV, 0, 1, 1, "(x)"},
    {"under", OP_UNDER, 0, 1, 1, "(\"pattern\")"},
};

/* Where in the tree the binding has got to; passed down by value. */
typedef struct {
    const Binding *binding;
    ExprError *error;
    size_t *steps;
    NamedList lets;
    const Expr *use; /* the name through which a `let` was entered: errors point there */
    bool for_group, sees_labels, in_aggregate, in_per;
    size_t prev_depth, depth;
} Place;

static Expr *bind(Place place, const Expr *syntax);

static size_t position(Place place, const Expr *syntax) {
    return place.use ? place.use->at : syntax->at;
}

static Expr *make(Place place, const Expr *syntax, Op op, Expr *const *args, size_t count) {
    return expr_new(place.binding->arena, op, position(place, syntax), args, count, place.error);
}

size_t named_index(NamedList list, Str name) {
    for (size_t i = list.n; i--;)
        if (str_eq(list.at[i].name, name))
            return i;
    return list.n;
}

static const Function *find_function(Str name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (str_eq_fold(name, str_of(functions[i].name)))
            return &functions[i];
    return NULL;
}

static void release_places(void *places) {
    places_free(places);
}

static FieldUse *use_of(const Binding *binding, const Expr *field) {
    Needs *needs = binding->needs;
    if (!needs->field_places) {
        needs->field_places = ARENA_NEW(binding->arena, Places);
        arena_own(binding->arena, needs->field_places, release_places);
    }
    uint64_t key = str_hash(field->name, hash_mix((uint64_t)field->detail, field->of_begin));
    size_t place = places_put(needs->field_places, key);
    if (place == needs->fields.n)
        ARENA_PUSH(binding->arena, needs->fields, (FieldUse){.field = field});
    return &needs->fields.at[place];
}

static Expr *bind_field(Place place, const Expr *syntax, Str name) {
    if (place.for_group && !place.binding->allows_any_field)
        return expr_fail(place.error, position(place, syntax),
                         "\"%.*s\" is one record's, but this rule has a row for each group; use an "
                         "aggregate such as max(%.*s), or add it to `by`",
                         STR_ARG(name), STR_ARG(name));
    Expr *field = make(place, syntax, OP_FIELD, NULL, 0);
    field->of_begin = str_eat(&name, "begin.");
    field->detail = str_eat(&name, "fields.") ? BUILTIN_NONE : (int)builtin_named(name);
    field->name = name;
    field->time_power = builtin_is_duration((Builtin)field->detail) ? 1 : 0;
    if (!place.in_per)
        use_of(place.binding, field)->is_required |=
            place.binding->is_where || place.binding->is_key || place.in_aggregate;
    if (field->detail == BUILTIN_SIGNPOST_TYPE && place.binding->is_where)
        place.binding->needs->edges = true;
    return field;
}

static Expr *bind_slot(Place place, const Expr *syntax, Op op, NamedList list, size_t slot) {
    Expr *expr = make(place, syntax, op, NULL, 0);
    expr->slot = slot;
    expr->name = list.at[slot].name;
    expr->time_power = list.at[slot].expr->time_power;
    return expr;
}

static Expr *bind_name(Place place, const Expr *syntax, Str name) {
    const Binding *binding = place.binding;
    size_t slot;
    if (place.sees_labels && (slot = named_index(binding->labels, name)) < binding->labels.n)
        return bind_slot(place, syntax, OP_LABEL, binding->labels, slot);
    if (place.for_group && (slot = named_index(binding->keys, name)) < binding->keys.n)
        return bind_slot(place, syntax, OP_KEY, binding->keys, slot);
    if ((slot = named_index(place.lets, name)) < place.lets.n) {
        place.lets.n = slot;
        place.sees_labels = false;
        if (!place.use)
            place.use = syntax;
        return bind(place, place.lets.at[slot].expr);
    }
    if (place.in_per || !str_eat(&name, "per."))
        return bind_field(place, syntax, name);
    if (!binding->has_per)
        return expr_fail(place.error, position(place, syntax),
                         "per.%.*s can only be shown or judged, in a rule that has `per`",
                         STR_ARG(name));
    place.in_per = true;
    place.for_group = false;
    place.sees_labels = false;
    Expr *inner = bind_name(place, syntax, name);
    Expr *per = make(place, syntax, OP_PER, &inner, 1);
    if (per)
        per->time_power = inner->time_power;
    return per;
}

static int time_power_of(const Expr *expr) {
    int power = 0;
    switch (expr->op) {
    case OP_MULTIPLY:
        return MAX_OF(-9, MIN_OF(9, expr->args[0]->time_power + expr->args[1]->time_power));
    case OP_DIVIDE:
        return MAX_OF(-9, MIN_OF(9, expr->args[0]->time_power - expr->args[1]->time_power));
    case OP_SPAN:
    case OP_COVERED: return 1;
    case OP_IF: return expr->args[1]->time_power;
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_COALESCE:
    case OP_NEGATE:
    case OP_ABS:
    case OP_PREV:
        for (size_t i = 0; i < expr->count && !power; i++)
            power = expr->args[i]->time_power;
        return power;
    default: return 0;
    }
}

static void mark_optional(Place place, const Expr *expr) {
    if (expr->op == OP_FIELD && !place.in_per)
        use_of(place.binding, expr)->is_optional = true;
}

static Expr *bind_arguments(Place place, const Expr *syntax, Op op) {
    Expr **args = arena_alloc(place.binding->arena, syntax->count * sizeof(Expr *));
    for (size_t i = 0; i < syntax->count; i++)
        if (!(args[i] = bind(place, syntax->args[i])))
            return NULL;
    Expr *expr = make(place, syntax, op, args, syntax->count);
    if (expr)
        expr->time_power = time_power_of(expr);
    if (expr && op == OP_COALESCE)
        mark_optional(place, args[0]);
    return expr;
}

Expr *aggregate_value(const Expr *aggregate) {
    switch (aggregate->detail) {
    case AGG_COUNT: return NULL;
    case AGG_TOP: return aggregate->args[1];
    case AGG_QUANTILE: return aggregate->args[3];
    default: return aggregate->args[0];
    }
}

Expr *aggregate_condition(const Expr *aggregate) {
    switch (aggregate->detail) {
    case AGG_COUNT: return aggregate->count == 1 ? aggregate->args[0] : NULL;
    case AGG_TOP:
    case AGG_INCREASE:
    case AGG_QUANTILE: return NULL;
    default: return aggregate->count == 2 ? aggregate->args[1] : NULL;
    }
}

/* p50(x) and p95(x) read one distribution, and so do two quantiles of one histogram. */
static bool shares_state(const Expr *a, const Expr *b) {
    if (a->count != b->count || a->detail != b->detail)
        return false;
    size_t first_shared = a->detail == AGG_QUANTILE ? 1 : 0;
    for (size_t i = first_shared; i < a->count; i++)
        if (!expr_same(a->args[i], b->args[i]))
            return false;
    return true;
}

double expr_constant_number(const Expr *expr) {
    return expr_is_constant(expr) ? value_as_number(expr_eval(expr, &(Env){0})) : NAN;
}

/* Gives percentile(q, x) the form that p95(x) has. */
static bool settle_percent(Place place, Expr *aggregate, const Function *function) {
    Str digits = str_skip(str_of(function->name), strlen("p"));
    double percent;
    if (eat_number(&digits, &percent)) {
        aggregate->constant = value_number(percent);
        return true;
    }
    const Expr *parameter = aggregate->args[0];
    double q = expr_constant_number(parameter);
    if (!(q >= 0 && q <= 100) || parameter->time_power)
        return expr_fail(place.error, parameter->at,
                         "percentile's q comes first, and must be a constant: a fraction such as "
                         "0.95, or a percentage up to 100 such as 95");
    if (q == 1)
        return expr_fail(place.error, parameter->at,
                         "a q of 1 could be a fraction or a percentage; write 100 for the largest "
                         "value, or 0.01 for the first percentile");
    aggregate->constant = value_number(q < 1 ? q * 100 : q);
    aggregate->count--;
    memmove(aggregate->args, aggregate->args + 1, aggregate->count * sizeof(Expr *));
    return true;
}

/* Folds the first argument of top() or quantile() into the aggregate's constant. */
static bool settle_parameter(Place place, Expr *aggregate) {
    const Expr *parameter = aggregate->args[0];
    double number = expr_constant_number(parameter);
    aggregate->constant = value_number(number);
    if (aggregate->detail == AGG_TOP && !(number >= 1 && number <= (double)LONGEST_TOP))
        return expr_fail(place.error, parameter->at, "top's n must be a constant from 1 to %d",
                         LONGEST_TOP);
    if (aggregate->detail == AGG_QUANTILE && !(number >= 0 && number <= 1))
        return expr_fail(place.error, parameter->at,
                         "quantile's q must be a constant from 0 to 1, such as 0.99");
    return true;
}

static Expr *bind_aggregate(Place place, const Expr *syntax, const Function *function) {
    Needs *needs = place.binding->needs;
    if (!place.for_group)
        return expr_fail(place.error, position(place, syntax),
                         "%s() is an aggregate, which cannot stand %s", function->name,
                         place.in_aggregate ? "inside another"
                                            : "here: this is worked out for one record at a time");
    needs->span |= function->op != OP_AGGREGATE;
    needs->covered |= function->op == OP_COVERED;
    place.for_group = false;
    place.sees_labels = false;
    place.in_aggregate = true;
    Expr *expr = bind_arguments(place, syntax, function->op);
    if (!expr || function->op != OP_AGGREGATE)
        return expr;
    expr->detail = (int)function->aggregate;
    if ((expr->detail == AGG_TOP || expr->detail == AGG_QUANTILE) && !settle_parameter(place, expr))
        return NULL;
    if (expr->detail == AGG_PERCENTILE && !settle_percent(place, expr, function))
        return NULL;
    if (aggregate_value(expr))
        expr->time_power = aggregate_value(expr)->time_power;
    while (expr->slot < needs->aggregates.n &&
           !shares_state(expr, needs->aggregates.at[expr->slot]))
        expr->slot++;
    if (expr->slot == MOST_AGGREGATES)
        return expr_fail(place.error, expr->at, "more than the limit of %d aggregates in one rule",
                         MOST_AGGREGATES);
    if (expr->slot == needs->aggregates.n)
        ARENA_PUSH(place.binding->arena, needs->aggregates, expr);
    return expr;
}

static Expr *unknown_function(Place place, const Expr *syntax) {
    Nearest nearest = {.word = syntax->name};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        nearest_offer(&nearest, str_of(functions[i].name));
    if (str_is(syntax->name, "avg") || str_is(syntax->name, "average"))
        nearest.best = STR("mean");
    if (str_is(syntax->name, "median"))
        nearest.best = STR("p50");
    expr_fail(place.error, position(place, syntax), "unknown function \"%.*s\"",
              STR_ARG(syntax->name));
    buf_suggest(&place.error->message, &nearest);
    return NULL;
}

static Expr *bind_under(Place place, const Expr *syntax) {
    const Binding *binding = place.binding;
    if (place.for_group && !binding->allows_any_field)
        return expr_fail(place.error, position(place, syntax),
                         "under() is one interval's, but this rule has a row for each group; put "
                         "it inside an aggregate, as in sum(under(...))");
    Expr *expr = bind_arguments(place, syntax, OP_UNDER);
    if (!expr)
        return NULL;
    const Expr *pattern = expr->args[0];
    if (pattern->constant.kind != VALUE_TEXT)
        return expr_fail(place.error, pattern->at,
                         "under() takes a pattern in quotes, as in under(\"BoardWriter\")");
    size_t bad_at;
    expr->frame_pattern = regex_new(pattern->constant.text, 0, &place.error->message, &bad_at);
    if (!expr->frame_pattern) {
        place.error->at = pattern->at;
        return NULL;
    }
    arena_own(binding->arena, expr->frame_pattern, regex_free);
    ARENA_PUSH(binding->arena, binding->needs->frame_patterns, expr->frame_pattern);
    expr->time_power = 1;
    return expr;
}

static Expr *bind_call(Place place, const Expr *syntax) {
    const Function *function = find_function(syntax->name);
    size_t at = position(place, syntax);
    if (!function)
        return unknown_function(place, syntax);
    if (syntax->count < function->fewest || syntax->count > function->most)
        return expr_fail(place.error, at, "wrong number of arguments; write %s%s", function->name,
                         function->usage);
    if (op_is_of_group(function->op))
        return bind_aggregate(place, syntax, function);
    if (function->op == OP_UNDER)
        return bind_under(place, syntax);
    if (function->op == OP_PREV) {
        if (place.for_group || place.in_per)
            return expr_fail(place.error, at,
                             "prev() is one record's, but this rule has a row for each group; put "
                             "it inside an aggregate");
        if (++place.prev_depth > DEEPEST_PREV)
            return expr_fail(place.error, at, "prev() nested deeper than the limit of %d",
                             DEEPEST_PREV);
        place.binding->needs->prev_depth =
            MAX_OF(place.binding->needs->prev_depth, place.prev_depth);
        place.sees_labels = false;
    }
    return bind_arguments(place, syntax, function->op);
}

/* `messageType == error`, "Error" and 16 all mean the same, as they do to `log`. */
static Expr *bind_compared(Place place, const Expr *other, const Expr *syntax) {
    static const char *const levels[] = {
        [0] = "default", [1] = "info", [2] = "debug", [16] = "error", [17] = "fault"};
    const char *const *words = other->op == OP_FIELD ? builtin_words((Builtin)other->detail) : NULL;
    Str word = syntax->op == OP_NAME                 ? syntax->name
               : syntax->constant.kind == VALUE_TEXT ? syntax->constant.text
                                                     : (Str){0};
    double number = syntax->constant.kind == VALUE_NUMBER ? syntax->constant.number : -1;
    if (words == level_names && number >= 0 && number <= 17)
        word = str_of(levels[(int)number]);
    for (; words && word.n && *words; words++) {
        if (!str_eq_fold(word, str_of(*words)))
            continue;
        Expr *expr = make(place, syntax, OP_CONSTANT, NULL, 0);
        expr->constant = value_text(str_of(*words));
        return expr;
    }
    return bind(place, syntax);
}

static bool is_nil(const Expr *expr) {
    return expr->op == OP_CONSTANT && expr->constant.kind == VALUE_ABSENT;
}

static Expr *attach_matcher(Place place, Expr *expr) {
    const Expr *pattern = expr->args[1];
    expr->matcher = matcher_new(place.binding->arena, expr->op, expr->detail);
    ARENA_PUSH(place.binding->arena, place.binding->needs->matchers, expr->matcher);
    if (pattern->constant.kind != VALUE_TEXT ||
        matcher_prepare(expr->matcher, pattern->constant.text, &place.error->message))
        return expr;
    place.error->at = pattern->at;
    return NULL;
}

static Expr *compare(Place place, const Expr *syntax, Op op, Expr *left, Expr *right) {
    if (!left || !right)
        return NULL;
    bool is_equality = op_is_equality(op);
    if (is_equality && (is_nil(left) || is_nil(right))) {
        mark_optional(place, is_nil(left) ? right : left);
        Expr *test = make(place, syntax, OP_IS_NIL, is_nil(left) ? &right : &left, 1);
        return op == OP_EQUAL ? test : make(place, syntax, OP_NOT, &test, 1);
    }
    Expr *expr = make(place, syntax, op, (Expr *[]){left, right}, 2);
    if (!expr)
        return NULL;
    expr->detail = syntax->detail;
    bool folds = expr->detail && (is_equality || op_is_text_test(op));
    return op == OP_LIKE || op == OP_MATCHES || folds ? attach_matcher(place, expr) : expr;
}

/* IN becomes an OR of equalities, and BETWEEN an AND of two bounds. */
static Expr *bind_membership(Place place, const Expr *syntax) {
    Expr *left = bind(place, syntax->args[0]);
    const Expr *list = syntax->args[1];
    Place inside = place;
    while (expr_names_let(list, inside.lets)) {
        size_t slot = named_index(inside.lets, list->name);
        if (!inside.use)
            inside.use = list;
        list = inside.lets.at[slot].expr;
        inside.lets.n = slot;
    }
    if (!left)
        return NULL;
    bool is_range = syntax->op == OP_BETWEEN;
    if (is_range && (list->op != OP_LIST || list->count != 2))
        return expr_fail(place.error, position(inside, list),
                         "BETWEEN takes two bounds, as in BETWEEN {1, 5}");
    if (list->op != OP_LIST)
        return compare(place, syntax, OP_CONTAINS, bind(inside, list), left);
    Expr **tests = arena_alloc(place.binding->arena, list->count * sizeof(Expr *));
    for (size_t i = 0; i < list->count; i++) {
        Op op = OP_EQUAL;
        if (is_range)
            op = i == 0 ? OP_AT_LEAST : OP_AT_MOST;
        tests[i] = compare(place, syntax, op, left, bind_compared(inside, left, list->args[i]));
        if (!tests[i])
            return NULL;
    }
    return make(place, syntax, is_range ? OP_AND : OP_OR, tests, list->count);
}

static Expr *bind(Place place, const Expr *syntax) {
    if (place.error->message.n)
        return NULL;
    if (++place.depth > (size_t)2 * EXPR_DEEPEST || ++*place.steps > (size_t)2 * EXPR_LARGEST)
        return expr_fail(place.error, position(place, syntax),
                         "with its `let`s written out, this expression passes the limit of %d "
                         "parts or %d levels",
                         EXPR_LARGEST, EXPR_DEEPEST);
    switch (syntax->op) {
    case OP_NAME: return bind_name(place, syntax, syntax->name);
    case OP_CALL: return bind_call(place, syntax);
    case OP_IN:
    case OP_BETWEEN: return bind_membership(place, syntax);
    case OP_LIST:
        return expr_fail(place.error, position(place, syntax),
                         "a list can only follow IN or BETWEEN");
    case OP_CONSTANT: {
        Expr *copy = make(place, syntax, OP_CONSTANT, NULL, 0);
        copy->constant = syntax->constant;
        copy->time_power = syntax->time_power;
        return copy;
    }
    default: break;
    }
    if (!op_is_comparison(syntax->op))
        return bind_arguments(place, syntax, syntax->op);
    Expr *left = bind(place, syntax->args[0]);
    return left ? compare(place, syntax, syntax->op, left,
                          bind_compared(place, left, syntax->args[1]))
                : NULL;
}

Expr *expr_bind(const Binding *binding, const Expr *syntax, ExprError *error) {
    size_t steps = 0;
    Place place = {.binding = binding,
                   .error = error,
                   .steps = &steps,
                   .lets = binding->lets,
                   .for_group = binding->grouped,
                   .sees_labels = true};
    return bind(place, syntax);
}

bool needs_samples(const Needs *needs) {
    VEC_EACH (const FieldUse, use, needs->fields)
        if (builtin_is_of_cause((Builtin)use->field->detail))
            return true;
    return needs->frame_patterns.n > 0;
}

bool needs_builtin(const Needs *needs, Builtin builtin) {
    VEC_EACH (const FieldUse, use, needs->fields)
        if (use->field->detail == (int)builtin)
            return true;
    return false;
}

bool expr_names_let(const Expr *syntax, NamedList lets) {
    return syntax->op == OP_NAME && named_index(lets, syntax->name) < lets.n;
}

bool expr_has_aggregate(const Expr *syntax, NamedList lets) {
    size_t slot = syntax->op == OP_NAME ? named_index(lets, syntax->name) : lets.n;
    if (slot < lets.n) {
        lets.n = slot;
        return expr_has_aggregate(lets.at[slot].expr, lets);
    }
    const Function *function = syntax->op == OP_CALL ? find_function(syntax->name) : NULL;
    bool found = function && op_is_of_group(function->op);
    for (size_t i = 0; i < syntax->count && !found; i++)
        found = expr_has_aggregate(syntax->args[i], lets);
    return found;
}

bool expr_is_constant(const Expr *expr) {
    bool constant = !op_reads_record_or_group(expr->op);
    for (size_t i = 0; i < expr->count && constant; i++)
        constant = expr_is_constant(expr->args[i]);
    return constant;
}

bool expr_required_names(Arena *arena, const Expr *condition, StrList *names) {
    size_t before = names->n;
    if (condition->op == OP_EQUAL && !condition->matcher) {
        const Expr *left = condition->args[0], *right = condition->args[1];
        bool reads_name = left->op == OP_FIELD && !left->of_begin &&
                          (left->detail == BUILTIN_NAME || left->detail == BUILTIN_SIGNPOST_NAME);
        if (reads_name && right->constant.kind == VALUE_TEXT)
            ARENA_PUSH(arena, *names, right->constant.text);
        return names->n > before;
    }
    for (size_t i = 0; i < condition->count && (condition->op == OP_AND || condition->op == OP_OR);
         i++) {
        bool limits = expr_required_names(arena, condition->args[i], names);
        if (condition->op == OP_AND && limits)
            return true;
        if (condition->op == OP_OR && !limits) {
            names->n = before;
            return false;
        }
    }
    return names->n > before;
}
