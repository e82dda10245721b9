/* Finds what the inputs tell twice: a hang in two lines, or a hang or a signpost in both a log and
 * an export. Zeroed is ready. */
#pragma once

#include "analyzer/model/input.h"

typedef struct {
    Inputs exports; /* those that have signposts or hangs, and a clock */
    struct {
        int32_t pid;
        int64_t start_ns, end_ns;
    } recent_hangs[8];
    size_t hang_count;
} Repeats;

/* Before any of the export's records. */
void repeats_note_export(Repeats *repeats, Input *input);
/* Where a log and an export both have signposts or hangs of one name, the export's are used. */
bool repeats_is_in_export(const Repeats *repeats, const Draft *draft);
/* Whether an earlier line told of this hang. If not, it is remembered. */
bool repeats_is_known_hang(Repeats *repeats, const Record *hang);
void repeats_free(Repeats *repeats);
