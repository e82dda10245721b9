#include "analyzer/model/field_list.h"

#include <math.h>

#include "analyzer/base/quantity.h"

enum { MOST_FIELDS = 4096, LONGEST_KEY = 1024 };

static inline void add_field(FieldList *fields, Str key, Str text, bool is_nested) {
    if (fields->list.n < MOST_FIELDS)
        VEC_PUSH(fields->list,
                 (Field){.key = key, .text = text, .number = NAN, .is_nested = is_nested});
}

void fields_add(FieldList *fields, Str key, Str text) {
    add_field(fields, key, text, false);
}

void fields_add_all(FieldList *fields, const FieldList *others) {
    for (size_t i = 0; others && i < others->list.n; i++) {
        const Field *field = &others->list.at[i];
        add_field(fields, field->key, field->text, field->is_nested);
    }
}

JsonStatus fields_parse_json(FieldList *fields, Str text, Json **object) {
    if (!fields->json_parser)
        fields->json_parser = json_parser_new();
    return json_parse_with(fields->json_parser, text, &fields->storage, object);
}

static void add_members(FieldList *fields, const Json *object, Str prefix, bool is_prefix_nested) {
    Buf scratch = {0};
    for (const Json *member = object->first; member && fields->list.n < MOST_FIELDS;
         member = member->next) {
        Str key = member->key;
        bool is_nested = is_prefix_nested && !str_chr(key, '.');
        if (prefix.n) {
            scratch.n = 0;
            buf_printf(&scratch, "%.*s.%.*s", STR_ARG(prefix), STR_ARG(key));
            key = str_keep(&fields->storage, buf_str(&scratch));
        }
        if (member->kind == JSON_OBJECT) {
            if (key.n < LONGEST_KEY)
                add_members(fields, member, key, is_nested);
        } else if (member->kind == JSON_ARRAY) {
            scratch.n = 0;
            json_tree_write(&scratch, member);
            add_field(fields, key, str_keep(&fields->storage, buf_str(&scratch)), is_nested);
        } else {
            add_field(fields, key, member->kind == JSON_NULL ? (Str){0} : member->text, is_nested);
        }
    }
    buf_free(&scratch);
}

void fields_add_json(FieldList *fields, const Json *object) {
    add_members(fields, object, (Str){0}, true);
}

Str fields_get(const FieldList *fields, Str key) {
    VEC_EACH (const Field, field, fields->list)
        if (field->text.p && str_eq(field->key, key))
            return field->text;
    return (Str){0};
}

Str fields_first(const FieldList *fields, const StrList *keys) {
    Str text = {0};
    for (size_t i = 0; i < keys->n && !text.p; i++)
        text = fields_get(fields, keys->at[i]);
    return text;
}

const FieldList *fields_copy(Arena *arena, const FieldList *fields) {
    FieldList *copy = ARENA_NEW(arena, FieldList);
    copy->list.n = fields->list.n;
    copy->list.at = arena_alloc(arena, fields->list.n * sizeof(Field));
    for (size_t i = 0; i < fields->list.n; i++) {
        Field field = fields->list.at[i];
        field.key = str_keep(arena, field.key);
        if (field.text.p)
            field.text = str_keep(arena, field.text);
        copy->list.at[i] = field;
    }
    return copy;
}

void fields_clear(FieldList *fields) {
    fields->list.n = 0;
    arena_clear(&fields->storage);
}

void fields_free(FieldList *fields) {
    free(fields->list.at);
    arena_free(&fields->storage);
    json_parser_free(fields->json_parser);
}

/* Finds the next "key=" that starts a word at or after `from`. */
static inline bool find_key(Str text, size_t from, Str *key) {
    for (const char *equals; (equals = str_chr(str_skip(text, from), '='));) {
        const char *start = equals;
        const char *limit = text.p + from;
        while (start > limit && (is_word(start[-1]) || start[-1] == '.' || start[-1] == '-'))
            start--;
        from = (size_t)(equals + 1 - text.p);
        bool starts_word = start == text.p || is_space(start[-1]);
        /* "a== b" is a comparison and "YQ==" is padding, but in "a==b" the value may be "=b". */
        bool is_comparison =
            from < text.n && equals[1] == '=' && (from + 1 == text.n || is_space(equals[2]));
        if (start < equals && starts_word && is_word(*start) && !is_digit(*start) &&
            !is_comparison) {
            *key = str_between(start, equals);
            return true;
        }
    }
    return false;
}

/* Reads a quoted value at the start of `text`; returns its length with the quotes, or 0. */
static size_t read_quoted(FieldList *fields, Str text, Str *value) {
    if (!text.n || (*text.p != '"' && *text.p != '\''))
        return 0;
    size_t end = 1;
    while (end < text.n && text.p[end] != *text.p)
        end += text.p[end] == '\\' ? 2 : 1;
    if (end >= text.n)
        return 0;
    *value = (Str){text.p + 1, end - 1};
    if (str_chr(*value, '\\')) {
        char *plain = arena_alloc(&fields->storage, end);
        *value = (Str){plain, 0};
        for (size_t i = 1; i < end; i++) {
            if (text.p[i] == '\\' && (text.p[i + 1] == *text.p || text.p[i + 1] == '\\'))
                i++;
            plain[value->n++] = text.p[i];
        }
    }
    return end + 1;
}

static void add_pairs(FieldList *fields, Str text) {
    Str key, next = {0}, value;
    bool has_lines = str_chr(text, '\n');
    for (bool more = find_key(text, 0, &key); more && fields->list.n < MOST_FIELDS; key = next) {
        size_t from = (size_t)(key.p - text.p) + key.n + 1;
        size_t quoted = read_quoted(fields, str_skip(text, from), &value);
        more = find_key(text, from + quoted, &next);
        if (!quoted) {
            Str rest = str_between(text.p + from, more ? next.p : str_end(text));
            value = str_trim(has_lines ? str_next(&rest, '\n') : rest);
            if (str_ends(value, ",") || str_ends(value, ";"))
                value.n--;
        }
        fields_add(fields, key, value);
    }
}

/* The object that ends the message, which is then shortened to what precedes it. */
static const Json *cut_json(FieldList *fields, Str *message) {
    Str rest = str_trim_right(*message);
    if (!str_ends(rest, "}"))
        return NULL;
    const char *brace;
    for (int tries = 0; tries < 4 && (brace = str_chr(rest, '{'));
         tries++, rest = str_skip(rest, 1)) {
        Json *object;
        rest = str_between(brace, str_end(rest));
        if (fields_parse_json(fields, rest, &object) != JSON_OK)
            continue;
        if (brace == message->p || brace[-1] != '=')
            *message = str_between(message->p, brace);
        return object;
    }
    return NULL;
}

void fields_add_message(FieldList *fields, Str message) {
    const Json *object = cut_json(fields, &message);
    add_pairs(fields, message);
    if (object)
        fields_add_json(fields, object);
}

static Str kept_unless_within(Arena *arena, Str text, Str message) {
    return !text.p || str_lies_in(text, message) ? text : str_keep(arena, text);
}

const MessageFields *message_fields_new(Arena *arena, FieldList *scratch, Str message) {
    fields_clear(scratch);
    fields_add_message(scratch, message);
    MessageFields *fields = arena_alloc(arena, sizeof *fields + scratch->list.n * sizeof(Field));
    fields->message = message;
    VEC_EACH (const Field, field, scratch->list)
        fields->at[fields->count++] =
            (Field){.key = kept_unless_within(arena, field->key, message),
                    .text = kept_unless_within(arena, field->text, message),
                    .number = field->text.p ? number_in(field->text) : NAN,
                    .is_nested = field->is_nested};
    return fields;
}
