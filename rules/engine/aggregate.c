#include "rules/engine/aggregate.h"

enum { MOST_BUCKETS = 256, LONGEST_TOP_NAME = 1024 };

/* Each bucket holds everything at or under its bound; `total` also holds what is above them all. */
typedef struct Histogram {
    size_t size;
    double bounds[MOST_BUCKETS], buckets[MOST_BUCKETS];
    double total;
} Histogram;

/* "[1, 2.5, 5]"; returns how many, or 0 if it is anything else. */
static size_t read_numbers(Value value, double *numbers) {
    IdDigits digits;
    value = value_spell_id(value, &digits);
    if (value.kind != VALUE_TEXT)
        return 0;
    Str text = value.text;
    size_t count = 0;
    str_eat(&text, "[");
    do {
        text = str_trim_left(text);
        if (count == MOST_BUCKETS || !eat_number(&text, &numbers[count++]))
            return 0;
    } while (str_eat(&text, ","));
    return count;
}

/* Not the bounds, which a baseline need not have. */
static bool read_histogram(const Expr *aggregate, Env *env, Histogram *histogram) {
    histogram->total = expr_number(aggregate->args[3], env);
    histogram->size = isnan(histogram->total)
                          ? 0
                          : read_numbers(expr_eval(aggregate->args[2], env), histogram->buckets);
    return histogram->size > 0;
}

bool aggregate_has_counter(const Expr *aggregate, Env *env) {
    Histogram histogram;
    if (aggregate->detail == AGG_QUANTILE)
        return read_histogram(aggregate, env, &histogram);
    return !isnan(expr_number(aggregate->args[0], env));
}

static Env env_of(const Env *env, Record *record) {
    Env other = *env;
    other.record = record;
    other.previous = no_previous;
    return other;
}

static void add_histogram(Accumulator *accumulator, const Expr *aggregate, Env *env,
                          Record *baseline) {
    Histogram now, before;
    Env earlier = env_of(env, baseline);
    if (!read_histogram(aggregate, env, &now) || !read_histogram(aggregate, &earlier, &before))
        return;
    bool restarted = now.size != before.size || now.total < before.total;
    for (size_t i = 0; i < now.size && !restarted; i++)
        restarted = now.buckets[i] < before.buckets[i];
    if (restarted)
        return;
    if (!accumulator->histogram)
        accumulator->histogram = NEW(Histogram);
    Histogram *sum = accumulator->histogram;
    size_t bound_count = read_numbers(expr_eval(aggregate->args[1], env), now.bounds);
    if (bound_count && bound_count <= now.size && !sum->size) {
        sum->size = bound_count;
        memcpy(sum->bounds, now.bounds, bound_count * sizeof(double));
    }
    /* Counts under other bounds do not add up. */
    if (bound_count && (bound_count != sum->size ||
                        memcmp(sum->bounds, now.bounds, bound_count * sizeof(double)) != 0))
        sum->total = NAN;
    for (size_t i = 0; i < now.size; i++)
        sum->buckets[i] += now.buckets[i] - before.buckets[i];
    sum->total += now.total - before.total;
}

/* Linear inside a bucket, and no higher than the top bound. */
static double quantile_of(const Histogram *histogram, double q) {
    if (!histogram || !histogram->size || !(histogram->total > 0))
        return NAN;
    double rank = q * histogram->total;
    for (size_t i = 0; i < histogram->size; i++) {
        double low = i ? histogram->bounds[i - 1] : 0;
        double below = i ? histogram->buckets[i - 1] : 0;
        if (histogram->buckets[i] >= rank && histogram->buckets[i] > below)
            return low +
                   (histogram->bounds[i] - low) * (rank - below) / (histogram->buckets[i] - below);
    }
    return histogram->bounds[histogram->size - 1];
}

static void add_to_top(Accumulator *accumulator, const Expr *aggregate, Env *env, double number) {
    if (accumulator->top.n == (size_t)aggregate->constant.number) {
        if (number <= accumulator->top.at[accumulator->top.n - 1].value)
            return;
        free((char *)accumulator->top.at[--accumulator->top.n].name.p);
    }
    Buf name = {0};
    Value value = expr_eval(aggregate->args[2], env);
    value_write(&name, value_is_known(value) ? value : value_text(STR("unknown")));
    name.n = MIN_OF(name.n, (size_t)LONGEST_TOP_NAME);
    Ranked entry = {.name.n = name.n, .value = number, .text_kind = value.text_kind};
    entry.name.p = buf_take(&name);
    VEC_PUSH(accumulator->top, entry);
    size_t place = accumulator->top.n - 1;
    for (; place && accumulator->top.at[place - 1].value < number; place--)
        accumulator->top.at[place] = accumulator->top.at[place - 1];
    accumulator->top.at[place] = entry;
}

static void add_to_spread(Spread *spread, double number, uint64_t count) {
    double distance = number - spread->mean;
    spread->mean += distance / (double)count;
    spread->squares += distance * (number - spread->mean);
}

void accumulator_add_number(Accumulator *accumulator, const Expr *aggregate, double number) {
    bool is_first = accumulator->count == 0;
    accumulator->count++;
    switch (aggregate->detail) {
    case AGG_SUM:
    case AGG_MEAN:
    case AGG_INCREASE: accumulator->number += number; break;
    case AGG_MIN:
        accumulator->number = is_first ? number : fmin(accumulator->number, number);
        break;
    case AGG_MAX:
        accumulator->number = is_first ? number : fmax(accumulator->number, number);
        break;
    case AGG_STDDEV: add_to_spread(&accumulator->spread, number, accumulator->count); break;
    case AGG_COUNT:
    case AGG_TOP: break;
    default:
        if (is_first)
            accumulator->series = NEW(Series);
        series_add(accumulator->series, number);
    }
}

static double add_lower_bound(Accumulator *accumulator, Value value) {
    if (!value.is_lower_bound)
        return NAN;
    accumulator->lower_bound =
        accumulator->has_lower_bound ? fmax(accumulator->lower_bound, value.number) : value.number;
    accumulator->has_lower_bound = true;
    return value.number;
}

static Value max_with_bound(const Accumulator *accumulator, bool may_grow) {
    if (!accumulator->count)
        return value_at_least(value_unknown(), accumulator->lower_bound);
    double most = fmax(accumulator->number, accumulator->lower_bound);
    return may_grow ? value_at_least(value_unknown(), most) : value_number(most);
}

static void add_value(Accumulator *accumulator, const Expr *aggregate, Env *env) {
    Value value = expr_eval(aggregate_value(aggregate), env);
    if (!value_is_known(value) || (aggregate->detail == AGG_FIRST && accumulator->count))
        return;
    accumulator->count++;
    value_free(&accumulator->value);
    accumulator->value = value_keep(value);
}

double accumulator_add(Accumulator *accumulator, const Expr *aggregate, Env *env,
                       Record *baseline) {
    Aggregate kind = (Aggregate)aggregate->detail;
    if (kind == AGG_COUNT) {
        accumulator->count++;
        return 1;
    }
    if (kind == AGG_QUANTILE && baseline)
        add_histogram(accumulator, aggregate, env, baseline);
    if (kind == AGG_FIRST || kind == AGG_LAST)
        add_value(accumulator, aggregate, env);
    if (kind == AGG_QUANTILE || kind == AGG_FIRST || kind == AGG_LAST)
        return NAN;
    double number = expr_number(aggregate_value(aggregate), env);
    if (isnan(number) && kind == AGG_MAX && record_is_unended(env->record))
        return add_lower_bound(accumulator, expr_eval(aggregate_value(aggregate), env));
    if (isnan(number) || (kind == AGG_INCREASE && !baseline))
        return NAN;
    if (kind == AGG_INCREASE) {
        Env earlier = env_of(env, baseline);
        number = fmax(number - value_as_number(expr_eval(aggregate->args[0], &earlier)), 0);
    }
    if (kind == AGG_TOP)
        add_to_top(accumulator, aggregate, env, number);
    accumulator_add_number(accumulator, aggregate, number);
    return number;
}

Value accumulator_value(Accumulator *accumulator, const Expr *aggregate, bool may_grow) {
    Aggregate kind = (Aggregate)aggregate->detail;
    if (accumulator->has_lower_bound)
        return max_with_bound(accumulator, may_grow);
    if (kind == AGG_COUNT)
        return value_number((double)accumulator->count);
    if (kind == AGG_QUANTILE)
        return value_number(quantile_of(accumulator->histogram, aggregate->constant.number));
    if (!accumulator->count && kind != AGG_SUM)
        return value_unknown();
    if (kind == AGG_STDDEV)
        return accumulator->count < 2 ? value_unknown()
                                      : value_number(sqrt(accumulator->spread.squares /
                                                          (double)(accumulator->count - 1)));
    if (kind == AGG_MEAN)
        return value_number(accumulator->number / (double)accumulator->count);
    if (kind == AGG_FIRST || kind == AGG_LAST)
        return accumulator->value;
    if (kind == AGG_TOP)
        return (Value){.kind = VALUE_LIST, .list = {accumulator->top.at, accumulator->top.n}};
    if (kind == AGG_PERCENTILE)
        return value_number(series_percentile(accumulator->series, aggregate->constant.number));
    return value_number(accumulator->number);
}

size_t accumulator_bytes(const Accumulator *accumulator, const Expr *aggregate) {
    bool keeps_value = aggregate->detail == AGG_FIRST || aggregate->detail == AGG_LAST;
    return keeps_value ? value_bytes(accumulator->value) : 0;
}

void accumulator_free(Accumulator *accumulator, const Expr *aggregate) {
    Aggregate kind = (Aggregate)aggregate->detail;
    if (kind == AGG_QUANTILE)
        free(accumulator->histogram);
    if (kind == AGG_FIRST || kind == AGG_LAST)
        value_free(&accumulator->value);
    if (kind == AGG_TOP)
        value_free(&(Value){.kind = VALUE_LIST, .list = {accumulator->top.at, accumulator->top.n}});
    if (kind == AGG_PERCENTILE && accumulator->count) {
        series_free(accumulator->series);
        free(accumulator->series);
    }
}
