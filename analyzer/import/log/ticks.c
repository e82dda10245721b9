/* Times the records of `log`'s JSON styles by their Mach ticks, which never step. A record waits
 * here while its stamp fits no timebase, until a later one decides. */
#include "analyzer/import/log/log.h"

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
    draft->timebase = boot->timebase;
    if (boot->timebase.numer)
        record->resolution_ns = timebase_resolution_ns(boot->timebase);
    return true;
}

static void flush(Finishing *ticks) {
    Boot **boots = ticks->state; /* of the held drafts */
    for (size_t i = 0; i < ticks->held.drafts.n; i++) {
        if (boots[i] && boot_assume_timebase(boots[i]))
            input_note(ticks->input, PROBLEM_ASSUMED_TIMEBASE, 0, NULL);
        place(boots[i], &ticks->held.drafts.at[i], true);
    }
    held_release(&ticks->held, ticks->sink);
}

static void take(Finishing *ticks, Draft *draft) {
    Boot **boots = ticks->state;
    Boot *boot = NULL;
    /* A notice with no time of its own takes that of the record before it. */
    if (draft->record.kind == RECORD_LOSS && draft->record.stamp.kind == STAMP_NONE)
        flush(ticks);
    if (draft->ticks)
        boot = boots_observe(ticks->boots, draft->boot_id, draft->ticks, draft->record.stamp.ns);
    if (!ticks->held.drafts.n && place(boot, draft, false)) {
        ticks->sink.take(ticks->sink.context, draft);
        return;
    }
    draft->record.boot = boot ? boot->index : 0;
    boots[ticks->held.drafts.n] = boot;
    held_add(&ticks->held, draft);
    if (boots[0]->timebase.numer || ticks->held.drafts.n == MOST_HELD)
        flush(ticks);
}

static void preview(Finishing *ticks) {
    held_preview(&ticks->held, ticks->sink);
}

const Finisher ticks_finisher = {
    .state_size = sizeof(Boot *[MOST_HELD]), .take = take, .preview = preview, .flush = flush};
