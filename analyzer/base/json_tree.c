#include "analyzer/base/json_tree.h"

#include <math.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"
#include "analyzer/base/quantity.h"

typedef struct {
    Arena *arena;
    Json **tail;            /* where the next value goes */
    VEC(Json *) containers; /* that are open */
} Builder;

static void add_value(void *context, JsonKind kind, Str key, Str text) {
    Builder *builder = context;
    if (kind == JSON_CLOSE) {
        builder->tail = &builder->containers.at[--builder->containers.n]->next;
        return;
    }
    Json *value = ARENA_NEW(builder->arena, Json);
    value->kind = kind;
    value->key = str_keep(builder->arena, key);
    value->text = str_keep(builder->arena, text);
    *builder->tail = value;
    builder->tail = &value->next;
    if (kind == JSON_ARRAY || kind == JSON_OBJECT) {
        VEC_PUSH(builder->containers, value);
        builder->tail = &value->first;
    }
}

Str json_padded(Buf *buf) {
    memset(buf_reserve(buf, JSON_PADDING), 0, JSON_PADDING);
    return buf_str(buf);
}

Str json_mended(Buf *out, Str text) {
    out->n = 0;
    escape_utf8(out, text);
    return json_padded(out);
}

JsonStatus json_parse_with(JsonParser *parser, Str text, Arena *arena, Json **object) {
    Buf copy = {0};
    Builder builder = {.arena = arena, .tail = object};
    buf_reserve(&copy, text.n + JSON_PADDING);
    buf_add(&copy, text);
    JsonStatus status = json_walk(parser, json_padded(&copy), JSON_WALK_ALL, add_value, &builder);
    if (status == JSON_NOT_UTF8)
        status = json_walk(parser, json_mended(&copy, text), JSON_WALK_ALL, add_value, &builder);
    free(builder.containers.at);
    buf_free(&copy);
    return status;
}

JsonStatus json_parse(Str text, Arena *arena, Json **object) {
    JsonParser *parser = json_parser_new();
    JsonStatus status = json_parse_with(parser, text, arena, object);
    json_parser_free(parser);
    return status;
}

const Json *json_get(const Json *object, const char *key) {
    const Json *member = object ? object->first : NULL;
    while (member && !str_is(member->key, key))
        member = member->next;
    return member;
}

const Json *json_first(const Json *object, const char *key) {
    const Json *container = json_get(object, key);
    return container ? container->first : NULL;
}

Str json_get_text(const Json *object, const char *key) {
    const Json *value = json_get(object, key);
    return value && value->kind != JSON_NULL ? value->text : STR("");
}

bool json_get_bool(const Json *object, const char *key) {
    return str_is(json_get_text(object, key), "true");
}

double json_get_number(const Json *object, const char *key) {
    const Json *value = json_get(object, key);
    return value && value->kind == JSON_NUMBER ? number_in(value->text) : NAN;
}

void json_tree_write(Buf *out, const Json *value) {
    bool is_object = value->kind == JSON_OBJECT;
    if (!is_object && value->kind != JSON_ARRAY) {
        if (value->kind == JSON_STRING)
            escape_json(out, value->text);
        else
            buf_add(out, value->text);
        return;
    }
    buf_addc(out, is_object ? '{' : '[');
    for (const Json *child = value->first; child; child = child->next) {
        if (is_object) {
            escape_json(out, child->key);
            buf_addc(out, ':');
        }
        json_tree_write(out, child);
        if (child->next)
            buf_addc(out, ',');
    }
    buf_addc(out, is_object ? '}' : ']');
}

uint64_t json_get_count(const Json *object, const char *key) {
    double number = json_get_number(object, key);
    return number >= 0 && number < 1e18 ? (uint64_t)number : 0;
}
