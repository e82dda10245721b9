/* A string is a pointer and a length. It borrows its bytes, which need not end in NUL. */
#pragma once

#include <string.h>

#include "analyzer/base/mem.h"
#include "analyzer/base/str_type.h"

typedef VEC(Str) StrList;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
/* The two arguments of "%.*s". */
#define STR_ARG(s) (int)(s).n, (s).p ? (s).p : ""

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
static inline char lower_case(char c) {
    return (char)(is_letter(c) ? c | 0x20 : c);
}
static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}
/* Every byte of a non-ASCII character counts as a letter. */
static inline bool is_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || (unsigned char)c >= 0x80;
}

static inline Str str_of(const char *text) {
    return (Str){text, text ? strlen(text) : 0};
}
static inline Str str_between(const char *from, const char *to) {
    return (Str){from, (size_t)(to - from)};
}
static inline const char *str_end(Str s) {
    return s.n ? s.p + s.n : s.p;
}
static inline Str str_head(Str s, size_t n) {
    return (Str){s.p, MIN_OF(n, s.n)};
}
static inline Str str_skip(Str s, size_t n) {
    return n < s.n ? (Str){s.p + n, s.n - n} : (Str){str_end(s), 0};
}

/* Whether `part` starts among the very bytes of `whole`. */
static inline bool str_lies_in(Str part, Str whole) {
    return (uintptr_t)part.p - (uintptr_t)whole.p < whole.n;
}

static inline uint64_t word_at(const char *p) {
    uint64_t word;
    memcpy(&word, p, sizeof word);
    return word;
}

static inline bool str_eq(Str a, Str b) {
    return a.n == b.n && (!a.n || !memcmp(a.p, b.p, a.n));
}
/* The same with no call, for the short names that every record is compared by. */
static inline bool str_eq_short(Str a, Str b) {
    if (a.n != b.n)
        return false;
    uint64_t difference = 0;
    if (a.n < 8) {
        for (size_t i = 0; i < a.n; i++)
            difference |= (unsigned char)(a.p[i] ^ b.p[i]);
        return !difference;
    }
    for (size_t i = 0; i + 8 < a.n; i += 8)
        difference |= word_at(a.p + i) ^ word_at(b.p + i);
    return !difference && word_at(a.p + a.n - 8) == word_at(b.p + a.n - 8);
}
static inline bool str_is(Str s, const char *text) {
    return str_eq(s, str_of(text));
}
static inline bool str_starts(Str s, const char *prefix) {
    size_t n = strlen(prefix);
    return s.n >= n && !memcmp(s.p, prefix, n);
}
static inline bool str_ends(Str s, const char *suffix) {
    size_t n = strlen(suffix);
    return s.n >= n && !memcmp(s.p + s.n - n, suffix, n);
}
/* Steps over `prefix` if the string starts with it. */
static inline bool str_eat(Str *s, const char *prefix) {
    if (!str_starts(*s, prefix))
        return false;
    *s = (Str){s->p + strlen(prefix), s->n - strlen(prefix)};
    return true;
}
static inline const char *str_chr(Str s, char c) {
    return s.n ? memchr(s.p, c, s.n) : NULL;
}
/* How many of the first bytes pass the test. Only early inlining also inlines the test. */
static inline __attribute__((always_inline)) size_t str_span(Str s, bool (*test)(char)) {
    size_t length = 0;
    while (length < s.n && test(s.p[length]))
        length++;
    return length;
}

static inline Str str_trim_left(Str s) {
    return str_skip(s, str_span(s, is_space));
}
static inline Str str_trim_right(Str s) {
    while (s.n && is_space(s.p[s.n - 1]))
        s.n--;
    return s;
}
static inline Str str_trim(Str s) {
    return str_trim_right(str_trim_left(s));
}

/* Where `needle` first occurs, or NULL. */
const char *str_find(Str s, Str needle);
static inline bool str_has(Str s, const char *needle) {
    return str_find(s, str_of(needle)) != NULL;
}
/* Moves what precedes `separator` to *before and leaves what follows; false if there is none. */
bool str_cut(Str *s, const char *separator, Str *before);
/* Takes the text up to the next `separator`, or all that is left. */
Str str_next(Str *s, char separator);
/* What follows the last '/'. */
Str str_basename(Str path);
bool str_is_ascii(Str s);
/* Equality that ignores ASCII case. */
bool str_eq_fold(Str a, Str b);
int str_compare(Str a, Str b);
/* The position of `s` in a list that ends with NULL, or -1. */
int str_index(Str s, const char *const *words);
/* The same, ignoring ASCII case. */
int str_index_fold(Str s, const char *const *words);
/* How much of the start of `s` is like `shape`, in which any digit stands for any other. */
size_t str_shape_length(Str s, Str shape);
static inline bool str_has_shape(Str s, Str shape) {
    return str_shape_length(s, shape) == shape.n;
}
bool str_list_has(const StrList *list, Str s);

/* Copies, each followed by a NUL. */
char *str_dup(Str s);
Str str_keep(Arena *arena, Str s);

static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)(a ^ 0x9E3779B97F4A7C15U) * (b ^ 0xD6E8FEB86659FD93U);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}
static inline uint64_t str_hash(Str s, uint64_t seed) {
    uint64_t hash = seed + s.n, word = 0;
    for (size_t i = 0; i + 8 < s.n; i += 8)
        hash = hash_mix(hash, word_at(s.p + i));
    for (size_t i = 0; s.n < 8 && i < s.n; i++)
        word = word << 8 | (unsigned char)s.p[i];
    return hash_mix(hash, s.n < 8 ? word : word_at(s.p + s.n - 8));
}

/* Finds the likeliest meaning of a misspelt word: offer the candidates, then read `best`. */
typedef struct {
    Str word;
    Str best; /* empty if nothing is close */
    size_t distance;
} Nearest;
void nearest_offer(Nearest *nearest, Str candidate);
void nearest_offer_all(Nearest *nearest, const char *const *words);
