/* The fields that every record may have, whatever its message says. */
#pragma once

#include "analyzer/expr/value.h"
#include "analyzer/model/input.h"

typedef enum {
    BUILTIN_NONE,
    BUILTIN_TIME,
    BUILTIN_START,
    BUILTIN_DURATION,
    BUILTIN_ELAPSED,
    BUILTIN_RESOLUTION,
    BUILTIN_OUTCOME,
    BUILTIN_PAIRING,
    BUILTIN_THREAD,
    BUILTIN_MESSAGE,
    BUILTIN_MESSAGE_TYPE,
    BUILTIN_SIGNPOST_TYPE,
    BUILTIN_SENDER,
    BUILTIN_SENDER_PATH,
    BUILTIN_NAME,
    BUILTIN_SUBSYSTEM,
    BUILTIN_CATEGORY,
    BUILTIN_PROCESS,
    BUILTIN_PROCESS_PATH,
    BUILTIN_PID,
    BUILTIN_EVENT_TYPE,
    BUILTIN_SIGNPOST_NAME,
    BUILTIN_SIGNPOST_ID,
    BUILTIN_SIGNPOST_SCOPE,
    BUILTIN_CAUSE_FUNCTION,
    BUILTIN_CAUSE_CLASS,
    BUILTIN_CAUSE_FILE,
    BUILTIN_CAUSE_LINE,
    BUILTIN_CAUSE_CALL,
    BUILTIN_CAUSE_ACTIVITY,
    BUILTIN_CAUSE_CERTAINTY,
    BUILTIN_CAUSE_THREAD,
} Builtin;

Builtin builtin_named(Str name);
void builtin_offer_names(Nearest *nearest);
static inline bool builtin_is_duration(Builtin builtin) {
    return builtin == BUILTIN_DURATION || builtin == BUILTIN_ELAPSED ||
           builtin == BUILTIN_RESOLUTION;
}
static inline bool builtin_is_of_cause(Builtin builtin) {
    return builtin >= BUILTIN_CAUSE_FUNCTION;
}
/* A moment or a duration. */
static inline bool builtin_is_time(Builtin builtin) {
    return builtin == BUILTIN_TIME || builtin == BUILTIN_START || builtin_is_duration(builtin);
}
/* Whether a signpost's begin and its end always agree on it. */
bool builtin_is_same_at_both_ends(Builtin builtin);
/* The words that it is compared with, which need no quotes; NULL if it has none. */
const char *const *builtin_words(Builtin builtin);

/* For a built-in that is a time: its milliseconds, or NAN if the record has none. */
static inline double builtin_ms(Builtin builtin, const Record *record, bool at_begin,
                                const Inputs *inputs) {
    if (builtin == BUILTIN_DURATION)
        return !at_begin && record_has_duration(record) ? record_duration_ms(record) : NAN;
    if (builtin == BUILTIN_RESOLUTION)
        return record->resolution_ns > 0 ? ns_to_ms(record->resolution_ns) : NAN;
    if (record->stamp.kind == STAMP_NONE)
        return NAN;
    bool is_orphan = record->pairing == PAIRING_ORPHAN;
    int64_t time_ns = at_begin ? record->start_ns : record->time_ns;
    if (builtin == BUILTIN_TIME)
        return at_begin || is_orphan || record->pairing == PAIRING_PAIRED ? ns_to_ms(time_ns) : NAN;
    if (builtin == BUILTIN_START)
        return is_orphan ? NAN : ns_to_ms(record->start_ns);
    return ns_to_ms(time_ns - inputs->at[record->input]->first_ns);
}

/* With `at_begin`, an interval is seen as it was when it opened. */
Value builtin_value(Builtin builtin, Record *record, bool at_begin, const Inputs *inputs);
