/* What `spwatch stacks` prints. */
#pragma once

#include "analyzer/explain/summary.h"

typedef void StacksWriter(Buf *out, const StackSummary *summary);
StacksWriter stacks_write_text, stacks_write_json, stacks_write_folded, stacks_write_html;
