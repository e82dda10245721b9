#include "rules/load/loader.h"

static bool is_usable(const Loader *loader, const Node *node) {
    return node && !loader->yaml.failed;
}

static void add_choices(Buf *message, Str word, const char *const *words) {
    Nearest nearest = {.word = word};
    nearest_offer_all(&nearest, words);
    buf_suggest(message, &nearest);
    for (size_t i = 0; !nearest.best.n && words[i]; i++)
        buf_printf(message, "%s%s", i ? ", " : "; expected one of: ", words[i]);
}

static bool unknown_word(Loader *loader, const Node *node, const char *what,
                         const char *const *words) {
    Buf message = {0};
    buf_printf(&message, "unknown %s \"%.*s\"", what, STR_ARG(node->text));
    if (str_chr(node->text, ':'))
        buf_adds(&message, "; put a space after the colon");
    else
        add_choices(&message, node->text, words);
    yaml_fail(&loader->yaml, node, 0, "%s", buf_cstr(&message));
    buf_free(&message);
    return false;
}

bool load_map(Loader *loader, const Node *node, const char *const *keys) {
    if (!is_usable(loader, node))
        return false;
    if (node->kind != NODE_MAP) {
        Str key = node->key ? node->key->text : STR("a rule file");
        return yaml_fail(&loader->yaml, node_is_empty(node) && node->key ? node->key : node, 0,
                         "%.*s must be a mapping: lines of `key: value`%s", STR_ARG(key),
                         node->kind == NODE_LIST ? ", with no dashes"
                         : node->key             ? ", indented under it"
                                                 : ", such as `spwatch init` prints");
    }
    if (node->items.n > MOST_ENTRIES)
        return yaml_fail(&loader->yaml, node, 0, "more entries than the limit of %d", MOST_ENTRIES);
    VEC_EACH (const Node *const, value, node->items)
        if (keys && str_index((*value)->key->text, keys) < 0)
            return unknown_word(loader, (*value)->key, "key", keys);
    return true;
}

NodeList load_entries(Loader *loader, const Node *node) {
    return load_map(loader, node, NULL) ? node->items : (NodeList){0};
}

void load_each(Loader *loader, const Node *node, void (*load)(Loader *, const Node *)) {
    if (!node || node_is_empty(node) || !load_map(loader, node, NULL))
        return;
    for (size_t i = 0; i < node->items.n && !loader->yaml.failed; i++)
        load(loader, node->items.at[i]);
}

NodeList load_items(Loader *loader, const Node *node) {
    NodeList items = {0};
    if (!is_usable(loader, node))
        return items;
    if (node->kind != NODE_LIST)
        ARENA_PUSH(loader->arena, items, node);
    else if (!node->items.n || node->items.n > MOST_ENTRIES)
        yaml_fail(&loader->yaml, node, 0, "a list needs from 1 to %d entries", MOST_ENTRIES);
    else
        items = node->items;
    return items;
}

Str load_text(Loader *loader, const Node *node) {
    if (!is_usable(loader, node))
        return STR("");
    if (node->kind != NODE_TEXT)
        yaml_fail(
            &loader->yaml, node, 0,
            node->is_flow
                ? "YAML reads this as a mapping or a list; put the whole value in single quotes"
                : "expected one value here; check the indentation");
    else if (!str_trim(node->text).n)
        yaml_fail(&loader->yaml, node->key ? node->key : node, 0,
                  "this value is empty; if it starts with #, put it in quotes");
    return loader->yaml.failed ? STR("") : node->text;
}

StrList load_names(Loader *loader, const Node *node) {
    StrList names = {0};
    NodeList items = load_items(loader, node);
    for (size_t i = 0; i < items.n; i++) {
        Str name = load_text(loader, items.at[i]);
        if (node->is_plain && str_has(name, ", "))
            yaml_fail(&loader->yaml, node, 0,
                      "write a list as [a, b]; put a name that has a comma in quotes");
        if (!str_list_has(&names, name))
            ARENA_PUSH(loader->arena, names, name);
    }
    return names;
}

int load_word(Loader *loader, const Node *node, const char *const *words, int otherwise) {
    Str word = load_text(loader, node);
    int index = str_index(word, words);
    if (word.n && index < 0)
        unknown_word(loader, node, "value", words);
    return index < 0 ? otherwise : index;
}

Regex *load_regex(Loader *loader, const Node *node) {
    Str pattern = load_text(loader, node);
    if (!pattern.n)
        return NULL;
    if (node->is_block)
        pattern = str_trim_right(pattern);
    ExprError error = {0};
    Regex *regex = regex_new(pattern, 0, &error.message, &error.at);
    arena_own(loader->arena, regex, regex_free);
    load_report(loader, node, 0, &error);
    return regex;
}

Binding load_binding(const Loader *loader, Needs *needs) {
    return (Binding){.arena = loader->arena, .lets = loader->file->lets, .needs = needs};
}

void load_report(Loader *loader, const Node *node, size_t skip, ExprError *error) {
    if (error->message.n)
        yaml_fail(&loader->yaml, node, skip + error->at, "%s", buf_cstr(&error->message));
    buf_free(&error->message);
}

static Expr *compile(Loader *loader, const Node *node, size_t skip, const Binding *binding) {
    Str text = load_text(loader, node);
    if (!text.n)
        return NULL;
    ExprError error = {0};
    Expr *expr = expr_parse(loader->arena, str_skip(text, skip), &error);
    if (expr && binding)
        expr = expr_bind(binding, expr, &error);
    load_report(loader, node, skip, &error);
    return expr;
}

Expr *load_syntax(Loader *loader, const Node *node) {
    return compile(loader, node, 0, NULL);
}

Expr *load_expr(Loader *loader, const Node *node, const Binding *binding) {
    return compile(loader, node, 0, binding);
}

NamedList load_keys(Loader *loader, const Node *node, const Binding *binding) {
    NamedList keys = {0};
    NodeList items = load_items(loader, node);
    for (size_t i = 0; i < items.n; i++) {
        Str name = load_text(loader, items.at[i]);
        if (str_chr(name, ' ') || str_chr(name, '(') || str_chr(name, ','))
            yaml_fail(&loader->yaml, items.at[i], 0,
                      "expected a field, or a list like [a, b]; name an expression in `let` first");
        ExprError error = {0};
        Expr *syntax = expr_new(loader->arena, OP_NAME, 0, NULL, 0, &error);
        syntax->name = name;
        Named key = {name, expr_bind(binding, syntax, &error)};
        load_report(loader, items.at[i], 0, &error);
        if (key.expr)
            ARENA_PUSH(loader->arena, keys, key);
    }
    return keys;
}

double load_constant(Loader *loader, const Node *node, size_t skip, const char *example) {
    Needs needs = {0};
    Binding binding = load_binding(loader, &needs);
    Expr *expr = compile(loader, node, skip, &binding);
    double number = expr ? expr_constant_number(expr) : NAN;
    if (expr && !(number >= 0 && number <= ns_to_ms(LONGEST_NS)))
        yaml_fail(&loader->yaml, node, skip, "expected %s, or a `let` that is one", example);
    return loader->yaml.failed ? NAN : number;
}

int64_t load_duration(Loader *loader, const Node *node, size_t skip, int64_t otherwise_ns) {
    double ms = load_constant(loader, node, skip, "a duration such as 250ms or 3s");
    return isnan(ms) ? otherwise_ns : ms_to_ns(ms);
}
