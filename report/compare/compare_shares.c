#include "report/compare/compare_shares.h"

#include "analyzer/explain/name_profiles.h"

void shares_write_json(Buf *out, Classifier *classifier, Stretches stretches,
                       const Results *results) {
    Work work = work_of_own_threads(classifier, stretches);
    double busy = (double)work.own.total.weight;
    CallTree outline = call_tree_outline(classifier, &work.own, OUTLINE_NODES);
    JsonOut json = {.out = out};
    json_open(&json, NULL, '{');
    json_count(&json, "version", 1);
    json_open(&json, "health", '{');
    json_bool(&json, "complete", results_are_complete(results));
    problems_write_json(&json, results->evidence.problems.all);
    json_close(&json, '}');
    json_raw(&json, "intervals", "[]");
    json_open(&json, "profile", '{');
    json_count(&json, "count", 1);
    json_number(&json, "busyShare", busy / (busy + (double)work.idle.total.weight));
    call_tree_write_json(&json, &outline, "share", busy);
    json_close(&json, '}');
    json_close(&json, '}');
    call_tree_free(&outline);
    work_free(&work);
}
