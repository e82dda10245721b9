/* Lines that people paste in place of `log`'s. No scope applies to them. */
#include "analyzer/import/log/log.h"

#include <stdio.h>

static const char *const months[] = {"Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ", "Jul ",
                                     "Aug ", "Sep ", "Oct ", "Nov ", "Dec ", NULL};

static bool starts_one_of(Str text, const char *const *words) {
    for (; *words; words++)
        if (text.n && str_eq(text, str_head(str_of(*words), text.n)))
            return true;
    return false;
}

static bool could_start_console(Str text) {
    return starts_one_of(str_next(&text, '\t'), level_names);
}

static bool could_start_idevicesyslog(Str text) {
    return starts_one_of(str_head(text, 4), months);
}

static const Format console[] = {
    {.name = "console", .has_long_messages = true, .could_start = could_start_console}, {0}};
static const Format idevicesyslog[] = {{.name = "idevicesyslog",
                                        .has_long_messages = true,
                                        .may_name_device = true,
                                        .finisher = &device_log_finisher,
                                        .could_start = could_start_idevicesyslog},
                                       {0}};
static const Format pymobiledevice3[] = {{.name = "pymobiledevice3", .has_long_messages = true},
                                         {0}};

Level neighbours_level(Str word) {
    if (str_eq_fold(word, STR("Notice")) || str_eq_fold(word, STR("Warning")))
        return LEVEL_DEFAULT;
    int level = str_index_fold(word, level_names);
    return level < 0 ? LEVEL_NONE : (Level)level;
}

static void start_draft(Draft *draft, const Format *format, Stamp stamp, Level level) {
    draft_reset(draft, RECORD_LOG, format, 0);
    draft_set_stamp(draft, stamp);
    draft->record.event_type = EVENT_LOG;
    draft->record.level = (uint8_t)level;
}

/* "default<TAB>21:27:49.339157+0200<TAB>kernel<TAB>text" */
static LineKind parse_console(LineParser *parser, Str text, Draft *draft) {
    if (!str_chr(str_head(text, 9), '\t') || format_is_log_text(parser->previous_format))
        return LINE_OTHER;
    Level level = neighbours_level(str_trim(str_next(&text, '\t')));
    if (!level)
        return LINE_OTHER;
    if (!parser->is_in_order)
        return LINE_DEFERRED; /* its day follows from the line before */
    Stamp stamp;
    Str process;
    if (!stamp_eat_any(&parser->stamps, &text, &stamp))
        return LINE_OTHER;
    str_next(&text, '\t');
    if (!str_cut(&text, "\t", &process))
        return LINE_OTHER;
    start_draft(draft, console, stamp, level);
    draft->record.process_path = process;
    draft->record.message = text;
    return LINE_RECORD;
}

/* From 0 for "Jan "; -1 if the text starts with no month. */
static int month_of(Str text) {
    return text.n > 4 && text.p[3] == ' ' ? str_index(str_head(text, 4), months) : -1;
}

/* "Apr 29 16:35:55" */
static bool eat_yearless_stamp(StampReader *stamps, int year, Str *text, Stamp *stamp) {
    int month = month_of(*text);
    uint64_t day;
    *text = str_trim_left(str_skip(*text, 4));
    if (!eat_decimal(text, &day) || day > 31 || !str_eat(text, " "))
        return false;
    Str clock = str_head(str_next(text, ' '), 24);
    char full[64];
    for (int next_year = 0; next_year <= 1; next_year++) {
        int64_t previous_ns = stamps->previous_ns;
        snprintf(full, sizeof full, "%04d-%02d-%02d %.*s", year + next_year, month + 1, (int)day,
                 STR_ARG(clock));
        if (!stamp_eat(stamps, &(Str){full, strlen(full)}, stamp))
            return false;
        if (next_year || previous_ns - stamp->ns < 300 * NS_PER_DAY)
            break;
    }
    stamp->kind = STAMP_TIME_OF_DAY; /* the year is a guess, so it is never shown */
    return true;
}

/* "proc(lib)[68] <Notice>: text", where `brackets` are those around the library, if it has one. */
static LineKind parse_device_tail(Str text, const char brackets[2], Draft *draft) {
    Record *record = &draft->record;
    Str origin, level;
    if (!str_cut(&text, "] <", &origin) || !str_cut(&text, ">:", &level))
        return LINE_OTHER;
    size_t digits = origin.n;
    while (digits && is_digit(origin.p[digits - 1]))
        digits--;
    if (!digits || !eat_pid(&(Str){origin.p + digits, origin.n - digits}, draft))
        return LINE_OTHER;
    origin.n = digits - 1;
    record->level = (uint8_t)neighbours_level(level);
    record->process_path = origin;
    const char *open = str_chr(origin, brackets[0]);
    if (open && str_end(origin)[-1] == brackets[1]) {
        record->process_path = str_between(origin.p, open);
        record->sender_path = str_between(open + 1, str_end(origin) - 1);
    }
    str_eat(&text, " ");
    record->message = text;
    return LINE_RECORD;
}

/* "Apr 29 16:35:55 proc(lib)[68] <Notice>: text" */
static LineKind parse_idevicesyslog(LineParser *parser, Str text, Draft *draft) {
    if (month_of(text) < 0 || format_is_log_text(parser->previous_format))
        return LINE_OTHER;
    if (!parser->is_in_order)
        return LINE_DEFERRED; /* its year follows from the line before */
    Stamp stamp;
    if (!eat_yearless_stamp(&parser->stamps, parser->settings->year, &text, &stamp))
        return LINE_OTHER;
    start_draft(draft, idevicesyslog, stamp, LEVEL_NONE);
    return parse_device_tail(text, "()", draft);
}

/* With --label, a message ends in " [com.example.app][io]". */
static void take_label(Draft *draft) {
    Str message = draft->record.message, subsystem;
    if (!str_ends(message, "]"))
        return;
    size_t length = message.n;
    while (length && !str_starts(str_skip(message, length), " ["))
        length--;
    Str label = str_skip(message, length);
    if (!str_eat(&label, " [") || !str_cut(&label, "][", &subsystem) || !str_chr(subsystem, '.'))
        return;
    draft->scoped = true;
    draft->subsystem = subsystem;
    draft->category = str_head(label, label.n - 1);
    draft->record.message.n = length;
}

/* "2026-03-02 14:00:01.000000 App{Foundation}[7] <ERROR>: text" */
static LineKind parse_pymobiledevice3(LineParser *parser, Str text, Draft *draft) {
    Stamp stamp;
    if (!text.n || !is_digit(*text.p) || !str_has(text, "}[") ||
        format_is_log_text(parser->previous_format) || !stamp_eat(&parser->stamps, &text, &stamp) ||
        stamp.kind != STAMP_LOCAL || !str_eat(&text, " "))
        return LINE_OTHER;
    if (!parser->is_in_order)
        return LINE_DEFERRED; /* it could be part of a message in `log`'s text */
    stamp.digits = 6;         /* Python leaves out a fraction of zero */
    start_draft(draft, pymobiledevice3, stamp, LEVEL_NONE);
    if (parse_device_tail(text, "{}", draft) != LINE_RECORD || !draft->record.sender_path.p)
        return LINE_OTHER;
    take_label(draft);
    return LINE_RECORD;
}

const Importer console_importer = {.formats = console, .parse_line = parse_console};
const Importer idevicesyslog_importer = {.formats = idevicesyslog,
                                         .parse_line = parse_idevicesyslog};
const Importer pymobiledevice3_importer = {.formats = pymobiledevice3,
                                           .parse_line = parse_pymobiledevice3};
