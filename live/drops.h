/* Hears of the messages that `log stream` drops. Only its text styles tell of them, so a text
 * stream runs beside the ndjson one. Its notices are put among the other's lines, where a reader
 * and a recording take them as they would in any log. */
#pragma once

#include "analyzer/base/child.h"

/* Zeroed is one that was never started. */
typedef struct {
    Child log;
    Buf notices; /* that wait for the other stream to end a line */
    bool is_inside_line;
    bool has_failed; /* it ended unasked, or was killed, so drops may have gone unheard */
} Drops;

/* `stream_argv` is the ndjson stream's. Free it even if this fails. */
bool drops_start(Drops *drops, const TextList *stream_argv, Buf *error);
void drops_free(Drops *drops);

void drops_listen(Drops *drops);
bool drops_has_ended(const Drops *drops);
/* Adds what it has heard to the other stream's latest bytes, which may be none. With
 * `are_last`, nothing is kept for later. */
void drops_add_notices(Drops *drops, Buf *bytes, bool are_last);
void drops_stop(Drops *drops);
/* Stops it and waits. Says whether it still told of a drop. */
bool drops_finish(Drops *drops);
