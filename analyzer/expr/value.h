/* What an expression gives. */
#pragma once

#include <math.h>

#include "analyzer/base/json_out.h"
#include "analyzer/base/quantity.h"

/* ABSENT is unknown too, but a condition that selects records can tell the two apart. */
typedef enum {
    VALUE_ABSENT,
    VALUE_UNKNOWN,
    VALUE_BOOL,
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_ID /* a signpost's, which no double holds; it behaves as the text of its decimal digits */
} ValueKind;

typedef struct {
    Str name;
    double value;
    uint8_t text_kind; /* of its name */
} Ranked;

_Static_assert(TEXT_FIGURE == 0, "a value that is given no kind is one that a rule has read");

typedef struct {
    ValueKind kind;
    bool is_partial;     /* all or part of it is hidden, or may be cut off */
    bool is_lower_bound; /* it is not known, but is at least `number` */
    uint8_t text_kind;   /* a TextKind: how much of its text --redact keeps */
    double number;       /* of a text: what it starts with, or NAN if that is not worked out */
    union {
        Str text; /* borrowed */
        uint64_t id;
        struct {
            const Ranked *at;
            size_t n;
        } list;
    };
} Value;

typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

static inline Truth truth_of(bool is) {
    return is ? TRUTH_TRUE : TRUTH_FALSE;
}

static inline Value value_absent(void) {
    return (Value){.kind = VALUE_ABSENT};
}
static inline Value value_unknown(void) {
    return (Value){.kind = VALUE_UNKNOWN};
}
/* Unknown because of a gap in the evidence. */
static inline Value value_lost(void) {
    return (Value){.kind = VALUE_UNKNOWN, .is_partial = true};
}
/* `unknown` is any value that is not known. */
static inline Value value_at_least(Value unknown, double number) {
    unknown.is_lower_bound = isfinite(number);
    unknown.number = number;
    return unknown;
}
static inline Value value_bool(bool is) {
    return (Value){.kind = VALUE_BOOL, .number = is ? 1 : 0};
}
static inline Value value_text(Str text) {
    return (Value){.kind = VALUE_TEXT, .number = NAN, .text = text};
}
static inline Value value_text_of_kind(Str text, TextKind kind) {
    return (Value){.kind = VALUE_TEXT, .text_kind = (uint8_t)kind, .number = NAN, .text = text};
}
static inline Value value_id(uint64_t id) {
    return (Value){.kind = VALUE_ID, .number = (double)id, .id = id};
}
/* Unknown unless it is finite. */
static inline Value value_number(double number) {
    return (Value){.kind = isfinite(number) ? VALUE_NUMBER : VALUE_UNKNOWN, .number = number};
}

static inline bool value_is_known(Value value) {
    return value.kind != VALUE_ABSENT && value.kind != VALUE_UNKNOWN;
}
/* NAN if it cannot serve as a number. */
static inline double value_as_number(Value value) {
    if (value.kind == VALUE_TEXT && isnan(value.number))
        return number_in(value.text);
    return value_is_known(value) && value.kind != VALUE_LIST ? value.number : NAN;
}
/* The same, or else its lower bound. */
static inline double value_least_number(Value value) {
    return value.is_lower_bound ? value.number : value_as_number(value);
}
Truth value_as_truth(Value value);

typedef struct {
    char at[20]; /* as many as UINT64_MAX has */
} IdDigits;
/* An id as a text that borrows from `digits`; any other value as it is. */
Value value_spell_id(Value value, IdDigits *digits);

/* A copy that owns its text; an id becomes a text. Only such a value is given to value_free. */
Value value_keep(Value value);

void value_free(Value *value);
static inline size_t value_bytes(Value value) {
    return value.kind == VALUE_TEXT ? value.text.n : 0;
}

/* Its plain text, which is what keys and groups compare. Nothing if it is unknown. */
void value_write(Buf *out, Value value);
/* For people: rounded, and with a unit if it is a duration. Tagged, and not escaped. */
void value_write_readable(Buf *out, Value value, bool is_duration);
/* With `as_key`, a text stays a string even where it is a plain number. */
void value_write_json(JsonOut *json, Value value, bool as_key);
