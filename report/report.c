#include "report/report.h"

Report report_of(const Results *results, Actions *actions) {
    return (Report){.results = results,
                    .actions = actions,
                    .causes = actions_list_causes(actions, results->causes.tally.groups),
                    .status = results->status};
}

void labels_write_json(JsonOut *json, Labels labels) {
    json_open(json, "labels", '{');
    VEC_EACH (const Label, label, labels) {
        json_key(json, redact(json->redactor, TEXT_KEY, label->key));
        json_tagged(json, NULL, TEXT_WORD, label->value);
    }
    json_close(json, '}');
}
