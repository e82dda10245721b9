#include "analyzer/import/block.h"

#include "analyzer/import/damage.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/importers.h"

void line_parser_free(LineParser *parser) {
    json_picker_free(parser->picker);
    fields_free(&parser->fields);
    fields_free(&parser->message_scratch);
}

static Str without_unseen(Arena *texts, Str bytes) {
    if (!may_have_unseen(bytes))
        return bytes;
    Buf plain = {0};
    strip_unseen(&plain, bytes);
    char *copy = arena_alloc(texts, plain.n + JSON_PADDING);
    Str kept = {memcpy(copy, buf_cstr(&plain), plain.n), plain.n};
    buf_free(&plain);
    return kept;
}

/* Spares the main thread this work, for the signposts whose fields a rule will ask for. */
static void parse_read_fields(LineParser *parser, Draft *draft) {
    enum { LONGEST = 512 }; /* so that a block's fields cannot take much memory */
    Str message = draft->record.message;
    draft->has_read_fields = draft->record.kind == RECORD_SIGNPOST && message.n &&
                             message.n <= LONGEST &&
                             map_find(parser->settings->names_with_read_fields, draft->name);
    if (draft->has_read_fields)
        draft->message_fields =
            message_fields_new(parser->texts, &parser->message_scratch, message);
}

static void parse_plain(LineParser *parser, Str whole, ParsedLine *line) {
    while (str_ends(whole, "\r"))
        whole.n--;

    if (str_starts(whole, "^C{")) /* a terminal's echo, before the trailer */
        whole = str_skip(whole, strlen("^C"));
    line->whole = whole;
    line->text = whole;
    line->ci_stamp.kind = STAMP_NONE;
    line->kind = importers_parse_line(parser, whole, &line->draft);
    CiPrefix prefix;
    if (line->kind == LINE_OTHER && !str_starts(whole, "{") && ci_prefix_of(whole, &prefix)) {
        line->text = prefix.rest;
        if (prefix.certain)
            line->ci_stamp = prefix.stamp;
        line->kind = importers_parse_line(parser, line->text, &line->draft);
    }
    line->problem = parser->problem;
    if (parser->settings->names_with_read_fields && line->kind == LINE_RECORD)
        parse_read_fields(parser, &line->draft);
    const Record *record = &line->draft.record;
    line->is_one_record = line->kind == LINE_RECORD && record->format->has_long_messages &&
                          stamp_has_date(record->stamp) && damage_is_ruled_out(line->text);
}

/* A line that has no-break spaces in its prefix, or no other spaces, was pasted, and all of them
 * were spaces. */
void line_parse(LineParser *parser, Str bytes, ParsedLine *line) {
    Str whole = without_unseen(parser->texts, bytes);
    const char *first = str_find(whole, STR(NO_BREAK_SPACE));
    if (first) {
        Str mended = with_mended_spaces(parser->texts, whole);
        parse_plain(parser, mended, line);
        const Record *record = &line->draft.record;
        if (line->kind == LINE_RECORD && record->format->has_long_messages &&
            (!record->message.n || mended.p + (first - whole.p) < record->message.p))
            return;
        if (line->kind != LINE_DEFERRED && !str_chr(whole, ' ') && !str_chr(whole, '"'))
            return;
        if (line->kind == LINE_DEFERRED) {
            line->whole = whole;
            return;
        }
    }
    parse_plain(parser, whole, line);
}

void block_parse(Block *block, Str bytes, size_t most_lines) {
    LineParser *parser = &block->parser;
    arena_clear(&block->texts);
    parser->origin.text.n = 0;
    block->lines.n = 0;
    block->taken = 0;
    const char *end = str_chr(bytes, '\n');
    block->head = end ? str_between(bytes.p, end + 1) : str_head(bytes, 0);
    bytes = str_skip(bytes, block->head.n);
    bool needs_cleaning = may_have_unseen(bytes) || str_chr(bytes, *NO_BREAK_SPACE);
    while (block->lines.n < most_lines && (end = str_chr(bytes, '\n'))) {
        Str whole = str_between(bytes.p, end);
        bytes = str_skip(bytes, whole.n + 1);
        block->lines.at =
            vec_room(block->lines.at, block->lines.n + 1, &block->lines.cap, sizeof(ParsedLine));
        ParsedLine *line = &block->lines.at[block->lines.n++];
        if (needs_cleaning)
            line_parse(parser, whole, line);
        else
            parse_plain(parser, whole, line);
    }
    block->rest = bytes;
}

void block_free(void *state) {
    Block *block = state;
    line_parser_free(&block->parser);
    free(block->lines.at);
    arena_free(&block->texts);
    free(block);
}

void *block_new(const ImportSettings *settings, const Zone *zone) {
    Block *block = NEW(Block);
    block->parser = (LineParser){.settings = settings, .stamps.zone = zone, .texts = &block->texts};
    return block;
}

static void ahead_parse(void *state, Str bytes) {
    enum { MOST_LINES = 2048 }; /* so that very short lines cannot take much memory */
    block_parse(state, bytes, MOST_LINES);
}

const BlockParser line_block_parser = {
    .create = block_new, .parse = ahead_parse, .destroy = block_free};
