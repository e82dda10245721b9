/* What `spwatch init` writes from captures. */
#pragma once

#include "report/formats/starter_nesting.h"

/* A rule file for the names and outcomes that were found. */
void starter_write_rules(Buf *out, const Results *results, Nesting *nesting);
/* A YAML comment with the largest value of each rule's labels. */
void starter_write_largest(Buf *out, const Results *results);
