/* What the fuzz targets for stack samples share. */
#pragma once

#include "analyzer/explain/selection.h"
#include "analyzer/import/stacks/stack_reports.h"
#include "tests/fuzz/harness.h"

/* Adds the samples up as `spwatch stacks` does, and writes them in every format. */
static inline void write_stacks(Classifier *classifier, const Profiles *profiles) {
    Stretches stretches = {0};
    Buf out = {0};
    if (selection_of_processes(classifier, profiles, &(StrList){0}, &stretches, &out)) {
        StackSummary summary = stack_summary_of(classifier, stretches, true);
        OutputSubject subject = {.kind = SUBJECT_STACKS, .stacks = &summary};
        for (const OutputFormat *format = output_formats; format->name; format++)
            if (format->prints_stacks || format->stacks)
                output_format_write(&out, NULL, format, &subject);
        stack_summary_free(&summary);
    }
    free(stretches.at);
    buf_free(&out);
}

static inline void read_stack_report(Str text) {
    Evidence evidence = {0};
    const RuleSet *packs = harness_packs();
    Classifier classifier = {.store = &evidence.profiles.store,
                             .guide = ruleset_guide(packs, (StrList){0})};
    if (text.n % 2)
        classifier.guide.classes = (StackClasses){0};
    stack_reports_read_text(&evidence, "fuzz", text);
    write_stacks(&classifier, &evidence.profiles);
    classifier_free(&classifier);
    evidence_free(&evidence);
}
