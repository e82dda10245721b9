#include "analyzer/expr/match.h"

#include <utf8proc.h>

#include "analyzer/base/escape.h"

struct Matcher {
    Op op;
    int fold;
    bool prepared;
    Buf pattern, scratch;
    Regex *regex;
};

static void release(void *object) {
    Matcher *matcher = object;
    regex_free(matcher->regex);
    buf_free(&matcher->pattern);
    buf_free(&matcher->scratch);
}

Matcher *matcher_new(Arena *arena, Op op, int fold) {
    Matcher *matcher = ARENA_NEW(arena, Matcher);
    *matcher = (Matcher){.op = op, .fold = fold};
    arena_own(arena, matcher, release);
    return matcher;
}

/* Unicode does not take these letters apart, so utf8proc finds no mark to remove from them. */
static void add_without_strokes(Buf *out, Str text) {
    static const uint32_t stroked[] = U"\u00d8\u00f8\u0110\u0111\u0126\u0127\u0131"
                                      U"\u013f\u0140\u0141\u0142\u0166\u0167";
    static const char plain[] = "OoDdHhiLlLlTt";
    while (text.n) {
        const char *start = text.p;
        uint32_t c = utf8_next(&text);
        size_t i = 0;
        while (stroked[i] && stroked[i] != c)
            i++;
        buf_add(out, stroked[i] ? (Str){&plain[i], 1} : str_between(start, text.p));
    }
}

/* utf8proc refuses a whole text for one bad byte, and sorts a run of marks in quadratic time. */
static void add_mappable(Buf *out, Str text) {
    enum { MOST_MARKS = 30 }; /* as in Unicode's stream-safe format */
    for (size_t marks = 0; text.n;) {
        utf8proc_int32_t c = (utf8proc_int32_t)utf8_next(&text);
        utf8proc_category_t category = utf8proc_category(c);
        bool is_mark = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
        marks = is_mark ? marks + 1 : 0;
        if (marks <= MOST_MARKS)
            out->n +=
                (size_t)utf8proc_encode_char(c, (utf8proc_uint8_t *)buf_reserve(out, sizeof c));
    }
}

static utf8proc_option_t folding_options(const Matcher *matcher) {
    utf8proc_option_t options = UTF8PROC_COMPOSE;
    if (matcher->fold & FOLD_ACCENTS)
        options |= UTF8PROC_STRIPMARK;
    /* Folding a regular expression would turn \S into \s, so its case is left to PCRE2. */
    if (matcher->fold & FOLD_CASE && matcher->op != OP_MATCHES)
        options |= UTF8PROC_CASEFOLD;
    return options;
}

/* The result lasts until the next call. ASCII needs no copy, since PCRE2 ignores its case. */
static Str folded(Matcher *matcher, Str text) {
    if (!matcher->fold || str_is_ascii(text))
        return text;
    Buf *scratch = &matcher->scratch;
    scratch->n = 0;
    add_mappable(scratch, text);
    utf8proc_uint8_t *mapped;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)scratch->p, (utf8proc_ssize_t)scratch->n, &mapped,
                     folding_options(matcher));
    if (length < 0)
        mem_exhausted();
    Str result = {(const char *)mapped, (size_t)length};
    scratch->n = 0;
    if (matcher->fold & FOLD_ACCENTS)
        add_without_strokes(scratch, result);
    else
        buf_add(scratch, result);
    free(mapped);
    return buf_str(scratch);
}

static void translate_wildcards(Buf *out, Str like) {
    for (size_t i = 0; i < like.n; i++) {
        char c = like.p[i];
        if (c == '*' || c == '?') {
            buf_adds(out, c == '*' ? ".*" : ".");
            continue;
        }
        if (c == '\\' && i + 1 < like.n)
            c = like.p[++i];
        if (!is_word(c))
            buf_addc(out, '\\');
        buf_addc(out, c);
    }
}

static unsigned options_for(Op op) {
    switch (op) {
    case OP_MATCHES:
    case OP_LIKE: return REGEX_WHOLE | REGEX_DOT_ALL;
    case OP_CONTAINS: return REGEX_LITERAL;
    case OP_BEGINSWITH: return REGEX_LITERAL | REGEX_AT_START;
    case OP_ENDSWITH: return REGEX_LITERAL | REGEX_AT_END;
    default: return REGEX_LITERAL | REGEX_WHOLE;
    }
}

bool matcher_prepare(Matcher *matcher, Str pattern, Buf *error) {
    if (matcher->prepared && str_eq(pattern, buf_str(&matcher->pattern)))
        return matcher->regex != NULL;
    matcher->prepared = true;
    matcher->pattern.n = 0;
    buf_add(&matcher->pattern, pattern);
    Buf source = {0};
    Str plain = folded(matcher, pattern);
    if (matcher->op == OP_LIKE)
        translate_wildcards(&source, plain);
    else
        buf_add(&source, plain);
    size_t error_at;
    regex_free(matcher->regex);
    matcher->regex =
        regex_new(buf_str(&source),
                  options_for(matcher->op) | (matcher->fold & FOLD_CASE ? REGEX_CASELESS : 0),
                  error, &error_at);
    buf_free(&source);
    return matcher->regex != NULL;
}

Truth matcher_test(Matcher *matcher, Str text, Str pattern) {
    Buf ignored = {0};
    bool ready = matcher_prepare(matcher, pattern, &ignored);
    buf_free(&ignored);
    RegexResult result = ready ? regex_match(matcher->regex, folded(matcher, text)) : REGEX_GAVE_UP;
    return result == REGEX_GAVE_UP ? TRUTH_UNKNOWN : truth_of(result == REGEX_YES);
}

const Regex *matcher_regex(const Matcher *matcher) {
    return matcher->regex;
}
