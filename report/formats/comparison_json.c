/* The JSON of `compare`. Add keys, but never rename, retype or remove one. */
#include "report/compare/compare_judge.h"
#include "report/formats/formats.h"

static void write_metric(JsonOut *json, const Comparison *comparison, const Metric *metric) {
    bool of_rule = metric_is_of_rule(metric);
    json_open(json, NULL, '{');
    json_text(json, of_rule ? "rule" : "interval", metric->name);
    if (!of_rule)
        json_text(json, "scope", metric->topic);
    bool of_test = metric->kind == METRIC_TEST;
    json_text_or_null(json, of_rule ? "group" : "outcome",
                      metric->part.n && !of_test ? metric->part : (Str){0});
    if (of_test)
        json_text(json, "unit", metric->part);
    json_text(json, "measure", metric->measure);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const char *key = side == SIDE_OLD ? "old" : "new";
        if (metric->kind == METRIC_VERDICT && !isnan(metric->middle[side]))
            json_string(json, key, verdict_names[(int)metric->middle[side]]);
        else
            json_number(json, key, metric->middle[side]);
    }
    json_number(json, "change", metric_relative_change(metric));
    json_number(json, "p", metric->p);
    json_string(json, "result", comparison->obstacle ? NULL : change_names[metric->change]);
    json_close(json, '}');
}

/* Leaves its object open. */
static void open_cause(JsonOut *json, Str name, Str topic, Str outcome, const Cause *cause) {
    json_open(json, NULL, '{');
    json_text(json, "name", name);
    json_text(json, "scope", topic);
    json_text_or_null(json, "outcome", outcome.n ? outcome : (Str){0});
    suspect_write_json(json, &cause->blame.culprit);
    cause_write_path_and_holders(json, cause);
}

static void write_freeze(JsonOut *json, const Metric *metric) {
    open_cause(json, metric->name, metric->topic, (Str){0}, metric->cause);
    json_string(json, "thread", metric->cause->thread == CAUSE_OTHER ? "other" : "own");
    json_number(json, "oldMs", 0);
    json_number(json, "newMs", metric->longest_ms);
    json_number(json, "oldShare", NAN);
    json_number(json, "newShare", NAN);
    json_close(json, '}');
}

static void write_grown(JsonOut *json, const Growth *growth, const GrownFunction *function) {
    double old = round(fmax(function->amount[SIDE_OLD], 0) * 1e6) / 1e6;
    double new = round(function->amount[SIDE_NEW] * 1e6) / 1e6;
    open_cause(json, growth->name, growth->topic, growth->outcome, &function->cause);
    json_string(json, "thread", function->is_on_other_thread ? "other" : "own");
    json_number(json, "oldMs", growth->is_in_shares ? NAN : old);
    json_number(json, "newMs", growth->is_in_shares ? NAN : new);
    json_number(json, "oldShare", growth->is_in_shares ? old : NAN);
    json_number(json, "newShare", growth->is_in_shares ? new : NAN);
    json_close(json, '}');
}

void comparison_write_json(Buf *out, Redactor *redactor, const Comparison *comparison) {
    JsonOut json = {.out = out, .redactor = redactor, .indented_depth = 2};
    json_open(&json, NULL, '{');
    json_count(&json, "version", 1);
    json_string(&json, "verdict", comparison_verdict(comparison));
    json_string(&json, "reason", comparison->obstacle);
    json_tagged(&json, "old", TEXT_SECRET, comparison->sides[SIDE_OLD]);
    json_tagged(&json, "new", TEXT_SECRET, comparison->sides[SIDE_NEW]);
    json_number(&json, "tolerance", comparison->tolerance);
    json_number(&json, "controlRatio",
                comparison->control_ratio > 0 ? comparison->control_ratio : NAN);
    json_bool(&json, "noiseTested", comparison_is_tested(comparison));
    json_open(&json, "causes", '[');
    VEC_EACH (Metric *const, metric, comparison->metrics)
        if ((*metric)->cause && (*metric)->change == CHANGE_REGRESSION)
            write_freeze(&json, *metric);
    VEC_EACH (const Growth, growth, comparison->growths)
        VEC_EACH (const GrownFunction, function, growth->functions)
            write_grown(&json, growth, function);
    json_close(&json, ']');
    json_strings(&json, "missing", &comparison->lacks);
    json_open(&json, "runs", '[');
    VEC_EACH (const Run, run, comparison->runs) {
        json_open(&json, NULL, '{');
        json_string(&json, "side", run->side == SIDE_OLD ? "old" : "new");
        json_string(&json, "name", run->name);
        json_string(&json, "skipped", run->skipped);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "rows", '[');
    VEC_EACH (Metric *const, metric, comparison->metrics)
        write_metric(&json, comparison, *metric);
    json_close(&json, ']');
    json_close(&json, '}');
}
