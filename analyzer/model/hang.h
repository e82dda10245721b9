/* What a hang is, and which records of the log tell of one. */
#pragma once

#include "analyzer/model/record.h"

/* Of the signposts that the watchdog logs from inside the app. */
#define WATCHDOG_SUBSYSTEM "spwatch"

typedef struct {
    const char *subsystem; /* what `log` is asked for */
    const char *phrase;
    /* Of the duration after the phrase, in a line that is logged when the hang ends. A line with 0
     * is logged during the hang, and gives no duration. */
    int32_t resolution_ns;
    bool names_the_app; /* another process logs it, and starts it with "Name [PID]: " */
} HangLine;

/* It ends with a NULL subsystem. */
extern const HangLine hang_lines[];

/* If the draft is one of those lines, makes it an interval of the process that hung. */
bool hang_read_line(Draft *draft);
/* If the draft is a begin or an end of the watchdog's, makes it one of a hang, and dates a begin
 * back to when the hang began, and an end by the time for which the process stood still. */
bool hang_read_watchdog(Draft *draft);
/* Gives a draft that is an interval the name of a hang, and its tier. */
void draft_make_hang(Draft *draft, FieldList *fields);
/* For a hang whose length has become known, or has changed. */
void hang_update_tier(Record *hang);
