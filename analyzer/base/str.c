#include "analyzer/base/str.h"

const char *str_find(Str s, Str needle) {
    if (!needle.n)
        return s.p ? s.p : "";
    /* Log lines are short, and memmem spends longer on its tables than on such a search. */
    for (int misses = 0; misses < 16; misses++) {
        const char *at = s.n >= needle.n ? memchr(s.p, *needle.p, s.n - needle.n + 1) : NULL;
        if (!at || !memcmp(at, needle.p, needle.n))
            return at;
        s = str_between(at + 1, str_end(s));
    }
    return memmem(s.p, s.n, needle.p, needle.n);
}

bool str_cut(Str *s, const char *separator, Str *before) {
    Str needle = str_of(separator);
    const char *at = str_find(*s, needle);
    if (!at)
        return false;
    *before = str_between(s->p, at);
    *s = str_skip(*s, before->n + needle.n);
    return true;
}

Str str_next(Str *s, char separator) {
    const char *at = str_chr(*s, separator);
    Str piece = at ? str_between(s->p, at) : *s;
    *s = str_skip(*s, piece.n + 1);
    return piece;
}

Str str_basename(Str path) {
    size_t start = path.n;
    while (start && path.p[start - 1] != '/')
        start--;
    return str_skip(path, start);
}

bool str_is_ascii(Str s) {
    uint64_t bits = 0;
    size_t at = 0;
    for (; at + sizeof bits <= s.n; at += sizeof bits)
        bits |= word_at(s.p + at);
    for (; at < s.n; at++)
        bits |= (unsigned char)s.p[at];
    return !(bits & 0x8080808080808080U);
}

bool str_eq_fold(Str a, Str b) {
    if (a.n != b.n)
        return false;
    for (size_t i = 0; i < a.n; i++)
        if (lower_case(a.p[i]) != lower_case(b.p[i]))
            return false;
    return true;
}

int str_compare(Str a, Str b) {
    int order = a.n && b.n ? memcmp(a.p, b.p, MIN_OF(a.n, b.n)) : 0;
    return order ? order : COMPARE(a.n, b.n);
}

int str_index(Str s, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (str_is(s, words[i]))
            return i;
    return -1;
}

int str_index_fold(Str s, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (str_eq_fold(s, str_of(words[i])))
            return i;
    return -1;
}

size_t str_shape_length(Str s, Str shape) {
    size_t i = 0;
    while (i < s.n && i < shape.n &&
           (s.p[i] == shape.p[i] || (is_digit(s.p[i]) && is_digit(shape.p[i]))))
        i++;
    return i;
}

bool str_list_has(const StrList *list, Str s) {
    VEC_EACH (const Str, item, *list)
        if (str_eq(*item, s))
            return true;
    return false;
}

static char *copy_to(char *copy, Str s) {
    if (s.n)
        memcpy(copy, s.p, s.n);
    copy[s.n] = '\0';
    return copy;
}

char *str_dup(Str s) {
    return copy_to(mem_alloc(s.n + 1), s);
}

Str str_keep(Arena *arena, Str s) {
    return (Str){copy_to(arena_alloc(arena, s.n + 1), s), s.n};
}

enum { LONGEST_WORD = 64 };

/* Edits between two words, ignoring case; swapping two neighbours is one edit. */
static size_t edit_distance(Str a, Str b) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a.n; i++) {
        for (size_t j = 0; j <= b.n; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
                size_t replace =
                    cost[i - 1][j - 1] + (lower_case(a.p[i - 1]) != lower_case(b.p[j - 1]));
                best = MIN_OF(best, replace);
            }
            if (i > 1 && j > 1 && a.p[i - 1] == b.p[j - 2] && a.p[i - 2] == b.p[j - 1])
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.n][b.n];
}

void nearest_offer(Nearest *nearest, Str candidate) {
    Str word = nearest->word;
    if (!candidate.n || candidate.n > LONGEST_WORD || word.n > LONGEST_WORD)
        return;
    if (str_eq(word, candidate))
        return;
    size_t shared = MIN_OF(word.n, candidate.n);
    bool extends = shared >= 3 && str_eq_fold(str_head(word, shared), str_head(candidate, shared));
    size_t most_edits = (word.n + 1) / 3;
    if (!extends && MAX_OF(word.n, candidate.n) - shared > most_edits)
        return;
    size_t distance = edit_distance(word, candidate);
    bool close = extends || distance <= most_edits;
    if (close && (!nearest->best.n || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

void nearest_offer_all(Nearest *nearest, const char *const *words) {
    for (; *words; words++)
        nearest_offer(nearest, str_of(*words));
}
