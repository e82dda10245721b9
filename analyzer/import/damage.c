#include "analyzer/import/damage.h"

#include <inttypes.h>

#include "analyzer/import/generic/noise.h"
#include "analyzer/import/importers.h"

enum { LONGEST_HEADER = 1024, YEAR_DIGITS = 4, STAMP_LENGTH = sizeof "2026-03-02 14:00:00" - 1 };

/* How much of the text is shaped like the start of a date and a time. */
static size_t stamp_length(Str text) {
    static const char shape[] = "2###-##-## ##:##:##";
    size_t length = 0;
    for (; length < text.n && shape[length]; length++) {
        char c = text.p[length], wanted = shape[length];
        if (!(c == wanted || (wanted == '#' && is_digit(c)) || (wanted == ' ' && c == 'T')))
            break;
    }
    return length;
}

static bool starts_with_ticks(Str text) {
    uint64_t ticks;
    return eat_decimal(&text, &ticks) && (!text.n || (ticks > 99999 && *text.p == ' '));
}

bool damage_starts_record(const Damage *damage, Str text) {
    const Record *latest = &damage->latest;
    if (!text.n)
        return false;
    if (noise_starts_loss(text) ||
        (FORMAT_HAS(latest, could_start) && latest->format->could_start(text)))
        return true;
    if (latest->stamp.kind == STAMP_RELATIVE && starts_with_ticks(text))
        return true;
    str_eat(&text, "["); /* of Jenkins's stamp */
    size_t length = stamp_length(text);
    return length == text.n || length == STAMP_LENGTH;
}

bool damage_is_in_header(const Draft *draft) {
    const Record *record = &draft->record;
    if (!record->format->is_from_log || record->kind == RECORD_LOSS)
        return false;
    Str tail = record->kind == RECORD_SIGNPOST ? draft->name : record->message;
    if (draft->subsystem.n && tail.n)
        return str_eq(tail, str_head(STR("[spid "), tail.n));
    return !tail.n || (*tail.p == '[' && !str_chr(tail, ']')) ||
           (*tail.p == '(' && !str_chr(tail, ')'));
}

static bool starts_record(LineParser *parser, const Format *format, Str text) {
    Draft draft;
    StampReader stamps = parser->stamps;
    LineKind kind = importers_parse_line(parser, str_head(text, LONGEST_HEADER), &draft);
    parser->stamps = stamps;
    return kind == LINE_RECORD &&
           (draft.record.format == format || draft.record.format->is_from_log);
}

/* A message that quotes a record puts it in quotes, or indents it on a line of its own. */
static bool is_quoted(Str text, Str record) {
    Str before = str_between(text.p, record.p);
    if (str_ends(before, "\"") || str_ends(before, "'"))
        return str_end(text)[-1] == record.p[-1];
    return before.n && !str_trim(before).n;
}

/* What `log` itself prints first or in passing. The last byte spares most lines the search. */
static bool hides_notice(Str text) {
    text = str_trim_right(text);
    switch (text.n ? str_end(text)[-1] : 0) {
    case '"': return str_has(text, "Filtering the log data using");
    case ']':
    case 'L': return str_has(text, "Timestamp    ") && str_has(text, "PID");
    case ')': return str_has(text, LOSS_NOTICE);
    case '}': return str_has(text, "\"eventMessage\":") && str_has(text, "\"timestamp\":");
    default: return false;
    }
}

/* The text from its first whole stamp on, or nothing. Most lines have few dashes, so looking for
 * the one after the year is much faster than trying every place. */
static Str from_first_stamp(Str text) {
    if (text.n < STAMP_LENGTH)
        return (Str){0};
    Str rest = {text.p + YEAR_DIGITS, text.n - STAMP_LENGTH + 1};
    for (const char *dash; (dash = str_chr(rest, '-'));
         rest = str_between(dash + 1, str_end(rest))) {
        Str candidate = str_between(dash - YEAR_DIGITS, str_end(text));
        if (is_digit(dash[1]) && stamp_length(candidate) == STAMP_LENGTH)
            return candidate;
    }
    return (Str){0};
}

static bool hides_dated_record(LineParser *parser, const Format *format, Str text) {
    for (Str rest = text; (rest = from_first_stamp(rest)).n; rest = str_skip(rest, 1))
        if (!is_quoted(text, rest) && starts_record(parser, format, rest))
            return true;
    return false;
}

bool damage_is_ruled_out(Str line) {
    Str text = str_skip(line, YEAR_DIGITS);
    return !hides_notice(str_skip(text, 1)) && !from_first_stamp(text).n;
}

/* A record's line, less enough of its start that the record is not found in it again. */
static Str skip_start(const Record *record, Str line) {
    if (stamp_has_date(record->stamp))
        return str_skip(line, YEAR_DIGITS);
    while (line.n && !is_space(*line.p))
        line = str_skip(line, 1);
    return line;
}

static bool hides_record(LineParser *parser, const Record *latest, Str text) {
    if (hides_notice(str_skip(text, 1)))
        return true;
    if (!latest->format || stamp_has_date(latest->stamp))
        return hides_dated_record(parser, latest->format, text);
    for (; text.n; text = str_skip(text, 1))
        if (is_word(*text.p) && starts_record(parser, latest->format, text))
            return true;
    return false;
}

void damage_check_text(Damage *damage, Str text, uint64_t number) {
    if (hides_record(damage->parser, &damage->latest, text))
        input_note(damage->input, PROBLEM_JOINED_LINES, number, NULL);
}

void damage_check_record(Damage *damage, Str line, uint64_t number) {
    damage_check_text(damage, skip_start(&damage->latest, line), number);
}

void damage_check_count(Damage *damage, uint64_t count, uint64_t number) {
    if (count > damage->since_trailer) {
        char *counts =
            format_new("%" PRIu64 " records, but only %" PRIu64, count, damage->since_trailer);
        input_note(damage->input, PROBLEM_SHORT_COUNT, number, counts);
        free(counts);
    }
    damage->since_trailer = 0;
}
