#include "analyzer/import/stacks/report_lines.h"

#include "analyzer/model/stack.h"

bool counted_line_of(Str line, CountedLine *counted) {
    size_t column = 0;
    while (column < line.n && line.p[column] && strchr(" \t+!:|*", line.p[column]))
        column++;
    *counted = (CountedLine){.column = column,
                             .is_in_kernel = column && line.p[column - 1] == '*',
                             .rest = str_skip(line, column)};
    bool has_count = eat_decimal(&counted->rest, &counted->samples) &&
                     str_eat(&counted->rest, " ") && counted->samples <= UINT32_MAX;
    counted->rest = str_trim_left(counted->rest);
    return has_count;
}

bool is_markdown_fence(Str line) {
    return str_starts(line, "```") || str_starts(line, "~~~");
}

bool cut_last(Str *s, const char *separator, Str *after) {
    for (size_t i = s->n; i--;) {
        Str tail = str_skip(*s, i);
        if (!str_eat(&tail, separator))
            continue;
        *after = tail;
        s->n = i;
        return true;
    }
    return false;
}

void frame_text_read_source(FrameText *frame, Str text) {
    Str digits;
    text = str_trim(text);
    if (str_ends(text, GENERATED_FILE)) {
        frame->file = text; /* generated code may have no line */
        return;
    }
    for (int i = 0; i < 2 && cut_last(&text, ":", &digits) && eat_decimal(&digits, &frame->line);
         i++)
        frame->file = text;
}

/* Takes the text up to the parenthesis that closes an open one, or all that is left. */
static Str take_until_closed(Str *s) {
    size_t length = 0;
    for (size_t depth = 1; length < s->n; length++) {
        depth += s->p[length] == '(';
        if (s->p[length] == ')' && !--depth)
            break;
    }
    Str inside = str_head(*s, length);
    *s = str_trim_left(str_skip(*s, length + 1));
    return inside;
}

/* "symbol  (in Image) + 12  [0x1080ea240]  File.swift:32"
 * "???  (in AppKit)  load address 0x185289000 + 0x3c511c  [0x18564e11c]"
 * "symbol (in Image) (File.m:33) [0x1080ea240]", as a symbolicating tool rewrites it */
static FrameText sample_frame(Str rest) {
    FrameText frame = {.symbol = rest};
    Str after = rest, ignored;
    if (!str_cut(&after, "  (in ", &frame.symbol) && !str_cut(&after, " (in ", &frame.symbol)) {
        str_cut(&after, "  [0x", &frame.symbol);
        return frame;
    }
    frame.image = take_until_closed(&after);
    if (str_is(frame.symbol, "???") && str_cut(&after, " + 0x", &ignored) &&
        eat_hex(&after, &frame.offset))
        frame.symbol = (Str){0};
    else if (str_eat(&after, "+ "))
        eat_decimal(&after, &frame.past_symbol);
    after = str_trim_left(after);
    if (str_eat(&after, "("))
        frame_text_read_source(&frame, take_until_closed(&after));
    if (str_cut(&after, "[0x", &ignored) && eat_hex(&after, &frame.address))
        str_eat(&after, "]");
    frame_text_read_source(&frame, after);
    return frame;
}

bool cut_parenthesised(Str *s, Str *inside) {
    size_t depth = 0;
    for (size_t i = s->n; str_ends(*s, ")") && i--;) {
        if (s->p[i] == ')')
            depth++;
        if (s->p[i] != '(' || --depth)
            continue;
        *inside = str_between(s->p + i + 1, str_end(*s) - 1);
        *s = str_trim_right(str_head(*s, i));
        return true;
    }
    return false;
}

/* "save() + 35 (App.swift:31,1 in App + 17460019) [0x10772db33] (blocked by ...) 1-49" */
static FrameText spindump_frame(Str rest) {
    FrameText frame = {.symbol = rest};
    Str after = rest, place, digits, ignored;
    bool has_address = str_cut(&after, " [0x", &frame.symbol);
    if (has_address)
        eat_hex(&after, &frame.address);
    else if (str_starts(rest, "<") && str_cut(&after, ">", &frame.symbol))
        frame.symbol.n++;
    if (str_cut(&after, "blocked by ", &ignored) && cut_last(&after, ")", &ignored))
        frame.blocked_by = after;
    bool has_place = has_address || (frame.symbol.n == rest.n && str_has(rest, " + "));
    if (!has_place || !cut_parenthesised(&frame.symbol, &place))
        return frame;
    if (cut_last(&place, " + ", &digits))
        eat_decimal(&digits, &frame.offset);
    Str source = place;
    if (cut_last(&source, " in ", &frame.image))
        frame_text_read_source(&frame, source);
    if (!frame.file.n)
        frame.image = place;
    if (str_is(frame.symbol, "???"))
        frame.symbol = (Str){0};
    else if (cut_last(&frame.symbol, " + ", &digits))
        eat_decimal(&digits, &frame.past_symbol);
    return frame;
}

/* A symbol may be in angle brackets too, but then an image or an address follows it. */
static FrameKind frame_kind_of(Str rest) {
    Str inside;
    if (str_starts(rest, "<callstack in another call tree"))
        return FRAME_CROSS_REFERENCE;
    bool is_remark = str_eat(&rest, "<") && str_cut(&rest, ">", &inside) && str_chr(inside, ' ') &&
                     !str_chr(inside, '<') && (!rest.n || str_starts(rest, " ")) &&
                     !str_has(rest, " [0x") && !str_has(rest, " (in ");
    return is_remark ? FRAME_REMARK : FRAME_CODE;
}

FrameText frame_text_of(ReportKind kind, Str rest) {
    FrameText frame = kind == REPORT_SAMPLE ? sample_frame(rest) : spindump_frame(rest);
    frame.kind = frame_kind_of(rest);
    return frame;
}

bool is_sample_thread(Str rest) {
    return str_eat(&rest, "Thread_") && rest.n && (is_digit(*rest.p) || *rest.p == '<') &&
           !str_has(rest, "  (in ");
}

bool spindump_thread_of(Str line, Str *title, uint64_t *samples) {
    line = str_trim_left(line);
    if (!str_starts(line, "Thread 0x") && !str_starts(line, "Thread <"))
        return false;
    *title = line;
    *samples = 0;
    for (Str rest = line, before; str_cut(&rest, "  ", &before);) {
        Str count = str_trim_left(rest);
        uint64_t number;
        if (!eat_decimal(&count, &number) || !str_starts(count, " sample"))
            continue;
        *title = str_trim_right(str_between(line.p, str_end(before)));
        *samples = number;
        break;
    }
    return true;
}

uint64_t thread_id_of(Str title) {
    uint64_t id;
    if (str_eat(&title, "Thread_") && eat_decimal(&title, &id))
        return id;
    bool has_id = str_eat(&title, "Thread 0x") && eat_hex(&title, &id);
    return has_id && !str_starts(title, ",") ? id : 0;
}

bool is_main_thread_title(Str title) {
    return str_has(title, MAIN_QUEUE) || str_has(title, ": Main Thread") ||
           str_ends(title, "DispatchQueue 1");
}

Str queue_label_of(Str title) {
    Str label, ignored;
    if (str_cut(&title, "DispatchQueue \"", &ignored))
        return str_cut(&title, "\"(", &label) || str_cut(&title, "\"", &label) ? label : title;
    if (!str_cut(&title, "DispatchQueue_", &ignored) || !str_cut(&title, ": ", &ignored))
        return (Str){0};
    if (str_ends(title, "(serial)") || str_ends(title, "(concurrent)"))
        cut_parenthesised(&title, &ignored);
    return str_trim(title);
}

void process_text_of(Str text, Str *name, int32_t *pid) {
    uint64_t number;
    Str digits, ignored;
    *name = str_trim(text);
    cut_last(name, " [unique pid", &ignored);
    bool has_pid =
        cut_last(name, " [", &digits) && eat_decimal(&digits, &number) && number <= INT32_MAX;
    *pid = has_pid ? (int32_t)number : -1;
}

/* "+App (1.0 - 1)" or "App 1.0 (1)" */
static Str without_version(Str name) {
    Str version;
    if (!str_eat(&name, "+"))
        str_eat(&name, "*");
    if (!cut_parenthesised(&name, &version))
        return name;
    Str shorter = name;
    bool has_number = cut_last(&shorter, " ", &version) && version.n && is_digit(*version.p);
    return has_number && str_chr(version, '.') ? shorter : name;
}

/* "0x1000 - 0x1fff  App (1.0) <UUID>  /Applications/App.app/Contents/MacOS/App" */
bool image_text_of(Str line, ImageText *image) {
    Str name, ignored;
    *image = (ImageText){0};
    if (!str_cut(&line, "0x", &ignored) || !eat_hex(&line, &image->load_address) ||
        !str_cut(&line, "<", &name) || !str_cut(&line, ">", &image->uuid))
        return false;
    line = str_trim(line);
    if (str_starts(line, "/")) {
        image->path = line;
        image->name = str_basename(line);
        return true;
    }
    str_cut(&name, "-", &ignored);
    name = str_trim(name);
    str_next(&name, ' '); /* the last address */
    image->name = without_version(str_trim(name));
    if (!image->name.n || str_is(image->name, "???"))
        image->name = str_between(image->uuid.p - 1, str_end(image->uuid) + 1);
    return true;
}

/* "2026-03-02 14:02:19.021 +0100", or "2026-03-02 2:02:19.021 PM +0100" */
Stamp report_date_of(Str text) {
    text = str_trim(text);
    Str date = str_next(&text, ' '), zone = text;
    Stamp stamp = {0};
    uint64_t hour;
    if (!eat_decimal(&text, &hour))
        return stamp;
    if (str_has(text, "AM") || str_has(text, "PM"))
        hour = hour % 12 + (str_has(text, "PM") ? 12 : 0);
    size_t length = 0;
    while (length < text.n &&
           (is_digit(text.p[length]) || text.p[length] == ':' || text.p[length] == '.'))
        length++;
    while (zone.n && *zone.p != '+' && *zone.p != '-')
        zone = str_skip(zone, 1);
    char *plain = format_new("%.*s %02d%.*s%.*s", STR_ARG(date), (int)(hour % 100),
                             STR_ARG(str_head(text, length)), STR_ARG(zone));
    if (!stamp_parse(str_of(plain), &stamp))
        stamp = (Stamp){0};
    free(plain);
    return stamp;
}
