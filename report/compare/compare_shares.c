#include "report/compare/compare_shares.h"

#include "analyzer/explain/name_profiles.h"

void shares_write_json(Buf *out, Classifier *classifier, const Profile *profile,
                       const Results *results) {
    Profile busy = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (sighting->thread->is_main && !classifier_is_idle(classifier, sighting))
            profile_add(&busy, sighting);
    CallTree outline = call_tree_outline(classifier, &busy, OUTLINE_NODES);
    JsonOut json = {.out = out};
    json_open(&json, NULL, '{');
    json_count(&json, "version", 1);
    json_open(&json, "health", '{');
    json_bool(&json, "complete", results_are_complete(results));
    problems_write_json(&json, results->evidence.problems.all, false);
    json_close(&json, '}');
    json_raw(&json, "intervals", "[]");
    json_open(&json, "profile", '{');
    json_count(&json, "count", 1);
    json_number(&json, "busyShare",
                (double)busy.total.weight / (double)profile_main_weight(profile));
    call_tree_write_json(&json, &outline, "share", (double)busy.total.weight);
    json_close(&json, '}');
    json_close(&json, '}');
    call_tree_free(&outline);
    profile_free(&busy);
}
