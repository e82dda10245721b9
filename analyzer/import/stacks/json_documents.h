/* The JSON objects and arrays that follow each other in a file of stacks.
 *
 *     JsonDocuments documents = json_documents_of(input, text);
 *     for (const Json *root; (root = json_documents_next(&documents));)
 *     json_documents_free(&documents);
 */
#pragma once

#include "analyzer/base/json_tree.h"
#include "analyzer/model/input.h"

typedef struct {
    uint64_t line; /* where the last one starts */

    Input *input;
    Buf plain;
    Str rest;
    uint64_t rest_line;
    JsonParser *parser;
    Arena arena; /* holds them all */
} JsonDocuments;

JsonDocuments json_documents_of(Input *input, Str text);
/* NULL at the end, and once the input is refused. It may be too deep to recurse over. */
const Json *json_documents_next(JsonDocuments *documents);
void json_documents_free(JsonDocuments *documents);

/* A whole number, also in quotes, as a server may have stored it. `absent` if it is neither. */
uint64_t json_get_whole(const Json *object, const char *key, uint64_t absent);

/* Whether the first line is the head of an .ips file with this `bug_type`. */
bool is_ips_of_type(Str start, const char *bug_type);
