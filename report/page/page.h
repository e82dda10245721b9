/* One self-contained HTML page, put together from the files in page/. */
#pragma once

#include "analyzer/base/buf.h"
#include "analyzer/base/embedded.h"

extern const Embedded page_files[];

/* `body` is HTML already. */
void page_write(Buf *out, Str title, Str body);
/* A very long text loses its middle. A mark there gives the count and a hash of the lost bytes, so
 * texts that differ stay apart. */
void page_cut_to_fit(Buf *out, Str text);
/* Cuts it to fit, and escapes it. */
void page_text(Buf *out, Str text);
/* Writes `<tag class="...">text</tag>`; `class` may be NULL. */
void page_element(Buf *out, const char *tag, const char *class, Str text);
/* A button that selects the pin or the cause of that index. With a NULL `list` it is only text. */
void page_selector(Buf *out, const char *list, size_t index, Str text);
/* "12 more NOUNs WHY"; nothing for a count of 0. */
void page_left_out(Buf *out, uint64_t count, const char *noun, const char *why);
