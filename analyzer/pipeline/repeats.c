#include "analyzer/pipeline/repeats.h"

void repeats_note_export(Repeats *repeats, Input *input) {
    if (input->supplied_names && !input->lacks_clock)
        VEC_PUSH(repeats->exports, input);
}

bool repeats_is_in_export(const Repeats *repeats, const Draft *draft) {
    const Record *record = &draft->record;
    if (FORMAT_HAS(record, is_export) || (!record->is_hang && record->kind != RECORD_SIGNPOST))
        return false;
    VEC_EACH (Input *const, input, repeats->exports)
        if (record->time_ns >= (*input)->capture.first_ns &&
            record->time_ns <= (*input)->capture.last_ns &&
            map_find((*input)->supplied_names, draft->name))
            return true;
    return false;
}

/* A main thread cannot hang twice at once, so a line whose hang mostly overlaps another's repeats
 * it. */
bool repeats_is_known_hang(Repeats *repeats, const Record *hang) {
    if (hang->stamp.kind == STAMP_NONE)
        return false;
    for (size_t i = 0; i < MIN_OF(repeats->hang_count, COUNT_OF(repeats->recent_hangs)); i++) {
        int64_t shared_ns = MIN_OF(hang->time_ns, repeats->recent_hangs[i].end_ns) -
                            MAX_OF(hang->start_ns, repeats->recent_hangs[i].start_ns);
        if (repeats->recent_hangs[i].pid == hang->pid &&
            shared_ns >= (hang->time_ns - hang->start_ns) / 2)
            return true;
    }
    size_t slot = repeats->hang_count++ % COUNT_OF(repeats->recent_hangs);
    repeats->recent_hangs[slot].pid = hang->pid;
    repeats->recent_hangs[slot].start_ns = hang->start_ns;
    repeats->recent_hangs[slot].end_ns = hang->time_ns;
    return false;
}

void repeats_free(Repeats *repeats) {
    free(repeats->exports.at);
}
