/* The `sample` action's command, and what to do when it falls short. */
#pragma once

#include "analyzer/model/occurrence.h"
#include "rules/engine/ruleset.h"

/* How long `sample` is reported to take to attach. */
#define SHORTEST_ATTACH_NS (300 * NS_PER_MS)
#define USUAL_ATTACH_NS (500 * NS_PER_MS)
#define LONGEST_ATTACH_NS (2 * NS_PER_S)

const char *sample_program(void);
/* It takes whole seconds. */
int64_t sample_seconds(int64_t ns);
TextList sample_command(const Action *action, int32_t pid, const char *file);

/* Whether it has said that it samples, and not yet that it is done. */
bool sample_is_under_way(Str output);
/* The likely cure for what a failed `sample` said. */
const char *sample_cure(Str output);
/* Says that the interval, or the log, ended before `sample` attached, and what would catch it. */
void sample_write_miss(Buf *out, const Occurrence *interval);
