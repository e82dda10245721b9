/* Joins the lines of a message that has several: those after its record's own line, or those before
 * its footer. Zeroed is empty. */
#pragma once

#include "analyzer/model/held_drafts.h"

enum { LONGEST_MESSAGE = 64 * 1024 };

/* The last text record, whose message the next line may continue. */
typedef struct {
    Draft *draft; /* NULL if there is none */
    Draft kept;   /* where it is once its block has gone */
    Arena texts;
    Buf text;
} OpenMessage;

/* Makes the draft stop borrowing from its line. */
void message_keep(OpenMessage *message);
void message_add_line(OpenMessage *message, Str line);
/* Gives the sink the draft, which must not be NULL. */
void message_close(OpenMessage *message, DraftSink sink);
void message_free(OpenMessage *message);

/* Moves the last of the held lines into a footer's draft as its message, which `storage` holds. */
void message_take_above(HeldDrafts *lines, Draft *draft, Buf *storage);
