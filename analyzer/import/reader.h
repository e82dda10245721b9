/* Turns one input's bytes into drafts: it splits them into lines, has each parsed by itself, and
 * hands them to the stitcher in order. */
#pragma once

#include "analyzer/import/block.h"
#include "analyzer/import/context.h"

typedef struct Reader Reader;

Reader *reader_new(ImportContext *context, Input *input, DraftSink sink);
void reader_free(Reader *reader);

/* JSON_PADDING bytes after `bytes` must be readable. Stops once the input has an error. */
void reader_feed(Reader *reader, Str bytes);
/* In place of that, for a block that was parsed ahead: takes its next lines, and says whether it
 * has more. Feed it the block's `rest` after the last. */
bool reader_feed_block(Reader *reader, Block *block, size_t most_lines);
/* Gives a preview of the records that are held back in case more of them is to come. */
void reader_preview(Reader *reader);
void reader_finish(Reader *reader);
/* The number of the last whole line. */
uint64_t reader_line(const Reader *reader);
