/* `log`'s default, compact and syslog styles, and NSLog, which resembles compact. */
#include "analyzer/import/log/log.h"

/* A prefix is looked for no further than this into what remains of a line. */
enum { LONGEST_PREFIX = 400 };
#define EXCLUSIVE_ID UINT64_C(0xEEEEB0B5B2B2EEEE)

#define BAD_LINE "a log line that is malformed or cut off"

/* Whether a line that is no record looks like a damaged one rather than part of a message. */
static bool looks_cut(Str line) {
    Str shape = STR("0000-00-00 00:00:00.0");
    size_t matched = str_shape_length(line, shape);
    bool has_odd_space = matched == strlen("0000-00-00") && matched < line.n &&
                         (unsigned char)line.p[matched] >= 0x80;
    return matched == shape.n || (matched == line.n && matched > 4) || has_odd_space;
}

/* A line that is shaped like NSLog's and has a signpost is a compact one that lost its type. */
static const char *damage_of(Str line, bool is_record) {
    bool is_damaged = (!is_record && looks_cut(line)) || str_has(line, "[spid ");
    return is_damaged ? BAD_LINE : NULL;
}

enum { DEFAULT, COMPACT, SYSLOG, NSLOG };
static const Format formats[] = {
    [DEFAULT] = {.name = "default",
                 .is_from_log = true,
                 .has_long_messages = true,
                 .damage_of = damage_of},
    [COMPACT] = {.name = "compact",
                 .is_from_log = true,
                 .has_long_messages = true,
                 .damage_of = damage_of,
                 .has_only_milliseconds = true},
    [SYSLOG] = {.name = "syslog",
                .is_from_log = true,
                .has_long_messages = true,
                .damage_of = damage_of},
    [NSLOG] = {.name = "nslog", .has_long_messages = true},
    {0},
};

typedef struct {
    const char *compact, *full;
    EventType event_type;
    Level level;
} LineType;

static const LineType line_types[] = {
    {"Sp", "Signpost", EVENT_SIGNPOST, LEVEL_NONE}, {"Df", "Default", EVENT_LOG, LEVEL_DEFAULT},
    {"I ", "Info", EVENT_LOG, LEVEL_INFO},          {"Db", "Debug", EVENT_LOG, LEVEL_DEBUG},
    {"E ", "Error", EVENT_LOG, LEVEL_ERROR},        {"F ", "Fault", EVENT_LOG, LEVEL_FAULT},
    {"A ", "Activity", EVENT_ACTIVITY, LEVEL_NONE}, {"Sd", "State", EVENT_STATE, LEVEL_NONE},
    {"Ts", "Timesync", EVENT_TIMESYNC, LEVEL_NONE}, {"L ", "Loss", EVENT_LOSS, LEVEL_NONE},
};

static void set_type(Draft *draft, const LineType *type) {
    draft->record.event_type = (uint8_t)type->event_type;
    draft->record.level = (uint8_t)type->level;
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool eat_blanks(Str *s) {
    size_t count = str_span(*s, is_blank);
    *s = (Str){s->p + count, s->n - count};
    return count > 0;
}

/* "0x2, process, begin] " */
static inline bool eat_signpost_facts(Str *s, Record *record) {
    eat_blanks(s);
    if (str_eat(s, "excl")) {
        record->id = EXCLUSIVE_ID;
    } else {
        str_eat(s, "0x");
        if (!eat_hex(s, &record->id))
            return false;
    }
    if (!str_eat(s, ","))
        return false;
    eat_blanks(s);
    if (str_eat(s, "thread,"))
        record->scope = SCOPE_THREAD;
    else if (str_eat(s, "system,"))
        record->scope = SCOPE_SYSTEM;
    else if (!str_eat(s, "process,"))
        return false;
    eat_blanks(s);
    record->edge = str_eat(s, "begin")   ? EDGE_BEGIN
                   : str_eat(s, "end")   ? EDGE_END
                   : str_eat(s, "event") ? EDGE_EVENT
                                         : EDGE_NONE;
    record->event_type = EVENT_SIGNPOST;
    eat_blanks(s);
    bool closed = str_eat(s, "]");
    eat_blanks(s);
    return closed && record->edge != EDGE_NONE;
}

/* The text is a copy, so that it can stay in registers. A NULL pointer if it is damaged. */
static Str after_signpost_facts(Str text, Record *record) {
    return eat_signpost_facts(&text, record) ? text : (Str){0};
}

/* "[spid 0x2, process, begin] ", if it is there. False if it is damaged. */
static inline bool eat_signpost(Str *s, Draft *draft) {
    if (!str_eat(s, "[spid "))
        return true;
    *s = after_signpost_facts(*s, &draft->record);
    return s->p != NULL;
}

/* "Process[PID:TID]" or "Process[PID]". The name may hold spaces and brackets of its own. */
static bool eat_process(Str *s, Draft *draft) {
    Str window = str_head(*s, LONGEST_PREFIX);
    for (const char *open; (open = str_chr(window, '['));) {
        window = str_between(open + 1, str_end(window));
        Str rest = str_between(open + 1, str_end(*s));
        if (!eat_pid(&rest, draft))
            continue;
        draft->record.has_thread = str_eat(&rest, ":");
        if (draft->record.has_thread && !eat_hex(&rest, &draft->record.thread))
            continue;
        if (!str_eat(&rest, "]"))
            continue;
        Str level;
        if (draft->record.has_thread
                ? rest.n && !is_space(*rest.p)
                : !str_eat(&rest, ":") && !(str_starts(rest, " <") && str_cut(&rest, ">:", &level)))
            continue;
        draft->record.process_path = str_between(s->p, open);
        str_eat(&rest, " ");
        *s = rest;
        return true;
    }
    return false;
}

/* What lies between the brackets that start `s`, if a blank or the end follows them. */
static inline bool bracketed(Str s, char open, char close, Str *inside, Str *rest) {
    if (!s.n || *s.p != open)
        return false;
    const char *end = str_chr(str_head(s, LONGEST_PREFIX), close);
    if (!end)
        return false;
    *inside = str_between(s.p + 1, end);
    *rest = str_skip(s, inside->n + 2);
    return !rest->n || str_eat(rest, " ");
}

static inline void eat_sender_and_topic(Str *s, Draft *draft, bool joined_with_dot) {
    Str inside, rest;
    if (bracketed(*s, '(', ')', &inside, &rest) && !str_chr(inside, '=')) {
        draft->record.sender_path = inside;
        *s = rest;
    }
    if (str_starts(*s, "[spid ") || !bracketed(*s, '[', ']', &inside, &rest))
        return;
    const char *split = str_chr(inside, ':');
    for (size_t i = inside.n; joined_with_dot && !split && i--;)
        if (inside.p[i] == '.')
            split = inside.p + i;
    if (!split)
        return;
    Str subsystem = str_between(inside.p, split);
    bool is_signpost = draft->record.event_type == EVENT_SIGNPOST || str_starts(rest, "[spid ");
    if (!is_signpost && str_chr(subsystem, ' '))
        return; /* such as -[NSView setFrame:] */
    draft->subsystem = subsystem;
    draft->category = str_skip(inside, subsystem.n + 1);
    *s = rest;
}

/* "lost >=63 unreliable messages from ..." */
static bool read_loss(Str text, Draft *draft) {
    uint64_t count;
    if (!str_eat(&text, "lost "))
        return false;
    str_eat(&text, ">=");
    if (!eat_decimal(&text, &count) || !str_starts(text, " unreliable message"))
        return false;
    draft->record.kind = RECORD_LOSS;
    draft->record.id = count;
    return true;
}

/* "Name" or "Name: message" */
static bool read_signpost_tail(Str text, Draft *draft) {
    Str rest = text;
    size_t length = rest.n;
    for (const char *colon; (colon = str_chr(rest, ':'));
         rest = str_between(colon + 1, str_end(rest))) {
        if (colon + 1 < str_end(rest) && colon[1] != ' ')
            continue;
        length = (size_t)(colon - text.p);
        break;
    }
    draft->name = str_trim_right(str_head(text, length));
    draft->record.message = str_skip(text, length + 1);
    str_eat(&draft->record.message, " ");
    draft->record.kind = RECORD_SIGNPOST;
    if (draft->record.edge != EDGE_NONE)
        return draft->name.n && !(!draft->subsystem.n && *text.p == '[' && !str_chr(text, ']'));
    draft->record.edge = EDGE_EVENT;
    draft->record.id = EXCLUSIVE_ID;
    return draft->name.n && *text.p != '[' && *text.p != '('; /* else it was cut inside a bracket */
}

static LineKind parse_after_topic(Str text, Draft *draft) {
    Record *record = &draft->record;
    if (!eat_signpost(&text, draft))
        return LINE_BROKEN;
    if (record->event_type == EVENT_SIGNPOST)
        return read_signpost_tail(text, draft) ? LINE_RECORD : LINE_BROKEN;
    record->message = text;
    if (record->event_type == EVENT_LOSS)
        record->kind = RECORD_LOSS;
    if (record->level == LEVEL_NONE && !draft->subsystem.n)
        read_loss(text, draft);
    return LINE_RECORD;
}

static LineKind parse_tail(Str text, Draft *draft, bool joined_with_dot) {
    if (!eat_signpost(&text, draft))
        return LINE_BROKEN;
    eat_sender_and_topic(&text, draft, joined_with_dot);
    return parse_after_topic(text, draft);
}

/* From the thread's digits on: "1f2a3b   Default     0x0      4312   0    Demo: ..." */
static LineKind parse_default(Str text, Draft *draft) {
    uint64_t ignored;
    Str type;
    draft->record.has_thread = true;
    if (!eat_hex(&text, &draft->record.thread) || !str_cut(&text, " 0x", &type) ||
        !eat_hex(&text, &ignored) || !eat_blanks(&text) || !eat_pid(&text, draft) ||
        !eat_blanks(&text))
        return LINE_BROKEN;
    for (size_t i = 0; i < COUNT_OF(line_types) && !draft->record.event_type; i++)
        if (str_is(str_trim(type), line_types[i].full))
            set_type(draft, &line_types[i]);
    Str after_ttl = text;
    bool has_ttl = eat_decimal(&after_ttl, &ignored) && eat_blanks(&after_ttl);
    if (has_ttl)
        text = after_ttl;
    EventType event_type = draft->record.event_type;
    if (event_type == EVENT_TIMESYNC || (event_type == EVENT_LOSS && str_starts(text, "lost ")))
        return parse_tail(text, draft, false);
    if (!eat_signpost(&text, draft))
        return LINE_BROKEN;
    if (!str_cut(&text, ": ", &draft->record.process_path) &&
        !str_cut(&text, ":", &draft->record.process_path))
        return LINE_BROKEN;
    return parse_tail(text, draft, !has_ttl);
}

/* Whether the text starts with a word of one or two letters, where compact style has the type. */
static bool has_type_column(Str text) {
    return text.n >= 3 && is_letter(*text.p) && (text.p[1] == ' ' || text.p[2] == ' ');
}

static const LineType *compact_type_of(Str text) {
    for (size_t i = 0; i < COUNT_OF(line_types); i++)
        if (!memcmp(text.p, line_types[i].compact, 2))
            return &line_types[i];
    return NULL;
}

/* Keeps it only if what follows its "[spid " had no say in how it was read. */
static void keep_origin(LineParser *parser, const char *start, Str rest, const Draft *draft) {
    const Record *record = &draft->record;
    if (!str_eat(&rest, "[spid ") || parser->is_in_order || record->edge != EDGE_NONE ||
        record->kind == RECORD_LOSS || !record->process_path.n ||
        str_chr(record->process_path, '['))
        return;
    parser->origin = (LineOrigin){.text = str_between(start, rest.p),
                                  .process_path = record->process_path,
                                  .sender_path = record->sender_path,
                                  .subsystem = draft->subsystem,
                                  .category = draft->category,
                                  .thread = record->thread,
                                  .pid = record->pid};
}

/* Stops before the "[spid ". */
static bool eat_same_origin(const LineOrigin *origin, Str *s, Draft *draft) {
    if (!origin->text.n || !str_eq(str_head(*s, origin->text.n), origin->text))
        return false;
    draft->record.process_path = origin->process_path;
    draft->record.sender_path = origin->sender_path;
    draft->subsystem = origin->subsystem;
    draft->category = origin->category;
    draft->record.thread = origin->thread;
    draft->record.has_thread = true;
    draft->record.pid = origin->pid;
    *s = str_skip(*s, origin->text.n - strlen("[spid "));
    return true;
}

/* From the type on: "Sp Demo[4312:1f2a3b] ...". `type` is NULL if it is not a known one. */
static LineKind parse_compact(LineParser *parser, Str text, const LineType *type, Draft *draft) {
    draft->record.format = &formats[COMPACT];
    if (type)
        set_type(draft, type);
    text = str_skip(text, 2);
    eat_blanks(&text);
    if (eat_same_origin(&parser->origin, &text, draft))
        return parse_after_topic(text, draft);
    const char *start = text.p;
    if (!eat_signpost(&text, draft))
        return LINE_BROKEN;
    EventType event_type = draft->record.event_type;
    bool may_lack_process =
        event_type == EVENT_TIMESYNC || event_type == EVENT_LOSS || read_loss(text, draft);
    if (eat_process(&text, draft) ? !draft->record.has_thread : !may_lack_process)
        return LINE_OTHER;
    if (!eat_signpost(&text, draft))
        return LINE_BROKEN;
    eat_sender_and_topic(&text, draft, false);
    keep_origin(parser, start, text, draft);
    return parse_after_topic(text, draft);
}

/* "localhost Demo[4312]: ..." or NSLog's "Demo[4312:3689822] ...". */
static LineKind parse_untyped(Str text, Draft *draft) {
    Record *record = &draft->record;
    Str after_host = text;
    str_next(&after_host, ' ');
    eat_blanks(&after_host);
    record->event_type = EVENT_LOG;
    if (record->stamp.kind == STAMP_ZONED && record->stamp.digits == 6) {
        record->format = &formats[SYSLOG];
        if (read_loss(after_host, draft))
            return LINE_RECORD;
        if (!eat_signpost(&after_host, draft))
            return LINE_BROKEN;
        bool names_thread = eat_process(&(Str){text.p, text.n}, draft) && record->has_thread;
        if (!names_thread && eat_process(&after_host, draft))
            return parse_tail(after_host, draft, false);
    }
    if (!eat_process(&text, draft) || !record->has_thread || record->stamp.digits < 3)
        return LINE_OTHER;
    /* NSLog writes the thread in decimal, just before the "] " that eat_process stepped over. */
    Str thread = str_between(str_end(record->process_path), text.p);
    str_next(&thread, ':');
    if (!eat_decimal(&thread, &record->thread) || !str_starts(thread, "]"))
        return LINE_OTHER;
    record->format = &formats[NSLOG];
    draft->scoped = draft->octal = false;
    record->message = text;
    return LINE_RECORD;
}

static bool eat_time(LineParser *parser, Str *text, Draft *draft) {
    Stamp stamp;
    uint64_t ticks;
    if (stamp_eat(&parser->stamps, text, &stamp)) {
        draft_set_stamp(draft, stamp);
    } else if (eat_decimal(text, &ticks) && ticks > 99999) {
        Timebase timebase =
            parser->settings->timebase.numer ? parser->settings->timebase : TIMEBASE_APPLE_SILICON;
        draft_set_stamp(
            draft,
            (Stamp){.ns = timebase_ns(timebase, 0, ticks), .kind = STAMP_RELATIVE, .digits = 9});
        draft->record.resolution_ns = timebase_resolution_ns(timebase);
    } else {
        return false;
    }
    return eat_blanks(text);
}

/* Where a line fits two layouts, the one of the record before it wins. */
static LineKind parse_after_time(LineParser *parser, Str text, Draft *draft) {
    if (str_eat(&text, "0x")) {
        LineKind kind = parse_default(text, draft);
        if (kind != LINE_BROKEN || parser->previous_format == &formats[DEFAULT])
            return kind;
        return parser->is_in_order ? LINE_OTHER : LINE_DEFERRED;
    }
    if (has_type_column(text)) {
        const LineType *type = compact_type_of(text);
        if (type || parser->previous_format == &formats[COMPACT])
            return parse_compact(parser, text, type, draft);
        if (!parser->is_in_order)
            return LINE_DEFERRED;
    }
    if (!stamp_has_date(draft->record.stamp))
        return LINE_OTHER;
    LineKind kind = parse_untyped(text, draft);
    /* A process with a time of day in its name is a whole line behind a CI system's stamp. */
    return str_chr(draft->record.process_path, ':') && str_chr(draft->record.process_path, ' ')
               ? LINE_OTHER
               : kind;
}

static LineKind parse_line(LineParser *parser, Str text, Draft *draft) {
    if (!text.n || !is_digit(*text.p))
        return LINE_OTHER;
    draft_reset(draft, RECORD_LOG, &formats[DEFAULT], 0);
    draft->scoped = true;
    draft->octal = true;
    if (!eat_time(parser, &text, draft))
        return LINE_OTHER;
    if (line_stamp_is_undecided(parser, draft))
        return LINE_DEFERRED;
    parser->problem = BAD_LINE;
    return parse_after_time(parser, text, draft);
}

const Importer text_log_importer = {.formats = formats, .parse_line = parse_line};
