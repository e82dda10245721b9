/* A YAML file as a tree that remembers where everything stood. Scalars stay text. */
#pragma once

#include "analyzer/base/buf.h"

enum { YAML_DEEPEST = 32, YAML_MOST_NODES = 200000 };

typedef enum { NODE_TEXT, NODE_LIST, NODE_MAP } NodeKind;

typedef VEC(const struct Node *) NodeList;

typedef struct Node {
    NodeKind kind;
    Str text;
    size_t line, column;    /* from 0; the column counts characters */
    bool is_plain;          /* a scalar with no quotes */
    bool is_block;          /* a scalar after | or > */
    bool is_flow;           /* in braces or brackets */
    size_t size;            /* nodes, with aliases written out */
    const struct Node *key; /* if it is a mapping's value */
    NodeList items;
} Node;

typedef struct {
    const char *name;
    Str source;
    Arena *arena;
    Buf *error;
    bool failed;
} Yaml;

/* NULL on failure. */
Node *yaml_tree_parse(Yaml *yaml);

/* Reports the first error only, with its place, its line and a caret at byte `at` of the node's
 * text. Always false. */
bool yaml_fail(Yaml *yaml, const Node *node, size_t at, const char *format, ...) PRINTF_LIKE(4);

/* NULL if `map` is NULL or has no such key. */
const Node *node_get(const Node *map, const char *key);
static inline bool node_is_empty(const Node *node) {
    return node->kind == NODE_TEXT && node->is_plain && !node->text.n;
}
