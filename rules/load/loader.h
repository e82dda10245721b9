/* Reads the values of a rule file's YAML. These functions accept a NULL node, for a key that was
 * left out, and do nothing after the first error; so a caller reads on and checks `yaml.failed`. */
#pragma once

#include "analyzer/import/generic/yaml_tree.h"
#include "rules/engine/ruleset.h"

enum { MOST_ENTRIES = 2000 };

typedef struct {
    RuleSet *set;
    RuleFile *file;
    Arena *arena;
    Yaml yaml;
    bool trusted;
} Loader;

/* Whether the node is a mapping whose keys are all in `keys`, which ends with NULL or is NULL. */
bool load_map(Loader *loader, const Node *node, const char *const *keys);
/* The values of a mapping with any keys. */
NodeList load_entries(Loader *loader, const Node *node);
/* Calls `load` for each value of a mapping. */
void load_each(Loader *loader, const Node *node, void (*load)(Loader *, const Node *));
/* The items of a list, or else the node alone. */
NodeList load_items(Loader *loader, const Node *node);

Str load_text(Loader *loader, const Node *node);
StrList load_names(Loader *loader, const Node *node);
/* Its position in `words`, or `otherwise`. */
int load_word(Loader *loader, const Node *node, const char *const *words, int otherwise);
Regex *load_regex(Loader *loader, const Node *node);

/* A binding that sees the file's `let`s so far. */
Binding load_binding(const Loader *loader, Needs *needs);
Expr *load_syntax(Loader *loader, const Node *node);
Expr *load_expr(Loader *loader, const Node *node, const Binding *binding);
/* Reports and frees an error about the node's text, from byte `skip` on. */
void load_report(Loader *loader, const Node *node, size_t skip, ExprError *error);
/* A list of fields, for `by` and `key`. */
NamedList load_keys(Loader *loader, const Node *node, const Binding *binding);
/* A constant expression, from byte `skip` of the text on. NAN on failure. */
double load_constant(Loader *loader, const Node *node, size_t skip, const char *example);
int64_t load_duration(Loader *loader, const Node *node, size_t skip, int64_t otherwise_ns);
