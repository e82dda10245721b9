#include "analyzer/import/reader.h"

#include "analyzer/import/generic/noise.h"
#include "analyzer/import/stitcher.h"

/* So few that they are still in the cache when they are stitched. */
enum { LINES_AT_ONCE = 256 };

struct Reader {
    Input *input;
    Stitcher *stitcher;
    Block *block;
    Buf partial; /* a line whose newline has not come yet */
    uint64_t line;
};

Reader *reader_new(ImportContext *context, Input *input, DraftSink sink) {
    Reader *reader = NEW(Reader);
    reader->input = input;
    reader->block = block_new(context->settings, input->zone);
    reader->stitcher = stitcher_new(context, input, sink);
    return reader;
}

void reader_free(Reader *reader) {
    stitcher_free(reader->stitcher);
    block_free(reader->block);
    buf_free(&reader->partial);
    free(reader);
}

static void add_partial(Reader *reader, Str bytes) {
    buf_add(&reader->partial, bytes);
    if (reader->partial.n <= LONGEST_LINE)
        return;
    const char *refusal = reader->line ? NULL : wrong_kind_of(buf_str(&reader->partial), true);
    if (refusal)
        input_refuse(reader->input, 0, "%s", refusal);
    input_refuse(
        reader->input, reader->line + 1,
        "a line longer than the limit of %d MiB; is this a log with one record on each line?",
        LONGEST_LINE >> 20);
}

static void take_partial(Reader *reader) {
    if (!reader->input->is_refused)
        stitcher_take_text(reader->stitcher, json_padded(&reader->partial), ++reader->line);
    reader->partial.n = 0;
}

bool reader_feed_block(Reader *reader, Block *block, size_t most_lines) {
    if (!block->head.n)
        return false;
    if (!block->taken) {
        add_partial(reader, str_head(block->head, block->head.n - 1));
        take_partial(reader);
    }
    size_t end = MIN_OF(block->taken + most_lines, block->lines.n);
    for (; block->taken < end && !reader->input->is_refused; block->taken++)
        stitcher_take(reader->stitcher, &block->lines.at[block->taken], ++reader->line);
    if (end < block->lines.n && !reader->input->is_refused)
        return true;
    stitcher_leave_block(reader->stitcher);
    return false;
}

void reader_feed(Reader *reader, Str bytes) {
    while (!reader->input->is_refused && str_chr(bytes, '\n')) {
        block_parse(reader->block, bytes, LINES_AT_ONCE);
        reader_feed_block(reader, reader->block, LINES_AT_ONCE);
        bytes = reader->block->rest;
    }
    if (!reader->input->is_refused)
        add_partial(reader, bytes);
}

void reader_preview(Reader *reader) {
    /* The json style prints a record's closing brace at once, and the newline with the next. */
    if (str_starts(buf_str(&reader->partial), "}") && stitcher_close_object(reader->stitcher))
        buf_pop_front(&reader->partial, 1);
    stitcher_preview(reader->stitcher);
}

static void refuse_carriage_returns(Reader *reader) {
    Str line = buf_str(&reader->partial);
    if (!reader->line && str_chr(str_trim(line), '\r') && !wrong_kind_of(line, true))
        input_refuse(reader->input, 1, ONLY_CARRIAGE_RETURNS);
}

void reader_finish(Reader *reader) {
    Input *input = reader->input;
    uint64_t malformed = input_count_problems(input, PROBLEM_MALFORMED);
    if (reader->partial.n)
        refuse_carriage_returns(reader);
    Str last = json_padded(&reader->partial);
    bool lacks_newline = last.n && !str_ends(last, "\r") && !input->is_refused;
    if (lacks_newline)
        stitcher_take_unended(reader->stitcher, last, ++reader->line);
    else if (last.n)
        take_partial(reader);
    stitcher_finish(reader->stitcher);
    if (lacks_newline && input_count_problems(input, PROBLEM_MALFORMED) == malformed &&
        stitcher_ended_in_text(reader->stitcher))
        input_note(input, PROBLEM_NO_LAST_NEWLINE, reader->line, NULL);
}

uint64_t reader_line(const Reader *reader) {
    return reader->line;
}
