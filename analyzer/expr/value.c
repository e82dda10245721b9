#include "analyzer/expr/value.h"

Truth value_as_truth(Value value) {
    if (!value_is_known(value))
        return TRUTH_UNKNOWN;
    if (value.kind == VALUE_LIST)
        return truth_of(value.list.n > 0);
    if (value.kind != VALUE_TEXT)
        return truth_of(value.number != 0);
    Str text = value.text;
    return truth_of(text.n && !str_eq_fold(text, STR("false")) && !str_eq_fold(text, STR("no")) &&
                    value_as_number(value) != 0);
}

Value value_spell_id(Value value, IdDigits *digits) {
    if (value.kind != VALUE_ID)
        return value;
    char *end = digits->at + sizeof digits->at;
    char *start = end;
    uint64_t rest = value.id;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    return value_text(str_between(start, end));
}

Value value_keep(Value value) {

    IdDigits digits;
    value = value_spell_id(value, &digits);
    if (value.kind == VALUE_TEXT)
        value.text.p = str_dup(value.text);
    if (value.kind == VALUE_LIST) {
        Ranked *copy = mem_zeroed(value.list.n, sizeof *copy);
        for (size_t i = 0; i < value.list.n; i++) {
            copy[i] = value.list.at[i];

            copy[i].name.p = str_dup(copy[i].name);
        }
        value.list.at = copy;
    }
    return value;
}

void value_free(Value *value) {
    if (value->kind == VALUE_TEXT)
        free((char *)value->text.p);
    if (value->kind == VALUE_LIST) {
        for (size_t i = 0; i < value->list.n; i++)
            free((char *)value->list.at[i].name.p);
        free((Ranked *)value->list.at);
    }
    *value = value_absent();
}

static void write_clear(Buf *out, TextKind kind, Str text) {
    (void)kind;
    buf_add(out, text);
}

static void write_with(Buf *out, Value value, void (*write)(Buf *, double),
                       void (*write_text)(Buf *, TextKind, Str)) {
    IdDigits digits;
    value = value_spell_id(value, &digits);
    if (value.kind == VALUE_BOOL)
        buf_adds(out, value.number != 0 ? "true" : "false");
    if (value.kind == VALUE_NUMBER)
        write(out, value.number);
    if (value.kind == VALUE_TEXT)
        write_text(out, (TextKind)value.text_kind, value.text);
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.list.n; i++) {
        buf_adds(out, i ? ", " : "");
        write_text(out, (TextKind)value.list.at[i].text_kind, value.list.at[i].name);
        buf_addc(out, ' ');
        write(out, value.list.at[i].value);
    }
}

void value_write(Buf *out, Value value) {
    write_with(out, value, write_number, write_clear);
}

void value_write_readable(Buf *out, Value value, bool is_duration) {
    if (value.is_lower_bound) {
        buf_adds(out, "at least ");
        value = value_number(value.number);
    }
    if (!value_is_known(value))
        buf_adds(out, "unknown");
    else if (value.kind == VALUE_LIST && !value.list.n)
        buf_adds(out, "none");
    else
        write_with(out, value, is_duration ? write_duration : write_rounded, write_tagged);
}

/* Digits with at most a sign and a point, which no id is mistaken for: no leading zero or exponent.
 */
static bool is_plain_number(Str text) {
    uint64_t digits;
    str_eat(&text, "-");
    if (text.n > 15 || (text.n > 1 && *text.p == '0' && text.p[1] != '.') ||
        !eat_decimal(&text, &digits))
        return false;
    return !text.n || (str_eat(&text, ".") && eat_decimal(&text, &digits) && !text.n);
}

void value_write_json(JsonOut *json, Value value, bool as_key) {
    IdDigits digits;
    value = value_spell_id(value, &digits);
    if (value.kind == VALUE_TEXT)
        value.text = redact(json->redactor, (TextKind)value.text_kind, value.text);
    if (value.kind == VALUE_BOOL) {
        json_bool(json, NULL, value.number != 0);
    } else if (value.kind == VALUE_TEXT && (as_key || !is_plain_number(value.text))) {
        json_text(json, NULL, value.text);
    } else if (value.kind == VALUE_LIST) {
        json_open(json, NULL, '[');
        for (size_t i = 0; i < value.list.n; i++) {
            json_open(json, NULL, '{');
            json_tagged(json, "name", (TextKind)value.list.at[i].text_kind, value.list.at[i].name);
            json_number(json, "value", value.list.at[i].value);
            json_close(json, '}');
        }
        json_close(json, ']');
    } else {
        json_number(json, NULL, value_as_number(value));
    }
}
