#include "analyzer/import/log/ticks.h"

enum { MOST_HELD = 32 };

/* `boot` is NULL for a record that has no ticks. */
static bool place(Boot *boot, Draft *draft, bool force) {
    Record *record = &draft->record;
    if (!boot)
        return true;
    record->boot = boot->index;
    if (!boot_place(boot, draft->ticks, record->stamp.ns, force, &record->time_ns))
        return false;
    record->start_ns = record->time_ns;
    if (boot->timebase.numer)
        record->resolution_ns = timebase_resolution_ns(boot->timebase);
    return true;
}

void ticks_flush(Ticks *ticks) {
    VEC_EACH (struct HeldDraft, held, ticks->held) {
        if (held->boot && boot_assume_timebase(held->boot))
            input_note(ticks->input, PROBLEM_ASSUMED_TIMEBASE, 0, NULL);
        place(held->boot, &held->draft, true);
        ticks->sink.take(ticks->sink.context, &held->draft);
    }
    ticks->held.n = 0;
    arena_clear(&ticks->held_texts);
}

void ticks_take(Ticks *ticks, Draft *draft) {
    Boot *boot = NULL;
    if (draft->ticks)
        boot = boots_observe(ticks->boots, draft->boot_id, draft->ticks, draft->record.stamp.ns);
    if (!ticks->held.n && place(boot, draft, false)) {
        ticks->sink.take(ticks->sink.context, draft);
        return;
    }
    draft->record.boot = boot ? boot->index : 0;
    draft_move_to(draft, &ticks->held_texts);
    VEC_PUSH(ticks->held, (struct HeldDraft){.draft = *draft, .boot = boot});
    if (ticks->held.at[0].boot->timebase.numer || ticks->held.n == MOST_HELD)
        ticks_flush(ticks);
}

void ticks_preview(Ticks *ticks) {
    VEC_EACH (struct HeldDraft, held, ticks->held)
        draft_preview(&held->draft, ticks->sink);
}

void ticks_free(Ticks *ticks) {
    free(ticks->held.at);
    arena_free(&ticks->held_texts);
}
