/* Log text is data: each function writes it so that it stays text where it lands.
 * All of them turn bytes that are not UTF-8 into U+FFFD. */
#pragma once

#include "analyzer/base/buf.h"

typedef void Escape(Buf *out, Str text);

/* Changes nothing else. */
Escape escape_utf8;
/* One line with no control characters, which a CI runner cannot take for a command either. */
Escape escape_terminal;
/* A JSON string with its quotes, also safe inside an HTML script element. */
Escape escape_json;
/* XML or HTML text, or an attribute's value. */
Escape escape_xml;
/* Inline Markdown, table cells included. */
Escape escape_markdown;
/* A CSV text cell that a spreadsheet will not run. */
Escape escape_csv;
/* The message, and a property, of a GitHub workflow command. */
Escape escape_github_message;
Escape escape_github_property;
/* One word of a command that a person may paste into a shell. */
Escape escape_shell;

/* Removes one character from a string that is not empty. An invalid byte gives U+FFFD. */
uint32_t utf8_next(Str *s);
/* Whether they differ at most in how accents are composed, as a file's name may from a typed one.
 */
bool utf8_is_same(Str a, Str b);
/* Terminal columns, counting East Asian characters and emoji as two, and marks as none. */
size_t utf8_width(Str s);
/* The longest start of `s` that fits `width` columns. */
Str utf8_fit(Str s, size_t width);
/* The longest start of `s` that has at most so many bytes, and splits no character. */
Str utf8_head(Str s, size_t bytes);

/* Appends the line, and under it a caret at byte `at`. */
void write_caret(Buf *out, Str line, size_t at);
