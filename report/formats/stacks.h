/* What `spwatch stacks` prints. */
#pragma once

#include "analyzer/explain/overview.h"
#include "analyzer/explain/top_functions.h"

typedef struct {
    Classifier *classifier;
    const Profile *profile;
    const StackOverview *overview;
    TopFunctions functions;
} StackSummary;

typedef void StacksWriter(Buf *out, const StackSummary *summary);
StacksWriter stacks_write_text, stacks_write_json, stacks_write_folded, stacks_write_html;
