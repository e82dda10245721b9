/* What the fuzz targets share. */
#pragma once

#include "driver/analysis.h"
#include "report/formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An analysis whose report is written in one format, or which serves alerts if that is NULL. */
typedef struct {
    const RuleSet *rules;
    const OutputFormat *format;
} Job;

/* All the packs at once. */
const RuleSet *harness_packs(void);
/* Reads `input` as a stream, in reads of `piece` bytes, and appends the report to `out`. */
void harness_stream(Job job, Str input, size_t piece, Buf *out);
/* Reads `input` as a file that holds an export, and appends the report to `out`. Gives the finished
 * analysis to `inspect`, unless that is NULL. */
void harness_export(Job job, Str input, void (*inspect)(Analysis *), Buf *out);

static inline Job job_with_json(const RuleSet *rules) {
    return (Job){.rules = rules, .format = output_format_named("json", SUBJECT_REPORT)};
}
