/* Numbers and durations, to and from text. Nothing here depends on the locale. */
#pragma once

#include "analyzer/base/buf.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
/* Every time is within 130 years of 1970, so that a sum of two cannot overflow. */
#define TIME_LIMIT_NS INT64_C(4100000000000000000)
/* The longest duration that a rule, an option or a record may state: a year. */
#define LONGEST_NS (366 * 86400 * NS_PER_S)

/* Exact for whole milliseconds, even of an epoch time. */
static inline double ns_to_ms(int64_t ns) {
    int64_t whole = ns / NS_PER_MS;
    return ns < LONGEST_NS / 4 ? (double)ns / 1e6 : (double)whole + (double)(ns % NS_PER_MS) / 1e6;
}
int64_t ms_to_ns(double ms);

/* Each steps over what it read, and is false if the text does not start with one. */
static inline bool eat_decimal(Str *s, uint64_t *value) {
    enum { SAFE_DIGITS = 19 }; /* so many cannot overflow */
    size_t i = 0;
    uint64_t sum = 0;
    size_t safe = MIN_OF(s->n, (size_t)SAFE_DIGITS);
    for (uint64_t digit; i < safe && (digit = (unsigned char)s->p[i] - (uint64_t)'0') < 10; i++)
        sum = sum * 10 + digit;
    for (; i >= SAFE_DIGITS && i < s->n && is_digit(s->p[i]); i++) {
        uint64_t digit = (uint64_t)(s->p[i] - '0');
        if (sum > (UINT64_MAX - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    if (i)
        *s = (Str){s->p + i, s->n - i};
    return i > 0;
}

/* Each hex digit's value plus one, and 0 for other bytes: a test for letters would be mispredicted.
 */
extern const uint8_t hex_digits[256];

static inline bool eat_hex(Str *s, uint64_t *value) {
    enum { SAFE_DIGITS = 16 };
    size_t i = 0;
    uint64_t sum = 0;
    for (unsigned digit; i < s->n && (digit = hex_digits[(unsigned char)s->p[i]]); i++)
        sum = sum * 16 + digit - 1;
    for (size_t extra = 0; extra + SAFE_DIGITS < i; extra++)
        if (s->p[extra] != '0')
            return false;
    *value = sum;
    if (i)
        *s = (Str){s->p + i, s->n - i};
    return i > 0;
}

/* A signed decimal with an optional fraction and exponent, or 0x and hex digits. */
bool eat_number(Str *s, double *value);
/* ns, us, µs, ms or s; with `long_units` also m, h and d. Converts *value to milliseconds. */
bool eat_unit(Str *s, bool long_units, double *value);

/* The whole text as a duration of zero to LONGEST_NS: 250ms, 3s, 2m, or plain milliseconds. */
bool parse_duration(Str text, int64_t *ns);

/* For programs: all significant digits. */
void write_number(Buf *out, double value);
/* For people: about three significant digits. */
void write_rounded(Buf *out, double value);
/* "0.41 ms", "1.84 s" */
void write_duration(Buf *out, double ms);
/* The same, or "<1 ms" for less than the clock's step. */
void write_measured(Buf *out, double ms, int64_t resolution_ns);
/* "48,211" */
void write_count(Buf *out, uint64_t count);
/* "1 record", "2 records" */
void write_counted(Buf *out, uint64_t count, const char *noun);
