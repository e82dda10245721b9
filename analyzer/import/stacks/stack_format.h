/* One format of a file of stacks. stack_reports.c has the table of them. */
#pragma once

#include "analyzer/model/evidence.h"

typedef struct {
    /* `start` is the file's first 128 kB. It must be sure enough to tell the file from a log. */
    bool (*recognise)(Str start);
    /* Adds a set of samples to the profiles for each report in the text, or refuses the input. The
     * text is the whole file, padded for the JSON parser, and does not outlive the call. */
    void (*read)(Profiles *profiles, Input *input, Str text);
    /* In place of `read`, for a file that is known and not read: what it is, and what to give. */
    const char *refusal;
} StackFormat;

extern const StackFormat sysdiagnose_format;
extern const StackFormat stackshot_format;
extern const StackFormat crash_json_format;
extern const StackFormat crash_text_format;
extern const StackFormat metrickit_format;
extern const StackFormat call_graph_format;
extern const StackFormat pasted_stack_format;
