/* A sentence in which each quoted text knows its kind. Whoever words a sentence tags what it
 * quotes, and needs no redactor. The output resolves the tags: a document, a JsonOut, or the
 * terminal.
 *
 * A tag is made of bytes that UTF-8 never has. One that is cut off reaches to the end. */
#pragma once

#include "analyzer/base/redact.h"

void write_tagged(Buf *out, TextKind kind, Str text);
Str str_keep_tagged(Arena *arena, TextKind kind, Str text);
/* Starts or ends a part that only a redacted output has, to make up for what a token hides. */
void write_aside_tag(Buf *out);

/* The sentence as an output may show it. With a NULL redactor it only loses its tags. The result is
 * the sentence itself, or else lies in `scratch`, which it empties first. */
Str tagged_resolve(Buf *scratch, Redactor *redactor, Str sentence);
