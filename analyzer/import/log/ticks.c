#include "analyzer/import/log/ticks.h"

#include "analyzer/model/held_drafts.h"

enum { MOST_HELD = 32 };

typedef struct {
    FinisherPlan plan;
    HeldDrafts held;
    Boot *boots[MOST_HELD]; /* of those */
} Ticks;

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

static void flush(void *state) {
    Ticks *ticks = state;
    for (size_t i = 0; i < ticks->held.drafts.n; i++) {
        if (ticks->boots[i] && boot_assume_timebase(ticks->boots[i]))
            input_note(ticks->plan.input, PROBLEM_ASSUMED_TIMEBASE, 0, NULL);
        place(ticks->boots[i], &ticks->held.drafts.at[i], true);
    }
    held_release(&ticks->held, ticks->plan.sink);
}

static void take(void *state, Draft *draft) {
    Ticks *ticks = state;
    Boot *boot = NULL;
    /* A notice with no time of its own takes that of the record before it. */
    if (draft->record.kind == RECORD_LOSS && draft->record.stamp.kind == STAMP_NONE)
        flush(ticks);
    if (draft->ticks)
        boot =
            boots_observe(ticks->plan.boots, draft->boot_id, draft->ticks, draft->record.stamp.ns);
    if (!ticks->held.drafts.n && place(boot, draft, false)) {
        ticks->plan.sink.take(ticks->plan.sink.context, draft);
        return;
    }
    draft->record.boot = boot ? boot->index : 0;
    ticks->boots[ticks->held.drafts.n] = boot;
    held_add(&ticks->held, draft);
    if (ticks->boots[0]->timebase.numer || ticks->held.drafts.n == MOST_HELD)
        flush(ticks);
}

static void preview(void *state) {
    Ticks *ticks = state;
    held_preview(&ticks->held, ticks->plan.sink);
}

static void *create(FinisherPlan plan) {
    Ticks *ticks = NEW(Ticks);
    ticks->plan = plan;
    return ticks;
}

static void destroy(void *state) {
    Ticks *ticks = state;
    held_free(&ticks->held);
    free(ticks);
}

const Finisher ticks_finisher = {
    .create = create, .take = take, .preview = preview, .flush = flush, .destroy = destroy};
