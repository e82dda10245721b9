#include "analyzer/base/redact.h"

#include <unistd.h>
#include <utf8proc.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "analyzer/base/quantity.h"
#include "analyzer/base/table.h"

enum { MOST_TOKENS = 1000000, LONGEST_WORD = 64, LONGEST_HOST = 255 };
/* Enough for "x86_64" or "error-404", and too few for a card, a phone or a place. */
enum { MOST_DIGITS_IN_WORD = 4 };
#define TOKEN "redacted"

struct Redactor {
    Arena arena;
    Map tokens; /* by a hash of the text, so that a long one costs no more */
    Map read_keys;
    Str home, user, host; /* of this machine; each may be empty */
};

static void redactor_free(void *object) {
    Redactor *redactor = object;
    map_free(&redactor->tokens, NULL);
    map_free(&redactor->read_keys, NULL);
    arena_free(&redactor->arena);
    free(redactor);
}

Redactor *redactor_new(Arena *arena) {
    Redactor *redactor = NEW(Redactor);
    arena_own(arena, redactor, redactor_free);
    Str home = str_of(getenv("HOME"));
    while (str_ends(home, "/"))
        home.n--;
    if (str_starts(home, "/"))
        redactor->home = str_keep(&redactor->arena, home);
    redactor->user = str_basename(redactor->home);
    char name[LONGEST_HOST + 1] = {0};
    if (gethostname(name, LONGEST_HOST) == 0) {
        Str host = str_of(name);
        redactor->host = str_keep(&redactor->arena, str_next(&host, '.'));
    }
    return redactor;
}

void redactor_add_read_key(Redactor *redactor, Str key) {
    if (redactor)
        map_put(&redactor->read_keys, key);
}

static Str token_for(Redactor *redactor, Str text) {
    const uint64_t hash[] = {str_hash(text, 0), str_hash(text, UINT32_MAX)};
    const char *known = map_get(&redactor->tokens, KEY_OF(hash));
    if (known)
        return str_of(known);
    if (redactor->tokens.entries.n == MOST_TOKENS)
        return STR(TOKEN);
    MapEntry *entry = map_put(&redactor->tokens, KEY_OF(hash));
    char *spelled = format_new(TOKEN "-%zu", redactor->tokens.entries.n);
    Str token = str_keep(&redactor->arena, str_of(spelled));
    free(spelled);
    entry->value = (char *)token.p;
    return token;
}

bool redactor_has_plenty(const Redactor *redactor) {
    return !redactor || redactor->tokens.entries.n < MOST_TOKENS / 2;
}

static const char *const units[] = {
    "ns",           "us",           "\u00b5s", "\u03bcs", "ms",     "s",
    "sec",          "secs",         "nanos",   "micros",  "millis", "nanoseconds",
    "microseconds", "milliseconds", "seconds", "minutes", "hours",  "bytes",
    "kB",           "KB",           "MB",      "GB",      "KiB",    "MiB",
    "GiB",          "bps",          "kbps",    "Mbps",    "Hz",     "fps",
    "px",           "pct",          "percent", NULL};
/* At the end of a key these may mean something else, as in "lat_min" and "phone_b". */
static const char *const units_of_values_only[] = {"min", "h", "%", "B", "pt", NULL};

/* All of it is one number and its unit. A telephone number starts with "+". */
static bool is_figure(Str text, bool needs_unit) {
    double number;
    if (str_starts(text, "+") || !eat_number(&text, &number))
        return false;
    while (str_has_shape(text, STR(",000"))) {
        text = str_skip(text, 1);
        eat_number(&text, &number);
    }
    Str unit = str_trim(text);
    if (!unit.n)
        return !needs_unit;
    return str_index(unit, units) >= 0 || str_index(unit, units_of_values_only) >= 0;
}

static bool is_capital(char c) {
    return c != lower_case(c);
}

/* As "ms" does in "ms", "read_ms", "p99ms", "readMs" and "GPUMs", but not in "items" or "SMS". */
static bool starts_last_word(Str key, size_t at) {
    if (!at)
        return key.n > 1;
    char before = key.p[at - 1];
    if (!is_word(before) || before == '_' || is_digit(before))
        return true;
    return is_capital(key.p[at]) && !(is_capital(before) && is_capital(key.p[key.n - 1]));
}

static bool ends_in_unit(Str key) {
    for (size_t i = 0; units[i]; i++) {
        Str unit = str_of(units[i]);
        size_t at = key.n - MIN_OF(unit.n, key.n);
        if (str_eq_fold(str_skip(key, at), unit) && starts_last_word(key, at))
            return true;
    }
    return false;
}

TextKind redactor_kind_under(const Redactor *redactor, Str key) {
    if (str_is(key, "outcome"))
        return TEXT_WORD;
    bool holds_figures = redactor && (map_find(&redactor->read_keys, key) || ends_in_unit(key));
    return holds_figures ? TEXT_FIGURE : TEXT_FREE;
}

static bool tells_nothing(Str text) {
    static const char *const words[] = {"true",      "false",  "YES",     "NO",
                                        "<private>", "(none)", "(other)", NULL};
    return is_placeholder(text) || str_index(text, words) >= 0;
}

static bool has_word(Str text, Str word) {
    for (size_t at = 0; word.n && at + word.n <= text.n; at++) {
        size_t end = at + word.n;
        bool stands_alone =
            (!at || !is_letter(text.p[at - 1])) && (end == text.n || !is_letter(text.p[end]));
        if (stands_alone && str_eq_fold((Str){text.p + at, word.n}, word))
            return true;
    }
    return false;
}

/* In any script. */
static size_t count_digits(Str text) {
    size_t count = 0;
    while (text.n)
        count += utf8proc_category((utf8proc_int32_t)utf8_next(&text)) == UTF8PROC_CATEGORY_ND;
    return count;
}

/* Letters, with any hyphens and a few digits, and not the name of this machine or its user. */
static bool is_plain_word(const Redactor *redactor, Str text) {
    if (text.n > LONGEST_WORD)
        return false;
    bool has_letter = false;
    for (size_t i = 0; i < text.n; i++) {
        if (!is_word(text.p[i]) && text.p[i] != '-')
            return false;
        has_letter |= is_word(text.p[i]) && !is_digit(text.p[i]) && text.p[i] != '_';
    }
    return has_letter && count_digits(text) <= MOST_DIGITS_IN_WORD &&
           !has_word(text, redactor->host) && !has_word(text, redactor->user);
}

static bool has_only_plain_parts(const Redactor *redactor, Str key) {
    while (key.n)
        if (!is_plain_word(redactor, str_next(&key, '.')))
            return false;
    return true;
}

/* As "26.0.1" is. A network address has a fourth part, and "415.555.1234" has too many digits. */
static bool is_version(Str text) {
    uint64_t part;
    return count_digits(text) <= MOST_DIGITS_IN_WORD && eat_decimal(&text, &part) &&
           str_eat(&text, ".") && eat_decimal(&text, &part) && str_eat(&text, ".") &&
           eat_decimal(&text, &part) && !text.n;
}

/* As "2.1.3 (4512)" is. */
static bool is_app_version(Str text) {
    for (size_t i = 0; i < text.n; i++)
        if (!is_digit(text.p[i]) && !strchr(". ()", text.p[i]))
            return false;
    return true;
}

static bool is_harmless(const Redactor *redactor, TextKind kind, Str text) {
    if (is_figure(text, kind != TEXT_FIGURE) || tells_nothing(text))
        return true;
    switch (kind) {
    case TEXT_VERSION: return is_app_version(text);
    case TEXT_WORD: return is_plain_word(redactor, text) || is_version(text);
    case TEXT_KEY: return map_find(&redactor->read_keys, text) || is_plain_word(redactor, text);
    case TEXT_NESTED_KEY:
        return map_find(&redactor->read_keys, text) || has_only_plain_parts(redactor, text);
    default: return false;
    }
}

static bool is_in_account_name(char c) {
    return is_word(c) || c == '.' || c == '-';
}

/* The length of the home folder that the text starts with, or 0. */
static size_t home_length(const Redactor *redactor, Str text) {
    Str rest = text;
    if (redactor->home.n && str_eat(&rest, redactor->home.p) && !str_span(rest, is_in_account_name))
        return redactor->home.n;
    rest = text;
    str_eat(&rest, "/System/Volumes/Data");
    if (!str_eat(&rest, "/Users/") && !str_eat(&rest, "/home/"))
        return 0;
    size_t name_length = str_span(rest, is_in_account_name);
    return name_length ? text.n - rest.n + name_length : 0;
}

static Str shorten_path(const Redactor *redactor, Str path) {
    Str below = file_below_here(path);
    bool leaves_out_home = below.n + home_length(redactor, path) <= path.n;
    return below.n && leaves_out_home ? below : str_basename(path);
}

Str redact(Redactor *redactor, TextKind kind, Str text) {
    static const char *const own_inputs[] = {"-", "stdin", "log show", "log stream", NULL};
    if (!redactor || !text.n)
        return text;
    switch (kind) {
    case TEXT_NAME: return text;
    case TEXT_SOURCE_PATH: return shorten_path(redactor, text);
    case TEXT_PATH: return str_basename(text);
    case TEXT_REASON: return STR("it went wrong; run without --redact to see why");
    case TEXT_SECRET: break;
    case TEXT_INPUT:
        if (str_index(text, own_inputs) >= 0)
            return text;
        break;
    case TEXT_THREAD:
        if (str_starts(text, "Main Thread") || str_has(text, "com.apple.main-thread"))
            return STR("Main Thread");
        break;
    default:
        if (is_harmless(redactor, kind, text))
            return text;
    }
    return token_for(redactor, text);
}

/* Not in the middle of one, as in "Sources/home/View.swift". An escaped blank ends in a letter. */
static bool can_start_path(Str output, size_t at) {
    return output.p[at] == '/' &&
           (!at || !is_word(output.p[at - 1]) || (at > 1 && output.p[at - 2] == '\\'));
}

void redact_home_folders(Buf *out, Redactor *redactor, Str text) {
    size_t written = 0;
    for (size_t at = 0; redactor && at < text.n; at++) {
        size_t length = can_start_path(text, at) ? home_length(redactor, str_skip(text, at)) : 0;
        if (!length || at < written)
            continue;
        buf_add(out, str_skip(str_head(text, at), written));
        buf_add(out, token_for(redactor, (Str){text.p + at, length}));
        written = at + length;
    }
    buf_add(out, str_skip(text, written));
}
