/* Times the records of `log`'s JSON styles by their Mach ticks, which never step. A record waits
 * here while its stamp fits no timebase, until a later one decides. Zeroed but for the first three
 * is ready. */
#pragma once

#include "analyzer/model/input.h"
#include "analyzer/model/timebase.h"

typedef struct {
    Boots *boots;
    const Input *input;
    DraftSink sink;

    VEC(struct HeldDraft {
        Draft draft;
        Boot *boot;
    })
    held;
    Arena held_texts;
} Ticks;

void ticks_take(Ticks *ticks, Draft *draft);
/* Gives the sink a preview of each record that waits, timed by its stamp. */
void ticks_preview(Ticks *ticks);
/* Lets go of the records that wait. */
void ticks_flush(Ticks *ticks);
void ticks_free(Ticks *ticks);
