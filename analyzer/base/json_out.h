/* Writes JSON. Every function takes the member's key, or NULL inside an array or at the top.
 *
 *     JsonOut json = {.out = &buf, .indented_depth = 1};
 *     json_open(&json, NULL, '{');
 *     json_count(&json, "version", 1);
 *     json_close(&json, '}');
 */
#pragma once

#include "analyzer/base/stamp.h"
#include "analyzer/base/tagged.h"

typedef struct {
    Buf *out;
    Redactor *redactor; /* resolves the tags of every key and text; NULL without --redact */
    int indented_depth; /* containers nested deeper than this stay on one line */
    int depth;
    bool has_member, has_key;
} JsonOut;

/* A key that is not a C string; give the value that follows a NULL key. */
void json_key(JsonOut *json, Str key);
void json_open(JsonOut *json, const char *key, char bracket);
/* Closing the outermost container ends the line. */
void json_close(JsonOut *json, char bracket);

void json_raw(JsonOut *json, const char *key, const char *literal);
void json_text(JsonOut *json, const char *key, Str text);
/* A NULL pointer is null. */
void json_text_or_null(JsonOut *json, const char *key, Str text);
/* The same for a text that is all of one kind. */
void json_tagged(JsonOut *json, const char *key, TextKind kind, Str text);
void json_string(JsonOut *json, const char *key, const char *text);
/* NAN is null. */
void json_number(JsonOut *json, const char *key, double value);
/* STAMP_NONE is null. */
void json_stamp(JsonOut *json, const char *key, Stamp stamp);
void json_count(JsonOut *json, const char *key, uint64_t count);
/* As a string, since no double holds 64 bits. */
void json_big(JsonOut *json, const char *key, uint64_t value);
void json_bool(JsonOut *json, const char *key, bool value);
void json_strings(JsonOut *json, const char *key, const TextList *list);
