/* What the fuzz targets share. */
#pragma once

#include "rules/analysis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* All the packs at once. */
const RuleSet *harness_packs(void);
/* Reads `input` as a stream, in reads of `piece` bytes, and appends the JSON report to `json`. */
void harness_stream(const RuleSet *rules, Str input, size_t piece, bool alerting, Buf *json);
/* Writes a finished analysis in every format, and aborts unless the JSON can be read back. */
void harness_write_reports(Analysis *analysis, Buf *json);
/* Aborts unless the report is the same however the input is split into reads. */
void harness_check_splits(Str input);
