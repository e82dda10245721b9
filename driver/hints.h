/* What a report says was lost, unpaired, private or unreadable, with the likely cure. */
#pragma once

#include "driver/results.h"
#include "driver/settings.h"

typedef struct {
    const Settings *settings;
    const Scope *scope; /* the first rule file's */
    bool has_mappings;
} HintFacts;

/* Adds to results->hints. */
void hints_add(Results *results, HintFacts facts);
/* The likeliest reason why no signpost has come, and its cure. */
void hints_write_silence(Buf *out, const Evidence *evidence, const Scope *scope);
/* Says which hangs were of processes out of scope. There must be one. */
void hints_write_hangs_left_out(Buf *out, const Evidence *evidence);
