/* What `spwatch init` writes from captures. */
#pragma once

#include "driver/results.h"

/* A rule file for the names and outcomes that were found. */
void starter_write_rules(Buf *out, const Results *results);
/* A YAML comment with the largest value of each rule's labels. */
void starter_write_largest(Buf *out, const Results *results);
