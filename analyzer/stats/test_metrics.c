#include "analyzer/stats/test_metrics.h"

#include <math.h>

#include "analyzer/base/quantity.h"
#include "analyzer/model/fields.h"

enum { LONGEST_NAME = 300 };

static Str text_of(Record *record, const char *key) {
    const Field *field = record_field(record, str_of(key));
    return field ? str_head(field->text, LONGEST_NAME) : (Str){0};
}

static const char *worse_direction(Str polarity, Str unit) {
    if (str_starts(polarity, "prefers"))
        return str_is(polarity, "prefers larger") ? "down" : "up";
    if (str_is(unit, "fps"))
        return "down";
    return str_is(polarity, "unspecified") ? "neither" : "up";
}

/* NULL past the limit. */
static TestMetric *metric_for(TestMetrics *metrics, Record *record) {
    Str test = text_of(record, "test"), name = text_of(record, "metric"),
        unit = text_of(record, "unit");
    char *key = format_new("%.*s\n%.*s\n%.*s", STR_ARG(test), STR_ARG(name), STR_ARG(unit));
    TestMetric *metric = map_get(&metrics->by_key, str_of(key));
    if (!metric && metrics->by_key.entries.n < MOST_TEST_METRICS) {
        metric = ARENA_NEW(&metrics->arena, TestMetric);
        metric->test = str_keep(&metrics->arena, test);
        metric->metric = str_keep(&metrics->arena, name);
        metric->unit = str_keep(&metrics->arena, unit);
        metric->worse = worse_direction(text_of(record, "polarity"), unit);
        map_put(&metrics->by_key, str_of(key))->value = metric;
    }
    free(key);
    return metric;
}

void test_metrics_add(TestMetrics *metrics, Record *record) {
    if (record->kind != RECORD_DATA || !str_is(record->topic->name, TEST_METRIC))
        return;
    double value = number_in(text_of(record, "value"));
    TestMetric *metric = isnan(value) ? NULL : metric_for(metrics, record);
    if (metric && metric->values.n < MOST_ITERATIONS)
        ARENA_PUSH(&metrics->arena, metric->values, value);
}

void test_metrics_write_json(JsonOut *json, const TestMetrics *metrics) {
    json_open(json, "metrics", '[');
    VEC_EACH (MapEntry *const, entry, metrics->by_key.entries) {
        const TestMetric *metric = (*entry)->value;
        json_open(json, NULL, '{');
        json_text(json, "test", metric->test);
        json_text(json, "metric", metric->metric);
        json_text(json, "unit", metric->unit);
        json_string(json, "regress", metric->worse);
        json_open(json, "values", '[');
        VEC_EACH (const double, value, metric->values)
            json_number(json, NULL, *value);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

void test_metrics_free(TestMetrics *metrics) {
    map_free(&metrics->by_key, NULL);
    arena_free(&metrics->arena);
}
