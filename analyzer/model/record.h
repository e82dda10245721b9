/* Everything is a record. A parser fills a Draft, which borrows from the read buffer;
 * record_keep copies it into one counted block, which the rest of the program shares. */
#pragma once

#include "analyzer/base/pool.h"
#include "analyzer/base/stamp.h"
#include "analyzer/model/field_list.h"
#include "analyzer/model/format.h"
#include "analyzer/model/timebase.h"

enum { NO_PID = -1 };
#define PRIVATE_TEXT "<private>"
#define HANG "hang" /* the name that rules know hangs by; of a record, ask `is_hang` */
#define TEST_METRIC "xctest-metric"

typedef enum { RECORD_LOG, RECORD_SIGNPOST, RECORD_INTERVAL, RECORD_DATA, RECORD_LOSS } RecordKind;
typedef enum { EDGE_NONE, EDGE_BEGIN, EDGE_END, EDGE_EVENT } Edge;
typedef enum { SCOPE_PROCESS, SCOPE_THREAD, SCOPE_SYSTEM } IdScope;
typedef enum {
    PAIRING_PAIRED,
    PAIRING_OPEN,
    PAIRING_ORPHAN,
    PAIRING_RESTARTED,
    PAIRING_EVICTED,
    PAIRING_COUNT
} PairingState;
/* What an interval that lacks its end, or its begin, is known to reach to on that side. */
typedef enum {
    REACH_NOTHING,
    REACH_OUTERMOST_RECORD, /* of a capture that may have gone on */
    REACH_EDGE,             /* of the capture */
    REACH_PROCESS_END,
} Reach;
/* Where a record lies, as --start, --end and --last see it. */
typedef enum { SLICE_INSIDE, SLICE_BEFORE, SLICE_AFTER } SliceSide;
typedef enum { LEVEL_NONE, LEVEL_DEFAULT, LEVEL_INFO, LEVEL_DEBUG, LEVEL_ERROR, LEVEL_FAULT } Level;
typedef enum {
    EVENT_NONE,
    EVENT_LOG,
    EVENT_SIGNPOST,
    EVENT_ACTIVITY,
    EVENT_TRANSITION,
    EVENT_STATE,
    EVENT_TIMESYNC,
    EVENT_TRACE,
    EVENT_USER_ACTION,
    EVENT_LOSS
} EventType;

/* The words for the enumerations above, each list ending with NULL. */
extern const char *const edge_names[];
extern const char *const scope_names[];
extern const char *const pairing_names[];
extern const char *const level_names[];
extern const char *const event_type_names[];

/* Who made a topic's records: the input, spwatch itself, or rule file N as OWNER_FILE + N. */
enum { OWNER_INPUT, OWNER_SPWATCH, OWNER_FILE };

/* Memory that the records of one analysis reuse. It outlives them. Zeroed is empty. */
typedef struct {
    Pool pool;
    FieldList scratch;
} RecordStore;

/* Subsystem, category and name, stored once. Later stages index arrays with `index`. */
typedef struct {
    Str subsystem, category, name;
    size_t index;
    uint64_t files; /* bit N: in the scope of rule file N */
    unsigned owner;
    bool is_apples;     /* of the system's own signposts, and no rule or scope names it */
    RecordStore *store; /* may be NULL */
} Topic;

/* A profiler's rows count how long it ran, and nothing that the app did. */
static inline bool topic_is_profile(const Topic *topic) {
    return !topic->subsystem.n &&
           (str_is(topic->name, "time-profile") || str_is(topic->name, "cpu-profile"));
}

typedef struct Record {
    const Topic *topic;
    const Format *format; /* NULL if no input holds it */
    int64_t time_ns,
        start_ns; /* on the merged time line; an unended interval's time is its reach */
    Stamp stamp;  /* as printed; of an interval's start */
    uint64_t id;  /* a signpost's; for a loss notice, how many were lost, or 0 */
    uint64_t thread, line;
    Str process_path, sender_path, message;
    Field *fields;                   /* read them through fields.h */
    struct Record *begin, *end;      /* what made an interval; either may be NULL */
    struct Explanation *explanation; /* owned; NULL unless samples cover the interval */
    const struct SampleSet *samples; /* its own, where its input is a report of stacks */
    uint32_t field_count, refs;
    uint32_t size, fields_size; /* of its two blocks */
    int32_t pid, resolution_ns;
    uint32_t life; /* its process's number in lives.h, or 0 */
    uint16_t input, boot;
    uint8_t kind, edge, scope, pairing, level, event_type, reach, slice_side;
    bool has_thread, has_fields;
    bool ordered_by_start; /* an interval that takes its place in the order at its start */
    bool may_be_cut;       /* the input ends with its message, and with no newline */
    bool word_may_be_key;  /* it may be cut, is one word, and others of its name have keys */
    bool lost_duration;    /* the key that `input` takes its duration from holds none */
    bool spans_loss;       /* a loss notice came while it was open */
    bool states_duration;  /* its own text does, so it needs no stamp for that */
    bool is_hang;          /* an input's interval named HANG that is no signpost's, or its edge */
    bool is_untimed;       /* an interval of which only one moment is known */
    bool is_chain_link;    /* the next of its name would end it, so the last is always open */
    bool was_held_back;    /* it is out of order through no fault of the input's */
} Record;

/* A stream's last record may not be whole yet: its message can go on in the next read. */
typedef enum {
    DELIVERY_ONCE,
    DELIVERY_PREVIEW,       /* as far as it has come, for alerts */
    DELIVERY_AFTER_PREVIEW, /* the same record, now whole */
} Delivery;

typedef struct {
    Record record;
    Str subsystem, category, name;
    const FieldList *fields; /* beyond those in the message; may be NULL */
    const MessageFields
        *message_fields; /* if a parser has them; the message may have changed since */
    Str end_message;     /* of an interval that came whole */
    Str boot_id;
    uint64_t ticks;    /* of the Mach clock; 0 if it gives none */
    Timebase timebase; /* of those, if it is known */
    Stamp ci_stamp;    /* what a CI system put before its line */
    Delivery delivery;
    bool scoped;             /* a scope applies: it is from the unified log */
    bool may_be_others_hang; /* its line was in no scope */
    bool has_read_fields;    /* a rule reads them, so its record gets them at once */
    bool octal;              /* the message writes a backslash as \134 */
} Draft;

typedef struct {
    void (*take)(void *context, Draft *draft);
    void *context;
} DraftSink;

typedef struct {
    void (*take)(void *context, Record *record); /* borrows the record */
    void *context;
} RecordSink;

void draft_reset(Draft *draft, RecordKind kind, const Format *format, uint64_t line);
void draft_set_stamp(Draft *draft, Stamp stamp);
/* Makes a record that is stamped at its end an interval. */
void draft_set_duration(Draft *draft, int64_t duration_ns);

/* For a record that was written that long after what it tells of. */
void draft_date_back(Draft *draft, int64_t by_ns);

/* Points `texts` at each text that the draft borrows, other than its fields'. */
enum { DRAFT_TEXTS = 8 };
void draft_texts(Draft *draft, Str *texts[DRAFT_TEXTS]);
/* Makes it borrow only from the arena. */
void draft_move_to(Draft *draft, Arena *arena);

/* Gives the sink a copy as a preview, unless it has had one. */
void draft_preview(Draft *draft, DraftSink sink);

Record *record_keep(const Draft *draft, const Topic *topic);
/* A copy with its times and its place, and no text but its process's name. */
Record *record_outline(const Record *record);
/* A reference to all that a row needs of it: its place and, if it has one, its cause. */
Record *record_keep_place(Record *record);
/* An open interval that starts with `begin`, or an orphan if only `end` is given. */
Record *interval_new(const Topic *topic, Record *begin, Record *end);
/* `end` is NULL unless the state is PAIRING_PAIRED. */
void interval_close(Record *interval, PairingState state, Record *end, int64_t time_ns);

/* Takes its message apart; fields.h calls it when a field is first asked for. */
void record_parse_fields(Record *record);
/* Gives a record that has no begin or end a field, in place of any with that key. */
void record_put_field(Record *record, Str key, Str text);
void record_store_free(RecordStore *store);

void record_destroy(Record *record);
/* Both accept NULL. */
static inline Record *record_ref(Record *record) {
    if (record)
        record->refs++;
    return record;
}
static inline void record_unref(Record *record) {
    if (record && !--record->refs)
        record_destroy(record);
}

static inline bool record_is_edge(const Record *record) {
    return record->edge == EDGE_BEGIN || record->edge == EDGE_END;
}
/* Whether it is a signpost, or an interval that signposts made without a rule. */
static inline bool record_is_of_signposts(const Record *record) {
    return record->event_type == EVENT_SIGNPOST && record->topic->owner == OWNER_INPUT;
}
static inline bool record_is_ours(const Record *record) {
    return record->topic->owner == OWNER_SPWATCH;
}
static inline int64_t record_order_ns(const Record *record) {
    return record->ordered_by_start ? record->start_ns : record->time_ns;
}
static inline bool record_has_duration(const Record *record) {
    return record->kind == RECORD_INTERVAL && record->pairing == PAIRING_PAIRED &&
           ((record->stamp.kind != STAMP_NONE && !record->is_untimed) || record->states_duration);
}
/* Whether it is still open, and has lasted at least its record_duration_ms. */
static inline bool record_is_unended(const Record *record) {
    return record->pairing == PAIRING_OPEN && record->reach != REACH_NOTHING &&
           record->stamp.kind != STAMP_NONE;
}
static inline bool record_has_extent(const Record *record) {
    return record_has_duration(record) || record_is_unended(record);
}
static inline double record_duration_ms(const Record *record) {
    return ns_to_ms(record->time_ns - record->start_ns);
}
/* An interval's own stamp is its start's. */
static inline Stamp record_end_stamp(const Record *record) {
    return stamp_plus(record->stamp, record->time_ns - record->start_ns);
}
/* Roughly the memory that holding it costs. */
static inline size_t record_bytes(const Record *record) {
    return (size_t)record->size + record->fields_size;
}
