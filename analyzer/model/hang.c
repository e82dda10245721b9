#include "analyzer/model/hang.h"

#include "analyzer/base/quantity.h"

/* The watchdog looks several times a second, so a later begin is no begin of its own. */
enum { LATEST_BEGIN_MS = 60000 };

const HangLine hang_lines[] = {
    {"com.apple.hangtracer", "Hang detected: ", 10 * NS_PER_MS, false},
    {"com.apple.spindump", "slow hid response (", 100 * NS_PER_MS, true},
    {"com.apple.spindump", "spin:", 0, true},
    {0},
};

/* A log that has no subsystems still names the process, and a bare message has neither. */
static bool may_be_from(const Draft *draft, const HangLine *line) {
    Str process = str_basename(draft->record.process_path);
    if (draft->subsystem.n)
        return str_is(draft->subsystem, line->subsystem);
    return !process.n || str_is(process, strrchr(line->subsystem, '.') + 1);
}

/* "My App [7]: " */
static bool eat_app(Str *message, Str *name, uint64_t *pid) {
    Str head;
    if (!str_cut(message, "]: ", &head))
        return false;
    size_t length = head.n;
    while (length && is_digit(head.p[length - 1]))
        length--;
    Str digits = str_skip(head, length);
    if (!str_ends(str_head(head, length), " [") || !eat_decimal(&digits, pid) || *pid > INT32_MAX)
        return false;
    *name = str_head(head, length - strlen(" ["));
    return name->n > 0;
}

static bool read_length(Draft *draft, const HangLine *line, Str text) {
    if (!line->resolution_ns) {
        draft->record.kind = RECORD_INTERVAL;
        draft->record.is_untimed = true;
        return true;
    }
    double ms = number_in(str_next(&text, ')'));
    if (!(ms > 0 && ms < ns_to_ms(LONGEST_NS)))
        return false;
    draft_set_duration(draft, ms_to_ns(ms));
    draft->record.resolution_ns = line->resolution_ns;
    return true;
}

static bool read_line(Draft *draft, const HangLine *line) {
    Record *record = &draft->record;
    Str rest = record->message, before, app;
    uint64_t pid;
    if (!line->names_the_app)
        return str_cut(&rest, line->phrase, &before) && read_length(draft, line, rest);
    if (!may_be_from(draft, line) || !eat_app(&rest, &app, &pid) || !str_eat(&rest, line->phrase) ||
        !read_length(draft, line, rest))
        return false;
    record->process_path = app;
    record->pid = (int32_t)pid;
    record->life = 0;
    return true;
}

bool hang_read_line(Draft *draft) {
    for (const HangLine *line = hang_lines; line->subsystem; line++)
        if (read_line(draft, line))
            return true;
    return false;
}

static void give_name(Draft *draft) {
    draft->name = STR(HANG);
    draft->subsystem = draft->category = (Str){0};
    draft->scoped = false;
}

/* 0 if the message states none, or one of over `most_ms`. */
static int64_t stated_ns(Str message, const char *key, double most_ms) {
    Str before;
    double ms = str_cut(&message, key, &before) ? number_in(message) : 0;
    return ms > 0 && ms <= most_ms ? ms_to_ns(ms) : 0;
}

bool hang_read_watchdog(Draft *draft) {
    Record *record = &draft->record;
    if (!str_is(draft->subsystem, WATCHDOG_SUBSYSTEM) || !str_is(draft->name, HANG) ||
        record->edge == EDGE_EVENT)
        return false;
    bool is_whole = record->kind == RECORD_INTERVAL;
    int64_t end_ns = record->time_ns;
    int64_t by_ns = record->edge == EDGE_END
                        ? stated_ns(record->message, "pausedMs=", ns_to_ms(LONGEST_NS))
                        : stated_ns(record->message, "lateMs=", LATEST_BEGIN_MS);
    if (by_ns)
        draft_date_back(draft, by_ns);
    if (is_whole) {
        double whole_ms = ns_to_ms(end_ns - record->start_ns);
        record->time_ns = end_ns - stated_ns(draft->end_message, "pausedMs=", whole_ms);
    }
    give_name(draft);
    record->event_type = EVENT_LOG; /* it is none of the app's signposts */
    return true;
}

static Str tier_of(double ms) {
    return str_of(ms < 250 ? "delay" : ms < 500 ? "microhang" : ms < 2000 ? "hang" : "severe");
}

void draft_make_hang(Draft *draft, FieldList *fields) {
    const Record *record = &draft->record;
    give_name(draft);
    draft->fields = fields;
    if (record_has_duration(record))
        fields_add(fields, STR("tier"), tier_of(record_duration_ms(record)));
}

void hang_update_tier(Record *hang) {
    if (record_has_extent(hang))
        record_put_field(hang->begin ? hang->begin : hang, STR("tier"),
                         tier_of(record_duration_ms(hang)));
}
