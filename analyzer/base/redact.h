/* --redact: what an output may show of a text. A text that may not be shown becomes a token. Tokens
 * are numbered as their texts first come, so one says nothing of its text but where it recurs.
 *
 * Every function takes a NULL redactor, and then changes nothing. One thread uses a redactor. */
#pragma once

#include "analyzer/base/buf.h"

typedef struct Redactor Redactor;

typedef enum {
    TEXT_FIGURE,      /* a value that a rule reads, or whose key has a unit: any number stays */
    TEXT_FREE,        /* anything else from the log: only a number with its unit stays */
    TEXT_WORD,        /* an outcome or a label: a plain word stays too */
    TEXT_KEY,         /* of a field: a plain word stays too, or a key that a rule reads */
    TEXT_NESTED_KEY,  /* the same, but JSON's nesting made its dots: each part is judged alone */
    TEXT_NAME,        /* of a record, process or function, or a rule's own words: it stays */
    TEXT_SOURCE_PATH, /* its part below the working directory stays, or else its base name */
    TEXT_PATH,        /* of a program or a sample: its base name stays */
    TEXT_INPUT,   /* its name, since even a base name may be a person's: only spwatch's own stay */
    TEXT_THREAD,  /* its title: only the main one is told */
    TEXT_VERSION, /* of an app, as its own report gives it: digits, dots and a build's number stay
                   */
    TEXT_FIELD,   /* in a sentence, the value of the key that was tagged before it */
    TEXT_REASON,  /* it can quote paths and other programs, so a cure takes its place */
    TEXT_SECRET,  /* always a token */
} TextKind;

/* It lives in the arena. */
Redactor *redactor_new(Arena *arena);
/* The key stays from now on, and so do the numbers under it. */
void redactor_add_read_key(Redactor *redactor, Str key);
/* The kind of a field's value, given its key as it is shown. */
TextKind redactor_kind_under(const Redactor *redactor, Str key);

/* The text, a part of it, or a token that lives as long as the redactor. */
Str redact(Redactor *redactor, TextKind kind, Str text);
/* Appends the text with a token for each home folder, since even a name can hold one. */
void redact_home_folders(Buf *out, Redactor *redactor, Str text);
/* Whether over half of its tokens are left, so that some can go to texts that may never be shown.
 */
bool redactor_has_plenty(const Redactor *redactor);
