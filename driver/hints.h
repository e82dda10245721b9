/* What a report says was lost, unpaired, private or unreadable, with the likely cure. */
#pragma once

#include "driver/results.h"
#include "driver/settings.h"

/* Adds to results->hints. `scope` is the first rule file's. */
void hints_add(Results *results, const Settings *settings, const Scope *scope, bool has_mappings);
/* The likeliest reason why no signpost has come, and its cure. */
void hints_write_silence(Buf *out, const Evidence *evidence, const Scope *scope);
/* Says which hangs were of processes out of scope. There must be one. */
void hints_write_hangs_left_out(Buf *out, const Evidence *evidence);
