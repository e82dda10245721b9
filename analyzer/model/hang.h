/* What a hang is, and which of the system's log lines tell of one. */
#pragma once

#include "analyzer/model/record.h"

/* Of the signposts that the watchdog logs from inside the app. */
#define WATCHDOG_SUBSYSTEM "spwatch"

typedef struct {
    const char *subsystem; /* what `log` is asked for */
    bool names_the_app;    /* another process logs it, so it has not the app's name or pid */
    const char *phrase;
    const char *before_duration; /* the line is logged when the hang ends */
    int32_t resolution_ns;
} HangLine;

/* It ends with a NULL phrase. */
extern const HangLine hang_lines[];

/* If the draft is one of those lines, makes it an interval of the duration that it states. */
bool hang_read_line(Draft *draft);
/* Gives a draft that has a duration the name of a hang, and its tier. */
void draft_make_hang(Draft *draft, FieldList *fields);
