#include "analyzer/base/json_out.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"

static void new_line(JsonOut *json, int depth) {
    buf_addc(json->out, '\n');
    buf_repeat(json->out, "  ", (size_t)depth);
}

static void separate(JsonOut *json) {
    if (!json->depth)
        return;
    if (json->has_member)
        buf_addc(json->out, ',');
    if (json->depth <= json->indented_depth)
        new_line(json, json->depth);
    else if (json->has_member && json->indented_depth)
        buf_addc(json->out, ' ');
}

static void write_string(JsonOut *json, Str sentence) {
    Buf scratch = {0};
    escape_json(json->out, tagged_resolve(&scratch, json->redactor, sentence));
    buf_free(&scratch);
}

void json_key(JsonOut *json, Str key) {
    separate(json);
    write_string(json, key);
    buf_adds(json->out, json->indented_depth ? ": " : ":");
    json->has_key = true;
}

static void start_value(JsonOut *json, const char *key) {
    if (key)
        json_key(json, str_of(key));
    else if (!json->has_key)
        separate(json);
    json->has_key = false;
    json->has_member = true;
}

void json_open(JsonOut *json, const char *key, char bracket) {
    start_value(json, key);
    buf_addc(json->out, bracket);
    json->depth++;
    json->has_member = false;
}

void json_close(JsonOut *json, char bracket) {
    if (json->has_member && json->depth <= json->indented_depth)
        new_line(json, json->depth - 1);
    buf_addc(json->out, bracket);
    json->has_member = true;
    if (!--json->depth)
        buf_addc(json->out, '\n');
}

void json_raw(JsonOut *json, const char *key, const char *literal) {
    start_value(json, key);
    buf_adds(json->out, literal);
}

void json_text(JsonOut *json, const char *key, Str text) {
    start_value(json, key);
    write_string(json, text);
}

void json_text_or_null(JsonOut *json, const char *key, Str text) {
    if (text.p)
        json_text(json, key, text);
    else
        json_raw(json, key, "null");
}

void json_tagged(JsonOut *json, const char *key, TextKind kind, Str text) {
    json_text_or_null(json, key, redact(json->redactor, kind, text));
}

void json_string(JsonOut *json, const char *key, const char *text) {
    json_text_or_null(json, key, str_of(text));
}

void json_number(JsonOut *json, const char *key, double value) {
    start_value(json, key);
    if (isfinite(value))
        write_number(json->out, value);
    else
        buf_adds(json->out, "null");
}

void json_stamp(JsonOut *json, const char *key, Stamp stamp) {
    Buf text = {0};
    stamp_write_full(&text, stamp);
    json_string(json, key, text.n ? buf_cstr(&text) : NULL);
    buf_free(&text);
}

void json_count(JsonOut *json, const char *key, uint64_t count) {
    start_value(json, key);
    buf_printf(json->out, "%" PRIu64, count);
}

void json_big(JsonOut *json, const char *key, uint64_t value) {
    start_value(json, key);
    buf_printf(json->out, "\"%" PRIu64 "\"", value);
}

void json_bool(JsonOut *json, const char *key, bool value) {
    json_raw(json, key, value ? "true" : "false");
}

void json_strings(JsonOut *json, const char *key, const TextList *list) {
    json_open(json, key, '[');
    VEC_EACH (char *const, text, *list)
        json_string(json, NULL, *text);
    json_close(json, ']');
}
