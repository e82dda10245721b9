#include "analyzer/import/stacks/crash_lines.h"

#include "analyzer/import/stacks/report_lines.h"

bool crash_thread_of(Str line, CrashThread *thread) {
    *thread = (CrashThread){0};
    if (!str_eat(&line, "Thread ") || !eat_decimal(&line, &thread->number))
        return false;
    if (!str_eat(&line, " name") && !str_eat(&line, " Crashed"))
        str_eat(&line, " Attributed");
    if (!str_eat(&line, "::") && !str_eat(&line, ":"))
        return false;
    Str name = line;
    if (str_cut(&line, "Dispatch queue:", &name))
        thread->queue = str_trim(line);
    thread->name = str_trim(name);
    return true;
}

/* " (File.swift:31)" */
static void cut_source(Str *text, SourcePlace *place) {
    Str rest = *text, file, digits;
    uint64_t line;
    if (!cut_last(&rest, " (", &file) || !cut_last(&file, ":", &digits) ||
        !eat_decimal(&digits, &line) || !str_is(digits, ")"))
        return;
    *place = (SourcePlace){.file = file, .line = line};
    *text = rest;
}

/* " + 12" */
static uint64_t cut_distance(Str *text) {
    Str rest = *text, digits;
    uint64_t distance;
    if (!cut_last(&rest, " + ", &digits) || !eat_decimal(&digits, &distance) || digits.n)
        return 0;
    *text = rest;
    return distance;
}

static void read_symbol(Str text, CrashFrame *frame) {
    Str ignored;
    if (str_ends(text, " [inlined]"))
        text.n -= strlen(" [inlined]");
    cut_source(&text, &frame->place);
    uint64_t distance = cut_distance(&text);
    cut_last(&text, " (in ", &ignored);
    if (str_starts(text, "0x") || str_eq(text, frame->image))
        frame->place.offset = distance;
    else if (!str_is(text, "???"))
        frame->symbol = text;
}

bool crash_frame_of(Str line, CrashFrame *frame) {
    uint64_t index;
    *frame = (CrashFrame){0};
    if (!eat_decimal(&line, &index) || !str_span(line, is_space))
        return false;
    const char *start = line.p;
    for (Str before; str_cut(&line, "0x", &before);) {
        if (!before.n || !is_space(before.p[before.n - 1]) || !eat_hex(&line, &frame->address))
            continue;
        frame->image = str_trim(str_between(start, str_end(before)));
        if (str_is(frame->image, "???"))
            frame->image.n = 0;
        read_symbol(str_trim(line), frame);
        return true;
    }
    return false;
}
