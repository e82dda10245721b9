#include "analyzer/import/generic/plain_lines.h"

static const Format formats[] = {{.name = "text", .needs_mapping = true}, {0}};

/* Each iteration in one of XCTest's lines is a record:
 * "Test Case '-[Suite test]' measured [Duration (Launch), s] average: 0.6, ..., values: [0.6, 0.7]"
 */
static bool find_metrics(Str text, uint64_t line, FieldList *fields, DraftSink sink) {
    Str test, metric, ignored, values;
    if (!str_cut(&text, "measured [", &test) || !str_cut(&text, "] average: ", &metric) ||
        !str_cut(&text, "values: [", &ignored) || !str_cut(&text, "]", &values))
        return false;
    test = str_cut(&test, "Test Case '", &ignored) ? str_next(&test, '\'') : (Str){0};
    Str polarity = str_cut(&text, "polarity: ", &ignored) ? str_next(&text, ',') : (Str){0};
    size_t unit_at = metric.n;
    while (unit_at && metric.p[unit_at - 1] != ',')
        unit_at--;
    while (values.n) {
        Draft draft;
        draft_reset(&draft, RECORD_DATA, formats, line);
        draft.name = STR(TEST_METRIC);
        draft.fields = fields;
        fields_clear(fields);
        fields_add(fields, STR("test"), test);
        fields_add(fields, STR("metric"), unit_at ? str_head(metric, unit_at - 1) : metric);
        fields_add(fields, STR("unit"), unit_at ? str_trim(str_skip(metric, unit_at)) : (Str){0});
        fields_add(fields, STR("value"), str_trim(str_next(&values, ',')));
        if (polarity.n)
            fields_add(fields, STR("polarity"), polarity);
        sink.take(sink.context, &draft);
    }
    return true;
}

const Importer plain_lines_importer = {.formats = formats, .find_records = find_metrics};
