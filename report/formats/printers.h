/* The formats for people and for CI. Each prints every entry of a document, and knows nothing of
 * what it was built from. */
#pragma once

#include "report/document/document.h"

typedef void Printer(Buf *out, const Document *document);
Printer print_text, print_markdown, print_junit, print_annotations, print_page;

/* As print_text would with no terminal, for a format that holds plain text. */
void print_text_entries(Buf *out, Entries entries);
/* To fit a terminal of `screen_width` columns (0: any), a table loses a last column that has no
 * heading, then gives long names a line of their own, and at last becomes a list. */
void print_text_grid(Buf *out, const Grid *grid, size_t indent, size_t screen_width);
/* The code that a terminal takes for it. */
const char *verdict_colour(Verdict verdict);
