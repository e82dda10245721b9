/* A JSON object as a tree in an arena. */
#pragma once

#include "analyzer/base/buf.h"
#include "analyzer/base/json.h"

typedef struct Json {
    JsonKind kind;
    Str key, text; /* each is followed by a NUL */
    struct Json *first, *next;
} Json;

/* Needs no padding, and reads bytes that are not UTF-8 as U+FFFD. */
JsonStatus json_parse_with(JsonParser *parser, Str text, Arena *arena, Json **object);
/* The same with a parser of its own, for a text that is not one of many. */
JsonStatus json_parse(Str text, Arena *arena, Json **object);
/* The content, with the padding that the parser needs after it. */
Str json_padded(Buf *buf);
/* Replaces the content of `out` with `text`, made valid UTF-8 and padded for the parser. */
Str json_mended(Buf *out, Str text);

/* These accept NULL for a value that is missing. */
const Json *json_get(const Json *object, const char *key);
const Json *json_first(const Json *object, const char *key);
Str json_get_text(const Json *object, const char *key);
/* NAN unless it is a number. */
double json_get_number(const Json *object, const char *key);
/* 0 unless it is a number that can be a count. */
uint64_t json_get_count(const Json *object, const char *key);
/* False if it is missing. */
bool json_get_bool(const Json *object, const char *key);

void json_tree_write(Buf *out, const Json *value);
