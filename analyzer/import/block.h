/* Parses a block of lines with no knowledge of what came before it, so that any thread may do it.
 * The reader then stitches the blocks together in order. */
#pragma once

#include "analyzer/model/importer.h"

typedef struct {
    Str whole;      /* with no CR, BOM or colour; padded for the JSON parser */
    Str text;       /* the same, less a stamp such as a CI system puts first */
    Stamp ci_stamp; /* that stamp, if no app is likely to have printed it */
    LineKind kind;
    bool is_one_record; /* for certain, so the stitcher need not look in it for a second */
    const char *problem;
    Draft draft; /* of a record; else it has only the format that took the line */
} ParsedLine;

/* It borrows from the bytes that it was parsed from. */
typedef struct {
    LineParser parser;
    Str head; /* through the first newline: that line may have begun in the block before */
    VEC(ParsedLine) lines;
    size_t taken; /* how many of them the reader has had */
    Str rest;     /* an unfinished last line, and any lines past the limit */
    Arena texts;
} Block;

void *block_new(const ImportSettings *settings, const Zone *zone);
void line_parser_free(LineParser *parser);

/* JSON_PADDING bytes after `bytes` must be readable, in both. */
void line_parse(LineParser *parser, Str bytes, ParsedLine *line);
void block_parse(Block *block, Str bytes, size_t most_lines);
void block_free(void *state);

/* Its state is a Block. */
extern const BlockParser line_block_parser;
