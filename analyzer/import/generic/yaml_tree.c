#include "analyzer/import/generic/yaml_tree.h"

#include <yaml.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/table.h"
#include "analyzer/import/generic/noise.h"

#define QUOTE_IT "put the whole value in single quotes"

typedef struct {
    Yaml *yaml;
    yaml_parser_t parser;
    yaml_event_t event;
    Map anchors;
} Builder;

/* The source from the node's first character on. */
static Str source_at(const Yaml *yaml, size_t line, size_t column) {
    Str rest = yaml->source;
    while (line--)
        str_next(&rest, '\n');
    while (column-- && rest.n && *rest.p != '\n')
        utf8_next(&rest);
    return rest;
}

/* Quotes, escapes and folding only add to a scalar's source, so its text can be followed there. */
static const char *locate(const Yaml *yaml, const Node *node, size_t at) {
    Str rest = source_at(yaml, node->line, node->column);
    if (node->kind != NODE_TEXT || !node->text.n)
        return rest.p;
    if (node->is_block)
        str_next(&rest, '\n');
    else if (!node->is_plain)
        rest = str_skip(rest, 1);
    for (size_t i = 0; i <= at && i < node->text.n; i++) {
        const char *found = is_space(node->text.p[i]) ? NULL : str_chr(rest, node->text.p[i]);
        if (found)
            rest = str_between(i < at ? found + 1 : found, str_end(rest));
    }
    return rest.p;
}

bool yaml_fail(Yaml *yaml, const Node *node, size_t at, const char *format, ...) {
    if (yaml->failed)
        return false;
    yaml->failed = true;
    Str rest = yaml->source, line;
    const char *place = locate(yaml, node, at);
    size_t number = 0, column = 1;
    do {
        line = str_next(&rest, '\n');
        number++;
    } while (rest.n && rest.p <= place);
    size_t offset = MIN_OF((size_t)(place - line.p), line.n);
    for (Str before = str_head(line, offset); before.n; column++)
        utf8_next(&before);

    Buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    if (str_has(str_head(line, offset + 2), "\u00a0"))
        buf_adds(&message, " (this line has a no-break space; retype it)");
    buf_printf(yaml->error, "%s:%zu:%zu: ", yaml->name, number, column);
    escape_terminal(yaml->error, buf_str(&message));
    write_caret(yaml->error, str_trim_right(line), offset);
    buf_free(&message);
    return false;
}

const Node *node_get(const Node *map, const char *key) {
    if (!map || map->kind != NODE_MAP)
        return NULL;
    VEC_EACH (const Node *const, value, map->items)
        if (str_is((*value)->key->text, key))
            return *value;
    return NULL;
}

static const char *cure_for(const Builder *builder, const Node *place) {
    Str rest = source_at(builder->yaml, place->line, 0), line = str_next(&rest, '\n'), key;
    if (str_chr(str_head(line, place->column + 1), '\t'))
        return "; indent with spaces, not tabs";
    if (str_has(line, "\u201c") || str_has(line, "\u201d"))
        return "; use straight quotes, not curly ones";
    if (!str_cut(&line, ": ", &key) || place->column <= key.n)
        return "; check the indentation, and that each key ends in \": \"";
    return "; " QUOTE_IT;
}

static bool next_event(Builder *builder) {
    const yaml_parser_t *parser = &builder->parser;
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return true;
    Node place = {
        .kind = NODE_MAP, .line = parser->problem_mark.line, .column = parser->problem_mark.column};
    if (parser->error == YAML_READER_ERROR) {
        Str before = str_head(builder->yaml->source, parser->problem_offset);
        for (Str line; str_cut(&before, "\n", &line);)
            place.line++;
        place.column = before.n;
        return yaml_fail(builder->yaml, &place, 0, "%s; save the file as plain UTF-8 text",
                         parser->problem);
    }
    if (parser->context && strstr(parser->context, "quoted scalar") &&
        strstr(parser->problem, "end of stream"))
        place = (Node){.kind = NODE_MAP,
                       .line = parser->context_mark.line,
                       .column = parser->context_mark.column};
    return yaml_fail(builder->yaml, &place, 0, "not valid YAML: %s%s", parser->problem,
                     cure_for(builder, &place));
}

static bool is_unbalanced(Str text) {
    int open = 0;
    for (size_t i = 0; i < text.n; i++) {
        if (text.p[i] == '(')
            open++;
        else if (text.p[i] == ')')
            open--;
    }
    return open > 0;
}

static Node *build(Builder *builder, int depth);

static bool add_item(Builder *builder, Node *parent, Map *keys, int depth) {
    Yaml *yaml = builder->yaml;
    Node *key = NULL;
    if (parent->kind == NODE_MAP) {
        if (!(key = build(builder, depth)) || !next_event(builder))
            return false;
        if (key->kind != NODE_TEXT)
            return yaml_fail(yaml, key, 0, "YAML reads this as a mapping or a list; " QUOTE_IT);
        MapEntry *entry = map_put(keys, key->text);
        if (entry->value)
            return yaml_fail(yaml, key, 0, "duplicate key \"%.*s\"; it is on line %zu too",
                             STR_ARG(key->text), ((Node *)entry->value)->line + 1);
        entry->value = key;
    }
    Node *item = build(builder, depth);
    if (!item)
        return false;
    if (parent->is_flow && item->is_plain && is_unbalanced(item->text))
        return yaml_fail(yaml, item, item->text.n, "YAML split this value at a comma; " QUOTE_IT);
    item->key = key;
    parent->size += item->size;
    ARENA_PUSH(yaml->arena, parent->items, item);
    return parent->size <= YAML_MOST_NODES ||
           yaml_fail(yaml, item, 0,
                     "with its aliases written out, this file passes the limit of %d values",
                     YAML_MOST_NODES);
}

static bool add_items(Builder *builder, Node *node, int depth) {
    Map keys = {0};
    bool ok = depth < YAML_DEEPEST ||
              yaml_fail(builder->yaml, node, 0, "YAML nested deeper than the limit of %d levels",
                        YAML_DEEPEST);
    while (ok) {
        ok = next_event(builder);
        if (!ok || builder->event.type == YAML_MAPPING_END_EVENT ||
            builder->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        ok = add_item(builder, node, &keys, depth + 1);
    }
    map_free(&keys, NULL);
    return ok;
}

/* Builds the node that the current event starts. */
static Node *build(Builder *builder, int depth) {
    Yaml *yaml = builder->yaml;
    const yaml_event_t *event = &builder->event;
    Node *node = ARENA_NEW(yaml->arena, Node);
    *node = (Node){.line = event->start_mark.line, .column = event->start_mark.column, .size = 1};
    const yaml_char_t *anchor = NULL, *tag = NULL;
    if (event->type == YAML_ALIAS_EVENT) {
        const Node *original =
            map_get(&builder->anchors, str_of((const char *)event->data.alias.anchor));
        if (original)
            *node = *original;
        else
            yaml_fail(yaml, node, 0,
                      "YAML reads * as an alias, and there is no such anchor; " QUOTE_IT);
    } else if (event->type == YAML_SCALAR_EVENT) {
        node->text = str_keep(
            yaml->arena, (Str){(const char *)event->data.scalar.value, event->data.scalar.length});
        node->is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        node->is_block = event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
                         event->data.scalar.style == YAML_FOLDED_SCALAR_STYLE;
        node->size += node->text.n / 256;
        anchor = event->data.scalar.anchor;
        tag = event->data.scalar.tag;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        node->is_flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        anchor = event->data.sequence_start.anchor;
        tag = event->data.sequence_start.tag;
    } else {
        node->kind = NODE_MAP;
        node->is_flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        anchor = event->data.mapping_start.anchor;
        tag = event->data.mapping_start.tag;
    }
    if (tag)
        yaml_fail(yaml, &(Node){.line = node->line, .column = node->column}, 0,
                  "YAML reads a leading ! as a tag and drops it; write NOT, or " QUOTE_IT);
    MapEntry *entry = anchor ? map_put(&builder->anchors, str_of((const char *)anchor)) : NULL;
    bool opens =
        event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT;
    if (yaml->failed || (opens && !add_items(builder, node, depth)))
        return NULL;
    if (entry)
        entry->value = node;
    return node;
}

static Node *build_document(Builder *builder) {
    Yaml *yaml = builder->yaml;
    for (int i = 0; i < 2; i++) /* the stream's start, and the document's */
        if (!next_event(builder))
            return NULL;
    if (builder->event.type == YAML_STREAM_END_EVENT) {
        yaml_fail(yaml, &(Node){0}, 0,
                  "this rule file is empty; `spwatch init` prints one to start from");
        return NULL;
    }
    Node *root = next_event(builder) ? build(builder, 0) : NULL;
    for (int i = 0; root && i < 2; i++) /* their ends */
        if (!next_event(builder))
            return NULL;
    if (root && builder->event.type != YAML_STREAM_END_EVENT)
        yaml_fail(yaml, &(Node){.line = builder->event.start_mark.line}, 0,
                  "a second YAML document; give each its own file and its own -r");
    return yaml->failed ? NULL : root;
}

Node *yaml_tree_parse(Yaml *yaml) {
    const char *reason = wrong_encoding_of(yaml->source);
    if (reason) {
        buf_printf(yaml->error, "%s: %s", yaml->name, reason);
        yaml->failed = true;
        return NULL;
    }
    Builder builder = {.yaml = yaml};
    yaml_parser_initialize(&builder.parser);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)yaml->source.p,
                                 yaml->source.n);
    Node *root = build_document(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    map_free(&builder.anchors, NULL);
    return root;
}
