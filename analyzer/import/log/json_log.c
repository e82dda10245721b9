/* `log`'s json and ndjson styles. */
#include "analyzer/import/log/log.h"

enum { JSON, NDJSON };
static const Format formats[] = {
    [JSON] = {.name = "json", .is_from_log = true, .is_json = true, .finisher = &ticks_finisher},
    [NDJSON] = {.name = "ndjson",
                .is_from_log = true,
                .is_json = true,
                .finisher = &ticks_finisher},
    {0},
};

enum {
    EVENT_TYPE,
    TIMESTAMP,
    TICKS,
    BOOT,
    SUBSYSTEM,
    CATEGORY,
    MESSAGE,
    MESSAGE_TYPE,
    PID,
    THREAD,
    PROCESS_PATH,
    SENDER_PATH,
    NAME,
    ID,
    EDGE,
    SCOPE,
    LOSS_COUNT,
    FINISHED,
    TRAILER_COUNT,
    KEY_COUNT
};
static const char *const keys[] = {
    "eventType",        "timestamp",       "machTimestamp", "bootUUID",   "subsystem",
    "category",         "eventMessage",    "messageType",   "processID",  "threadID",
    "processImagePath", "senderImagePath", "signpostName",  "signpostID", "signpostType",
    "signpostScope",    "lossCount",       "finished",      "count",      NULL};

static bool whole_number(Str digits, uint64_t *value) {
    bool negative = str_eat(&digits, "-"); /* an id that passed through a signed integer */
    bool is_number = str_eat(&digits, "0x") ? eat_hex(&digits, value) : eat_decimal(&digits, value);
    if (!is_number || digits.n)
        return false;
    if (negative)
        *value = 0 - *value;
    return true;
}

/* Levels start with a capital letter. */
static uint8_t word_index(Str word, const char *const *words) {
    for (uint8_t i = 0; word.n && words[i]; i++)
        if ((*word.p | 0x20) == *words[i] && str_is(str_skip(word, 1), words[i] + 1))
            return i;
    return 0;
}

/* Returns what is wrong with the picked record, or NULL. */
static const char *fill(const Str *picked, StampReader *stamps, Draft *draft) {
    Record *record = &draft->record;
    draft->scoped = true;
    draft->subsystem = picked[SUBSYSTEM];
    draft->category = picked[CATEGORY];
    record->event_type = word_index(picked[EVENT_TYPE], event_type_names);
    record->level = word_index(picked[MESSAGE_TYPE], level_names);
    record->message = picked[MESSAGE];
    record->process_path = picked[PROCESS_PATH];
    record->sender_path = picked[SENDER_PATH];
    record->has_thread = whole_number(picked[THREAD], &record->thread);
    uint64_t number;
    if (whole_number(picked[PID], &number) && number <= INT32_MAX)
        record->pid = (int32_t)number;

    Stamp stamp;
    Str when = picked[TIMESTAMP];
    if (stamp_eat(stamps, &when, &stamp)) {
        draft_set_stamp(draft, stamp);
        draft->boot_id = picked[BOOT];
        if (whole_number(picked[TICKS], &number))
            draft->ticks = number;
    }
    if (record->event_type == EVENT_LOSS) {
        record->kind = RECORD_LOSS;
        if (!whole_number(picked[LOSS_COUNT], &record->id))
            record->id = 0;
        return NULL;
    }
    if (record->stamp.kind == STAMP_NONE)
        return "a record with no readable \"timestamp\"";
    if (record->event_type != EVENT_SIGNPOST)
        return NULL;
    record->kind = RECORD_SIGNPOST;
    record->edge = word_index(picked[EDGE], edge_names);
    record->scope = word_index(picked[SCOPE], scope_names);
    draft->name = picked[NAME];
    bool has_id = whole_number(picked[ID], &record->id) || record->edge == EDGE_EVENT;
    if (!has_id)
        return "a signpost whose \"signpostID\" is not a whole 64-bit number";
    return record->edge && draft->name.n
               ? NULL
               : "a signpost with no \"signpostName\" or \"signpostType\"";
}

/* {"count":4,"finished":1} */
static bool read_trailer(const Str *picked, Str object, Draft *draft) {
    return !picked[EVENT_TYPE].n && picked[FINISHED].n && object.n < 64 &&
           whole_number(picked[TRAILER_COUNT], &draft->record.id);
}

static bool is_record(const Str *picked) {
    return str_ends(picked[EVENT_TYPE], "Event") || (picked[PROCESS_PATH].p && picked[MESSAGE].p);
}

static LineKind parse_line(LineParser *parser, Str object, Draft *draft) {
    object = str_trim_right(object);
    if (!str_starts(object, "{") || !str_ends(object, "}"))
        return LINE_OTHER;
    if (!parser->picker)
        parser->picker = json_picker_new(keys);
    Str picked[KEY_COUNT];
    if (!json_pick(parser->picker, object, parser->texts, picked))
        return LINE_OTHER;
    bool is_indented = object.n > 1 && object.p[1] == '\n';
    draft_reset(draft, RECORD_LOG, is_indented ? &formats[JSON] : &formats[NDJSON], 0);
    if (read_trailer(picked, object, draft))
        return LINE_TRAILER;
    if (!is_record(picked))
        return LINE_OTHER;
    parser->problem = fill(picked, &parser->stamps, draft);
    if (line_stamp_is_undecided(parser, draft))
        return LINE_DEFERRED;
    return parser->problem ? LINE_BROKEN : LINE_RECORD;
}

const Importer json_log_importer = {.formats = formats, .parse_line = parse_line};
