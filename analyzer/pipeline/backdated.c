#include "analyzer/pipeline/backdated.h"

#define BEGIN_MARK "signpost.description#____#begin_time#_##_#"
#define END_MARK "signpost.description#____#end_time#_##_#"

/* 0 if the message has none. */
static uint64_t ticks_after(Str message, const char *mark) {
    Str before;
    uint64_t ticks;
    return str_cut(&message, mark, &before) && eat_decimal(&message, &ticks) ? ticks : 0;
}

void backdated_apply(Draft *draft, Timebase timebase, const Input *input) {
    Record *record = &draft->record;
    uint64_t begin = ticks_after(record->message, BEGIN_MARK);
    uint64_t end = ticks_after(record->message, END_MARK);
    /* A text style has no ticks of its own, so there the end is taken as the time of writing. */
    uint64_t written = draft->ticks ? draft->ticks : end;
    end = end ? end : written;
    uint64_t own = record->edge == EDGE_END ? end : begin;
    if (!own || own > end || end > written || (record->edge == EDGE_END && end == written))
        return;
    timebase = draft->timebase.numer ? draft->timebase : timebase;
    if (!timebase.numer) {
        timebase = TIMEBASE_APPLE_SILICON;
        input_note(input, PROBLEM_ASSUMED_TIMEBASE, 0, NULL);
    }
    if (record_is_edge(record)) {
        draft_date_back(draft, timebase_ns(timebase, own, written));
        return;
    }
    draft_date_back(draft, timebase_ns(timebase, end, written));
    draft_set_duration(draft, timebase_ns(timebase, begin, end));
    record->edge = EDGE_NONE;
    record->resolution_ns = timebase_resolution_ns(timebase);
}
