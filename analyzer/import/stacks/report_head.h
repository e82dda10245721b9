/* What the head of a report says about its processes, which come later. */
#pragma once

#include "analyzer/model/samples.h"

/* Zeroed says nothing. The texts must outlive it. */
typedef struct {
    Str name; /* of the process that the report is about */
    bool has_pid;
    uint64_t pid;
    bool has_full_pool;
    Str full_pools; /* a list such as "App [7], Post [9]" */
} ReportHead;

/* Takes in a line that tells of a full pool; false for any other. `process` is the one whose
 * section the line is in, or NULL. */
bool report_head_read_pool(ReportHead *head, Str line, Process *process, Arena *arena);
/* Sets `is_subject` and `has_full_pool` of the processes that the head means. */
void report_head_mark(const ReportHead *head, SampleSet *samples);
