#include "analyzer/base/escape.h"

#include <utf8proc.h>

enum { FIRST_BEYOND_ASCII = 0x80, REPLACEMENT = 0xFFFD };

uint32_t utf8_next(Str *s) {
    utf8proc_int32_t c = (unsigned char)*s->p;
    utf8proc_ssize_t length = 1;
    if (c >= FIRST_BEYOND_ASCII)
        length = utf8proc_iterate((const utf8proc_uint8_t *)s->p, (utf8proc_ssize_t)s->n, &c);
    *s = str_skip(*s, length > 0 ? (size_t)length : 1);
    return length > 0 ? (uint32_t)c : REPLACEMENT;
}

/* An ASCII control counts as one, since an output writes something in its place. */
static size_t columns(uint32_t c) {
    return c < FIRST_BEYOND_ASCII ? 1 : (size_t)utf8proc_charwidth((utf8proc_int32_t)c);
}

static bool is_ascii(char c) {
    return (unsigned char)c < FIRST_BEYOND_ASCII;
}

/* NULL if it is not UTF-8. */
static char *composed_new(Str text) {
    utf8proc_uint8_t *composed;
    utf8proc_map((const utf8proc_uint8_t *)text.p, (utf8proc_ssize_t)text.n, &composed,
                 UTF8PROC_COMPOSE);
    return (char *)composed;
}

bool utf8_is_same(Str a, Str b) {
    if (str_span(a, is_ascii) == a.n || str_span(b, is_ascii) == b.n || str_eq(a, b))
        return str_eq(a, b);
    char *first = composed_new(a);
    char *second = composed_new(b);
    bool is_same = first && second && !strcmp(first, second);
    free(first);
    free(second);
    return is_same;
}

size_t utf8_width(Str s) {
    size_t width = 0;
    while (s.n)
        width += columns(utf8_next(&s));
    return width;
}

Str utf8_fit(Str s, size_t width) {
    Str rest = s;
    for (size_t used = 0; rest.n;) {
        Str after = rest;
        used += columns(utf8_next(&after));
        if (used > width)
            break;
        rest = after;
    }
    return str_head(s, s.n - rest.n);
}

Str utf8_head(Str s, size_t bytes) {
    while (bytes && bytes < s.n && (s.p[bytes] & 0xC0) == 0x80)
        bytes--;
    return str_head(s, bytes);
}

/* Writes what stands for `c` and returns true, or returns false to keep it. `rest` follows it. */
typedef bool Replace(Buf *out, uint32_t c, Str rest);

static void rewrite(Buf *out, Str text, Replace *replace) {
    while (text.n) {
        const char *start = text.p;
        uint32_t c = utf8_next(&text);
        if (!replace || !replace(out, c, text))
            buf_add(out, c == REPLACEMENT ? STR("\uFFFD") : str_between(start, text.p));
    }
}

void escape_utf8(Buf *out, Str text) {
    rewrite(out, text, NULL);
}

/* Controls, line separators, and the marks that reverse the direction of text. */
static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

static bool replace_control(Buf *out, uint32_t c, Str rest) {
    bool starts_runner_command = c == '#' && str_starts(rest, "#[");
    if (!is_control(c) && !starts_runner_command)
        return false;
    if (c == '\n' || c == '\t')
        buf_adds(out, c == '\n' ? "\\n" : "\\t");
    else
        buf_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
    return true;
}

void escape_terminal(Buf *out, Str text) {
    /* A runner obeys "::" at the start of a line, after any kind of blank. */
    Str word = text;
    while (word.n && (*word.p == ' ' || (unsigned char)*word.p >= 0x80))
        word = str_skip(word, 1);
    if (str_starts(word, "::")) {
        rewrite(out, str_between(text.p, word.p), replace_control);
        buf_adds(out, "\\x3a");
        text = str_skip(word, 1);
    }
    rewrite(out, text, replace_control);
}

static bool replace_json(Buf *out, uint32_t c, Str rest) {
    bool starts_markup = c == '<' && rest.n && strchr("/!sS", *rest.p);
    if (c == '"' || c == '\\' || c == '\n')
        buf_printf(out, "\\%c", c == '\n' ? 'n' : (char)c);
    else if (is_control(c) || starts_markup || (c == '#' && str_starts(rest, "#[")))
        buf_printf(out, "\\u%04x", c);
    else
        return false;
    return true;
}

void escape_json(Buf *out, Str text) {
    buf_addc(out, '"');
    rewrite(out, text, replace_json);
    buf_addc(out, '"');
}

static bool replace_xml(Buf *out, uint32_t c, Str rest) {
    if (!c || c > 0x7F || !strchr("<>&\"'\n", (int)c))
        return replace_control(out, c, rest);
    if (c == '<')
        buf_adds(out, "&lt;");
    else if (c == '>')
        buf_adds(out, "&gt;");
    else if (c == '&')
        buf_adds(out, "&amp;");
    else
        buf_printf(out, "&#%u;", c);
    return true;
}

void escape_xml(Buf *out, Str text) {
    rewrite(out, text, replace_xml);
}

static bool replace_markdown(Buf *out, uint32_t c, Str rest) {
    if (!c || c > 0x7F)
        return replace_control(out, c, rest);
    if (strchr("<>&", (int)c))
        return replace_xml(out, c, rest);
    if (!strchr("\\`*_[]|~$", (int)c))
        return replace_control(out, c, rest);
    buf_printf(out, "\\%c", (char)c);
    return true;
}

/* Whether an emoji's name and a colon come next. Of names with no letter there are only a few, so
 * a time of day stays as it is. */
static bool starts_with_emoji(Str text) {
    static const char *const figures[] = {"+1", "-1", "100", "1234", NULL};
    size_t length = 0;
    bool has_letter = false;
    for (; length < text.n &&
           (is_word(text.p[length]) || text.p[length] == '+' || text.p[length] == '-');
         length++)
        has_letter |= is_letter(text.p[length]);
    return str_starts(str_skip(text, length), ":") &&
           (has_letter || str_index(str_head(text, length), figures) >= 0);
}

static bool ends_in_any_case(Str text, Str ending) {
    return text.n >= ending.n && str_eq_fold(str_skip(text, text.n - ending.n), ending);
}

/* Whether GitHub would make a mention, a link or an emoji across this place. */
static bool joins_on_github(Str before, Str after) {
    if (str_ends(before, "@"))
        return true;
    if (str_ends(before, ":"))
        return str_starts(after, "//") || starts_with_emoji(after);
    if (str_ends(before, "#") || ends_in_any_case(before, STR("GH-")))
        return is_digit(*after.p);
    return *after.p == '.' && ends_in_any_case(before, STR("www"));
}

/* GitHub looks for those in the rendered text, where backslashes and entities are gone. A space of
 * no width keeps them apart. */
void escape_markdown(Buf *out, Str text) {
    size_t written = 0;
    for (size_t at = 1; at < text.n; at++) {
        if (!joins_on_github(str_head(text, at), str_skip(text, at)))
            continue;
        rewrite(out, str_skip(str_head(text, at), written), replace_markdown);
        buf_adds(out, "&#8203;");
        written = at;
    }
    rewrite(out, str_skip(text, written), replace_markdown);
}

static bool replace_csv(Buf *out, uint32_t c, Str rest) {
    if (c != '"')
        return c != '\n' && c != '\t' && replace_control(out, c, rest);
    buf_adds(out, "\"\"");
    return true;
}

void escape_csv(Buf *out, Str text) {
    bool quoted = false;
    for (size_t i = 0; i < text.n; i++)
        quoted = quoted || strchr(",;\"\n\t", text.p[i]);
    if (quoted)
        buf_addc(out, '"');
    if (text.n && strchr("=+-@\t\r", *text.p))
        buf_addc(out, '\'');
    rewrite(out, text, replace_csv);
    if (quoted)
        buf_addc(out, '"');
}

static bool replace_github_message(Buf *out, uint32_t c, Str rest) {
    if (c != '%' && c != '\n' && c != '\r')
        return replace_control(out, c, rest);
    buf_printf(out, "%%%02X", c);
    return true;
}

static bool replace_github_property(Buf *out, uint32_t c, Str rest) {
    if (c != ':' && c != ',')
        return replace_github_message(out, c, rest);
    buf_printf(out, "%%%02X", c);
    return true;
}

void escape_github_message(Buf *out, Str text) {
    rewrite(out, text, replace_github_message);
}

void escape_github_property(Buf *out, Str text) {
    rewrite(out, text, replace_github_property);
}

static bool replace_shell(Buf *out, uint32_t c, Str rest) {
    if (c != '\'')
        return replace_control(out, c, rest);
    buf_adds(out, "'\\''");
    return true;
}

void escape_shell(Buf *out, Str text) {
    bool plain = text.n > 0;
    for (size_t i = 0; i < text.n; i++)
        plain = plain && text.p[i] > 0 && (is_word(text.p[i]) || strchr("-+./:,@%", text.p[i]));
    if (!plain)
        buf_addc(out, '\'');
    rewrite(out, text, replace_shell);
    if (!plain)
        buf_addc(out, '\'');
}

void write_caret(Buf *out, Str line, size_t at) {
    enum { REACH = 100 };
    size_t skipped = at > REACH ? at - REACH / 2 : 0;
    line = str_head(str_skip(line, skipped), (size_t)2 * REACH);
    Buf before = {0};
    escape_terminal(&before, str_head(line, at - skipped));
    buf_adds(out, "\n    ");
    escape_terminal(out, line);
    buf_printf(out, "\n    %*s^", (int)utf8_width(buf_str(&before)), "");
    buf_free(&before);
}
