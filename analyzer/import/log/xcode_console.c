/* A paste from Xcode's console. A message has no prefix, and its metadata, if any, follows it on a
 * line of its own. */
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/log/log.h"

static const Format formats[] = {
    {.name = "xcode", .has_long_messages = true, .is_of_one_app = true, .has_footers = true}, {0}};

enum { TYPE, TIMESTAMP, PROCESS, LIBRARY, SUBSYSTEM, CATEGORY, THREAD, PID };
static const char *const keys[] = {"Type",     "Timestamp", "Process", "Library", "Subsystem",
                                   "Category", "TID",       "PID",     NULL};

static bool read_timestamp(LineParser *parser, Str value, Draft *draft) {
    Stamp stamp;
    if (!stamp_eat(&parser->stamps, &value, &stamp) || value.n)
        return false;
    draft_set_stamp(draft, stamp);
    return true;
}

static bool read_part(LineParser *parser, int key, Str value, Draft *draft) {
    Record *record = &draft->record;
    switch (key) {
    case TYPE:
        record->level = (uint8_t)neighbours_level(value);
        return record->level || str_is(value, "stdio");
    case TIMESTAMP: return read_timestamp(parser, value, draft);
    case PROCESS: record->process_path = value; return true;
    case LIBRARY: record->sender_path = value; return true;
    case SUBSYSTEM: draft->subsystem = value; return true;
    case CATEGORY: draft->category = value; return true;
    case THREAD:
        record->has_thread = str_eat(&value, "0x") && eat_hex(&value, &record->thread);
        return record->has_thread;
    case PID: return eat_pid(&value, draft);
    default: return false;
    }
}

/* "Type: Error | Timestamp: 2026-03-02 14:00:05.000000+01:00 | Process: App | TID: 0x10" */
static bool parse_metadata(LineParser *parser, Str text, Draft *draft) {
    if (!text.n || !strchr("TPLSC", *text.p))
        return false;
    if (str_has(text, NO_BREAK_SPACE))
        text = with_mended_spaces(parser->texts, text);
    draft_reset(draft, RECORD_LOG, formats, 0);
    draft->record.event_type = EVENT_LOG;
    size_t part_count = 0;
    int key = -1;
    for (; text.n; part_count++) {
        Str part = str_trim(str_next(&text, '|')), name;
        key = str_cut(&part, ":", &name) ? str_index(name, keys) : -1;
        if (!read_part(parser, key, str_trim(part), draft))
            return false;
    }
    draft->scoped = draft->subsystem.n > 0;
    /* Any log could have a line such as "Process: App". */
    bool is_telling = key == TYPE || key == TIMESTAMP || key == THREAD;
    return part_count > 1 || parser->previous_format == formats ||
           (is_telling && !parser->previous_format);
}

const Importer xcode_importer = {.formats = formats, .parse_footer = parse_metadata};
