/* What later stages may know of the format that a record came in. Each importer defines its own. */
#pragma once

#include "analyzer/base/str.h"

typedef struct {
    const char *name; /* for --input-format */
    bool is_from_log; /* one of `log`'s own styles */
    bool is_json;
    bool has_long_messages; /* a line with no prefix goes on with the message above it */
    bool has_only_milliseconds;
    bool needs_mapping; /* only a rule file's `input` can name and time its records */
    /* Its importer has dropped repeated rows, and says itself what time the input covers. */
    bool is_export;
    bool may_name_device; /* before a process's name, with only a space between them */
    bool is_of_one_app;
    bool has_footers; /* a message has no prefix, and its metadata may follow on the next line */

    /* For the reader. Each may be NULL. */
    const struct Finisher *finisher;
    /* What is wrong with a line among its own, if that is one of them damaged; else NULL.
     * `is_record` says that a format other than `log`'s would take it. */
    const char *(*damage_of)(Str line, bool is_record);
    /* Whether one of its lines could start so, other than with a date. */
    bool (*could_start)(Str text);
} Format;

/* For a record or an input, whose format may be NULL. */
#define FORMAT_HAS(owner, trait) ((owner)->format && (owner)->format->trait)

/* These accept NULL. */
static inline bool format_is_log_text(const Format *format) {
    return format && format->is_from_log && format->has_long_messages;
}
static inline bool format_is_log_json(const Format *format) {
    return format && format->is_from_log && format->is_json;
}
static inline bool format_is_plain(const Format *format) {
    return format && format->needs_mapping && !format->is_json;
}
