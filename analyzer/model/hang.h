/* What a hang is, and which of the system's log lines tell of one. */
#pragma once

#include "analyzer/model/record.h"

typedef struct {
    const char *phrase;          /* what `log` is asked for */
    const char *before_duration; /* the line is logged when the hang ends */
    int32_t resolution_ns;
} HangLine;

/* It ends with a NULL phrase. */
extern const HangLine hang_lines[];

/* If the draft is one of those lines, makes it an interval of the duration that it states. */
bool hang_read_line(Draft *draft);
/* Gives a draft that has a duration the name of a hang, and its tier. */
void draft_make_hang(Draft *draft, FieldList *fields);
