#include "analyzer/import/stacks/numbered_frames.h"

enum { FEWEST_ADDRESS_DIGITS = 4 };

static bool eat_address(Str *s, uint64_t *address) {
    Str rest = str_trim_left(*s);
    if (!str_eat(&rest, "0x"))
        return false;
    size_t before = rest.n;
    if (!eat_hex(&rest, address) || before - rest.n < FEWEST_ADDRESS_DIGITS ||
        (rest.n && !is_space(*rest.p)))
        return false;
    *s = str_trim_left(rest);
    return true;
}

/* Takes " + 12" off the end of the symbol. */
static void cut_distance(FrameText *frame) {
    Str symbol = frame->symbol, digits;
    if (cut_last(&symbol, " + ", &digits) && eat_decimal(&digits, &frame->past_symbol))
        frame->symbol = str_trim_right(symbol);
}

/* Where the parenthesis opens that holds the first "name=value"; the length if there is none. */
static size_t start_of_arguments(Str call) {
    size_t depth = 0, start = 0;
    for (size_t i = 0; i < call.n; i++) {
        if (call.p[i] == '(' && !depth++)
            start = i;
        if (call.p[i] == ')' && depth)
            depth--;
        if (call.p[i] == '=' && depth)
            return start;
    }
    return call.n;
}

/* "save(self=0x6000, title=\"a\") at Store.m:31:5 [opt]". In a line that was cut or wrapped,
 * " at " may lie inside a value. */
static void read_call(FrameText *frame, Str call) {
    Str before = call, place, ignored;
    size_t arguments = start_of_arguments(call);
    if (cut_last(&before, " at ", &place)) {
        frame->symbol = before;
        cut_distance(frame);
        bool follows_call = arguments == call.n || str_ends(frame->symbol, ")");
        if (follows_call && !str_chr(place, '"'))
            frame_text_read_source(frame, place);
        call = before;
    }
    frame->symbol = str_head(call, arguments);
    while (str_ends(frame->symbol, " [opt]") || str_ends(frame->symbol, " [inlined]"))
        cut_last(&frame->symbol, " [", &ignored);
    str_cut(&frame->symbol, " [inlined] ", &ignored);
    cut_distance(frame);
}

/* "frame #1: 0x104000040 App`Archive.write() at Archive.swift:52" */
static bool read_lldb_frame(Str line, NumberedFrame *frame) {
    str_eat(&line, "* ");
    if (!str_eat(&line, "frame #") || !eat_decimal(&line, &frame->number) || !str_eat(&line, ":"))
        return false;
    bool has_address = eat_address(&line, &frame->text.address);
    line = str_trim_left(line);
    if (!str_cut(&line, "`", &frame->text.image) || str_chr(frame->text.image, '=')) {
        frame->text.image = (Str){0};
        return has_address;
    }
    read_call(&frame->text, line);
    return true;
}

/* "#1<TAB>0x104000040 in Archive.write() at /src/Archive.swift:52", or "... in pwrite ()" */
static bool read_xcode_frame(Str line, NumberedFrame *frame) {
    if (!str_eat(&line, "#") || !eat_decimal(&line, &frame->number) ||
        !eat_address(&line, &frame->text.address) || !str_eat(&line, "in "))
        return false;
    if (str_ends(line, " ()"))
        line.n -= strlen(" ()");
    read_call(&frame->text, line);
    return true;
}

/* "save() + 12 (Store.swift:31)", "0x104000000 + 4096" or "App + 4096" */
static void read_crash_symbol(FrameText *frame, Str text) {
    Str inside;
    if (str_ends(text, " [inlined]"))
        text.n -= strlen(" [inlined]");
    frame->symbol = text;
    if (cut_parenthesised(&text, &inside))
        frame_text_read_source(frame, inside);
    if (frame->file.n)
        frame->symbol = text;
    cut_distance(frame);
    if (frame->past_symbol &&
        (str_starts(frame->symbol, "0x") || str_eq(frame->symbol, frame->image))) {
        frame->offset = frame->past_symbol;
        frame->past_symbol = 0;
        frame->symbol = (Str){0};
    }
}

/* "3   My App   <TAB>0x104000040 save() + 12" */
static bool read_crash_frame(Str line, NumberedFrame *frame) {
    if (!eat_decimal(&line, &frame->number) || !line.n || !is_space(*line.p))
        return false;
    const char *address = str_find(line, STR("0x"));
    if (!address || !is_space(address[-1]))
        return false;
    Str rest = str_between(address, str_end(line));
    frame->text.image = str_trim(str_between(line.p, address));
    if (!frame->text.image.n || str_has(frame->text.image, " (in ") ||
        !eat_address(&rest, &frame->text.address))
        return false;
    read_crash_symbol(&frame->text, rest);
    return true;
}

bool numbered_frame_of(Str line, NumberedFrame *frame) {
    static const char *const no_names[] = {"", "<redacted>", "<unknown>", NULL};
    *frame = (NumberedFrame){0};
    frame->is_from_debugger = read_lldb_frame(line, frame) || read_xcode_frame(line, frame);
    if (!frame->is_from_debugger && !read_crash_frame(line, frame))
        return false;
    FrameText *text = &frame->text;
    if (str_index(text->symbol, no_names) >= 0 || str_starts(text->symbol, "0x"))
        text->symbol = (Str){0};
    if (!text->symbol.n && !text->offset)
        text->offset = text->address; /* all that tells it from the others in its image */
    return true;
}
