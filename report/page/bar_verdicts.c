#include "report/page/bar_verdicts.h"

typedef struct {
    uint64_t topic, line;
    int64_t start_ns;
} Identity;

static void add_mark(Map *verdicts, const RowMark *mark, size_t rule) {
    Identity identity = {
        .topic = mark->topic->index, .line = mark->line, .start_ns = mark->start_ns};
    MapEntry *entry = map_put(verdicts, KEY_OF(identity));
    if (!entry->value)
        entry->value = NEW(BarVerdict);
    BarVerdict *worst = entry->value;
    if (verdict_is_finding(mark->verdict))
        worst->findings++;
    if (verdict_severity(mark->verdict) > worst->severity) {
        worst->severity = verdict_severity(mark->verdict);
        worst->rule = rule;
    }
}

Map bar_verdicts_of(const Results *results) {
    Map verdicts = {0};
    for (size_t rule = 0; rule < results->by_rule.n; rule++) {
        const RuleResult *result = results->by_rule.at[rule];
        VEC_EACH (const RowMark, mark, result->marks)
            if (result->counts[mark->verdict])
                add_mark(&verdicts, mark, rule);
    }
    return verdicts;
}

const BarVerdict *bar_verdicts_find(const Map *verdicts, const Topic *topic,
                                    const TimelineItem *item) {
    Identity identity = {.topic = topic->index, .line = item->line, .start_ns = item->start_ns};
    return map_get(verdicts, KEY_OF(identity));
}

bool bar_verdicts_are_partial(const Results *results, const Topic *topic) {
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        if (topic->index < (*result)->lacks_marks.n && (*result)->lacks_marks.at[topic->index])
            return true;
    return false;
}
