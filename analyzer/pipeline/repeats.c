#include "analyzer/pipeline/repeats.h"

void repeats_note_export(Repeats *repeats, Input *input) {
    if (input->supplied_names && !input->lacks_clock)
        VEC_PUSH(repeats->exports, input);
}

bool repeats_is_in_export(const Repeats *repeats, const Draft *draft) {
    const Record *record = &draft->record;
    if (FORMAT_HAS(record, is_export) || record->is_hang || record->kind != RECORD_SIGNPOST)
        return false;
    VEC_EACH (Input *const, input, repeats->exports)
        if (record->time_ns >= (*input)->capture.first_ns &&
            record->time_ns <= (*input)->capture.last_ns &&
            map_find((*input)->supplied_names, draft->name))
            return true;
    return false;
}

void repeats_free(Repeats *repeats) {
    free(repeats->exports.at);
}
