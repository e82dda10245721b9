/* The C face of simdjson. Texts that it hands out last until the next call. */
#pragma once

#include "analyzer/base/str_type.h"
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This many bytes after a text must be readable. */
enum { JSON_PADDING = 64, JSON_DEEPEST = 64 };

typedef enum { JSON_OK, JSON_BAD, JSON_NOT_UTF8, JSON_TOO_DEEP } JsonStatus;
typedef enum {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
    JSON_CLOSE
} JsonKind;

typedef enum {
    JSON_WALK_ALL,
    JSON_WALK_UNDECODED, /* a string's text is what stands between its quotes in the object */
    JSON_WALK_SHALLOW,   /* containers inside the object are skipped unchecked */
} JsonWalk;

/* Room for parsing, which is worth keeping. Each may be on its own thread. */
typedef struct JsonParser JsonParser;
JsonParser *json_parser_new(void);
/* In place of JSON_DEEPEST, which is small enough for code that recurses over a tree. */
void json_parser_allow_depth(JsonParser *parser, size_t deepest);
void json_parser_free(JsonParser *parser);

/* Visits every value of one object in order; JSON_CLOSE ends a container. A number keeps its text.
 */
typedef void JsonVisit(void *context, JsonKind kind, Str key, Str text);
JsonStatus json_walk(JsonParser *parser, Str object, JsonWalk walk, JsonVisit *visit,
                     void *context);

bool json_is_utf8(Str text);

#ifdef __cplusplus
}
#endif
