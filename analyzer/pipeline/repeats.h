/* Finds the signposts that both a log and an export have. Zeroed is ready. */
#pragma once

#include "analyzer/model/input.h"

typedef struct {
    Inputs exports; /* those that have signposts, and a clock */
} Repeats;

/* Before any of the export's records. */
void repeats_note_export(Repeats *repeats, Input *input);
/* Where a log and an export both have signposts of one name, the export's are used. */
bool repeats_is_in_export(const Repeats *repeats, const Draft *draft);

void repeats_free(Repeats *repeats);
