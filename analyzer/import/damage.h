/* Finds where a capture was cut, or joined in the middle of a text record, and notes the problem.
 * Zeroed but for the first two is ready. */
#pragma once

#include "analyzer/model/importer.h"

typedef struct {
    Input *input;
    LineParser *parser;

    Record latest;          /* only the format and the stamp of the latest text record */
    uint64_t since_trailer; /* records, whole or not */
} Damage;

/* Looks for a second record in the latest record's own line. */
void damage_check_record(Damage *damage, Str line, uint64_t number);
/* The same for `text`, which is the end of a line. */
void damage_check_text(Damage *damage, Str text, uint64_t number);
/* A trailer says that `count` records came before it. */
void damage_check_count(Damage *damage, uint64_t count, uint64_t number);

/* Whether a last line that is no record could be how one starts. */
bool damage_starts_record(const Damage *damage, Str text);
/* Whether a record of `log`'s text with no line end stops before its name or its message. */
bool damage_is_in_header(const Draft *draft);
/* Whether a dated record's own line surely hides no other. Any thread may ask. */
bool damage_is_ruled_out(Str line);
