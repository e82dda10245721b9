#include "analyzer/import/stacks/pasted_lines.h"

static Str without_quote_marks(Str line) {
    for (Str rest = str_trim_left(line); str_eat(&rest, ">"); rest = str_trim_left(line))
        line = rest;
    Str code = str_trim(line);
    if (code.n > 2 && code.p[0] == '`' && code.p[1] != '`' && str_ends(code, "`"))
        return str_between(code.p + 1, str_end(code) - 1);
    return str_trim_right(line);
}

static Str without_note(Str text) {
    static const char *const marks[] = {" <-", " <=", " <<<", " ←", " ⬅", " 👈", " // ", "  # "};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = str_find(text, str_of(marks[i]));
        if (mark && !str_starts(str_between(mark, str_end(text)), " <= infix"))
            text = str_between(text.p, mark);
    }
    return str_trim_right(text);
}

/* The value of "key = 'value'". */
static Str quoted_after(Str line, const char *key) {
    Str value = {0}, ignored;
    if (str_cut(&line, key, &ignored))
        str_cut(&line, "'", &value);
    return value;
}

/* "* thread #1, name = 'a', queue = 'b', stop reason = ...". The rest may quote arguments. */
static bool read_lldb_thread(Str line, ThreadText *thread) {
    str_eat(&line, "* ");
    Str rest = line;
    if (!str_eat(&rest, "thread #") || !eat_decimal(&rest, &thread->number))
        return false;
    thread->has_number = true;
    thread->title = str_between(line.p, rest.p);
    thread->name = quoted_after(rest, ", name = '");
    thread->queue = quoted_after(rest, ", queue = '");
    return true;
}

/* "Thread 1 Queue : Q (serial)", "Thread 0 Crashed::  Dispatch queue: Q", "Thread 2 name:  N" */
static bool read_numbered_thread(Str line, ThreadText *thread) {
    Str rest = line, ignored;
    if (!str_eat(&rest, "Thread ") || !eat_decimal(&rest, &thread->number) ||
        (rest.n && is_word(*rest.p)))
        return false;
    thread->has_number = true;
    thread->title = str_between(line.p, rest.p);
    if (str_cut(&rest, "Queue : ", &ignored) || str_cut(&rest, "Dispatch queue: ", &ignored)) {
        if (str_ends(rest, "(serial)") || str_ends(rest, "(concurrent)"))
            cut_parenthesised(&rest, &ignored);
        thread->queue = str_trim(rest);
    } else if (str_eat(&rest, " name:") || str_cut(&rest, "::", &ignored)) {
        thread->name = str_trim(rest);
    }
    return true;
}

static bool read_thread(const PastedLine *line, ThreadText *thread) {
    Str text = str_trim(line->text), title = line->counted.rest;
    uint64_t samples;
    if (is_sample_thread(title) || spindump_thread_of(text, &title, &samples)) {
        *thread = (ThreadText){.title = title,
                               .queue = queue_label_of(title),
                               .id = thread_id_of(title),
                               .is_main = is_main_thread_title(title)};
    } else if (str_starts(text, "Heaviest stack for")) {
        bool is_main = str_has(text, "main thread");
        *thread = (ThreadText){.title = is_main ? STR("Main Thread") : STR("all threads"),
                               .is_main = true,
                               .is_heaviest = true};
    } else if (str_is(text, MAIN_QUEUE) || str_is(text, "Crashed: " MAIN_QUEUE)) {
        *thread = (ThreadText){.title = STR("Main Thread"), .queue = STR(MAIN_QUEUE)};
    } else if (!read_lldb_thread(text, thread) && !read_numbered_thread(text, thread)) {
        return false;
    }
    thread->is_main |= str_is(thread->queue, MAIN_QUEUE);
    return true;
}

/* A sentence may say "(in my app)" too. */
static bool read_sample_frame(Str text, FrameText *frame) {
    if (!str_has(text, " (in "))
        return false;
    *frame = frame_text_of(REPORT_SAMPLE, text);
    return frame->address || frame->past_symbol || frame->offset || frame->file.n ||
           str_has(text, "  (in ") || str_ends(frame->symbol, "]") || !str_chr(frame->symbol, ' ');
}

static bool read_spindump_frame(Str text, FrameText *frame) {
    *frame = frame_text_of(REPORT_SPINDUMP, text);
    return frame->image.n && (frame->address || frame->offset);
}

static PastedKind read_frame(PastedLine *line) {
    if (numbered_frame_of(without_note(str_trim(line->text)), &line->frame))
        return PASTED_NUMBERED_FRAME;
    Str text = without_note(line->counted.rest);
    line->frame = (NumberedFrame){0};
    if (read_sample_frame(text, &line->frame.text) || read_spindump_frame(text, &line->frame.text))
        return PASTED_DRAWN_FRAME;
    line->frame.text = (FrameText){.symbol = text};
    bool is_gap = !text.n || strchr("[(<", *text.p) || str_starts(text, "..") ||
                  str_starts(text, "…") || str_starts(text, "⋮") || str_starts(text, "//");
    return is_gap ? PASTED_GAP : PASTED_PROSE;
}

static bool starts_summary(Str text) {
    return str_starts(text, "Total number in stack") || str_starts(text, "Sort by top of stack") ||
           str_starts(text, "Binary Images") || str_starts(text, "Enqueued from ");
}

static CountedLine count_of(Str text) {
    CountedLine counted;
    if (counted_line_of(text, &counted))
        return counted;
    counted.samples = 0;
    /* The "+" of a class method is no part of the tree's drawing. */
    if (counted.column && str_starts(str_skip(text, counted.column - 1), "+["))
        counted.column--;
    counted.rest = str_skip(text, counted.column);
    return counted;
}

PastedLine pasted_line_of(Str text) {
    PastedLine line = {.text = without_quote_marks(text)};
    Str trimmed = str_trim(line.text);
    line.counted = count_of(line.text);
    if (is_markdown_fence(trimmed))
        line.kind = PASTED_FENCE;
    else if (starts_summary(trimmed))
        line.kind = PASTED_SUMMARY;
    else if (read_thread(&line, &line.thread))
        line.kind = PASTED_THREAD;
    else
        line.kind = read_frame(&line);
    return line;
}
