#include "report/wrap.h"

#include "analyzer/base/escape.h"

size_t wrap_column(const Buf *out) {
    Str all = buf_str(out);
    size_t start = all.n, width = 0;
    while (start && all.p[start - 1] != '\n')
        start--;
    Str line = str_skip(all, start);
    while (line.n) {
        width += utf8_width(str_next(&line, '\033'));
        str_next(&line, 'm'); /* the rest of the colour code */
    }
    return width;
}

void wrap_new_line(Buf *out, size_t indent) {
    while (str_ends(buf_str(out), " "))
        out->n--;
    buf_addc(out, '\n');
    buf_repeat(out, " ", indent);
}

static bool is_figure(Str word) {
    return word.n && is_digit(word.p[word.n - 1]);
}

static bool is_unit(Str word) {
    static const char *const units[] = {"ns",  "us",  "\u00b5s", "ms",    "s",  "min",
                                        "h",   "%",   "ms/s",    "kB",    "MB", "GB",
                                        "KiB", "MiB", "GiB",     "times", NULL};
    while (word.n && strchr(",;:.)", word.p[word.n - 1]))
        word.n--;
    return str_index(word, units) >= 0;
}

/* A word, or a whole figure such as "1.84 s" or "1 of 40". */
static Str next_phrase(Str *text) {
    Str phrase = str_next(text, ' ');
    while (is_figure(phrase)) {
        Str rest = *text;
        Str last = str_next(&rest, ' ');
        if (str_is(last, "of") && rest.n && is_digit(rest.p[0]))
            last = str_next(&rest, ' ');
        else if (!is_unit(last))
            break;
        phrase.n = (size_t)(last.p - phrase.p) + last.n;
        *text = rest;
    }
    return phrase;
}

/* For a word that no line has room for. */
static void add_in_pieces(Buf *out, Str word, size_t indent, size_t width) {
    while (word.n) {
        Str character = word;
        utf8_next(&word);
        character.n -= word.n;
        size_t column = wrap_column(out);
        if (column > indent && column + utf8_width(character) > width)
            wrap_new_line(out, indent);
        buf_add(out, character);
    }
}

void wrap_add(Buf *out, Str text, size_t indent, size_t width) {
    if (!width) {
        escape_terminal(out, text);
        return;
    }
    Buf escaped = {0};
    escape_terminal(&escaped, text);
    for (Str rest = buf_str(&escaped); rest.n;) {
        Str phrase = next_phrase(&rest);
        size_t column = wrap_column(out);
        if (column > indent && column + utf8_width(phrase) > width)
            wrap_new_line(out, indent);
        add_in_pieces(out, phrase, indent, width);
        if (rest.n)
            buf_addc(out, ' ');
    }
    buf_free(&escaped);
}
