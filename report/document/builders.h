/* Each fills a document that is zeroed but for its room. The document borrows from the subject. */
#pragma once

#include "analyzer/explain/summary.h"
#include "report/compare/compare.h"
#include "report/document/document.h"
#include "report/report.h"

void document_build_report(Document *document, const Report *report);
void document_build_stacks(Document *document, const StackSummary *summary);
void document_build_comparison(Document *document, const Comparison *comparison);

/* These two are in the JSON report too. */
/* The share of the capture during which an action ran; NAN if it has no length. */
double report_sampled_share(const Report *report);
/* Writes the step of the worst finding that has one, and gives its interval's name; a NULL pointer
 * if there is no step. */
Str report_write_next_step(Buf *out, const Report *report);
