#include "analyzer/explain/summary.h"

StackSummary stack_summary_of(Classifier *classifier, Stretches stretches, bool is_complete) {
    StackSummary summary = {.classifier = classifier, .diagnosis = explain(classifier, stretches)};
    const SampleSet *set = stretches.at->process->set;
    summary.is_of_crash = set->incident.kind == INCIDENT_CRASH;
    summary.process = stretches.at->process->process;
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        bool is_taken = false;
        VEC_EACH (const Stretch, stretch, stretches)
            is_taken |= stretch->process == (*entry)->value;
        summary.other_processes += !is_taken;
    }
    stretches_add_samples(stretches, &summary.profile);
    summary.overview = overview_of(classifier, &summary.diagnosis, &summary.profile, is_complete);
    summary.functions = top_functions_of(classifier, &summary.diagnosis.work);
    return summary;
}

void stack_summary_free(StackSummary *summary) {
    diagnosis_free(&summary->diagnosis);
    profile_free(&summary->profile);
    overview_free(summary->overview);
    free(summary->functions.at);
    text_list_free(&summary->hints);
}
