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
    Stamp date;
    int64_t period_ns;         /* 0 until it is given */
    uint64_t bytes_per_sample; /* in a report of disk writes */
    bool is_hang;
    int64_t duration_ns, sampled_ns, unsampled_ns, timeout_ns; /* each 0 until it is given */
    Str app_version;
} ReportHead;

/* Whether it is the line of JSON that starts an .ips file. */
bool is_ips_head(Str line);
/* Takes in a line from before the first thread; false if it says nothing. */
bool report_head_read(ReportHead *head, Str line, StackStore *store);
/* "10ms sampling interval" or "1 millisecond" */
void report_head_read_period(ReportHead *head, Str text);
/* After "Version:". `process` is the one whose section the line is in, or NULL. */
void report_head_read_version(ReportHead *head, Str text, const Process *process, Arena *arena);
/* After "Path:". */
void report_executable_read(StackStore *store, Str path);
/* A line under "Binary Images:". `load_addresses` goes by the image's name. */
void report_image_read(StackStore *store, Map *load_addresses, Str line);

/* Takes in a line that tells of a full pool; false for any other. `process` is the one whose
 * section the line is in, or NULL. */
bool report_head_read_pool(ReportHead *head, Str line, Process *process, Arena *arena);
/* Sets the date and the incident, and `is_subject` and `has_full_pool` of the processes that the
 * head means. */
void report_head_mark(const ReportHead *head, SampleSet *samples);
