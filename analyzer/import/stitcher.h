/* Follows one input's parsed lines in order, and settles what no line can say by itself: whether
 * one with no prefix is more of a message, a plain log's record, a title, or damage. */
#pragma once

#include "analyzer/import/block.h"
#include "analyzer/import/context.h"

typedef struct Stitcher Stitcher;

Stitcher *stitcher_new(ImportContext *context, Input *input, DraftSink sink);
void stitcher_free(Stitcher *stitcher);

/* It may borrow from the line until stitcher_leave_block. */
void stitcher_take(Stitcher *stitcher, ParsedLine *line, uint64_t number);
void stitcher_leave_block(Stitcher *stitcher);
/* For a line that no block had whole. It is padded for the JSON parser. */
void stitcher_take_text(Stitcher *stitcher, Str bytes, uint64_t number);
/* The same for a last line that has no line end. */
void stitcher_take_unended(Stitcher *stitcher, Str bytes, uint64_t number);
/* Takes a closing brace in the first column; false if no JSON object is open. */
bool stitcher_close_object(Stitcher *stitcher);

void stitcher_preview(Stitcher *stitcher);
void stitcher_finish(Stitcher *stitcher);
/* Whether the last line was part of a text record, in which a cut would not show. */
bool stitcher_ended_in_text(const Stitcher *stitcher);
