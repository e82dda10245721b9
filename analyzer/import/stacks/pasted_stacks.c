#include "analyzer/import/stacks/pasted_stacks.h"

#include "analyzer/base/redact.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/stacks/blockers.h"
#include "analyzer/import/stacks/pasted_threads.h"
#include "analyzer/import/stacks/report_head.h"
#include "analyzer/import/stacks/stripped_images.h"

enum {
    MOST_FRAMES = 1000000,
    MOST_THREADS = 10000,
    MOST_LINES_BEFORE_FRAMES = 100,
    MOST_PROSE_FOR_A_FRAME = 3,
    EPOCH_DIGITS = 10
};

typedef struct {
    StackStore *store;
    Input *input;
    uint64_t line;
    size_t frame_count;
    ReportHead head;
    PastedThreads threads;
    PastedThread *open; /* the last, while frames may join it */
    Map load_addresses;
    bool follows_prose, in_summary;
} PasteReader;

static void start_thread(PasteReader *reader, ThreadText text) {
    Arena *arena = &reader->store->arena;
    PastedThread *open = reader->open;
    /* A crash report names a thread on one line, and starts it on the next. */
    if (open && !open->frames.n && text.has_number && str_eq(open->text.title, text.title))
        return;
    text.title = str_keep(arena, text.title);
    text.name = str_keep(arena, text.name);
    text.queue = str_keep(arena, text.queue);
    VEC_PUSH(reader->threads, (PastedThread){.text = text, .line = reader->line});
    reader->open = &reader->threads.at[reader->threads.n - 1];
}

static const PastedFrame *last_frame(const PasteReader *reader) {
    const PastedThread *open = reader->open;
    return open && open->frames.n ? &open->frames.at[open->frames.n - 1] : NULL;
}

static bool starts_another_stack(const PasteReader *reader, const PastedLine *line) {
    const PastedFrame *last = last_frame(reader);
    if (!reader->open || !last)
        return !reader->open;
    if (reader->open->is_numbered != (line->kind == PASTED_NUMBERED_FRAME))
        return true;
    if (reader->open->is_numbered)
        return line->frame.number < last->number || (!line->frame.number && reader->follows_prose);
    if (line->counted.column > last->column ||
        (reader->open->text.title.n && line->counted.samples))
        return false;
    const Frame *root = reader->open->frames.at->node.frame;
    bool has_root =
        line->counted.column < last->column || (root && is_thread_entry(root->function->symbol));
    return reader->follows_prose || (has_root && is_thread_entry(line->frame.text.symbol));
}

static void add_frame(PasteReader *reader, const PastedLine *line) {
    bool is_numbered = line->kind == PASTED_NUMBERED_FRAME;
    if (starts_another_stack(reader, line))
        start_thread(reader, (ThreadText){0});
    PastedThread *thread = reader->open;
    const FrameText *text = &line->frame.text;
    PastedFrame frame = {
        .node = tree_node_of(reader->store, text, !is_numbered && line->counted.is_in_kernel),
        .column = line->counted.column,
        .number = line->frame.number};
    frame.node.own = is_numbered ? 0 : line->counted.samples;
    frame.node.blocker = blocker_of(reader->store, text->blocked_by,
                                    &(Thread){.process = &(Process){.pid = NO_PID}});
    VEC_PUSH(thread->frames, frame);
    thread->is_numbered = is_numbered;
    /* A debugger counts threads from 1, and a crash report from 0. */
    if (is_numbered && thread->text.has_number)
        thread->text.is_main |= thread->text.number == (line->frame.is_from_debugger ? 1 : 0);
    reader->follows_prose = false;
    reader->frame_count++;
}

/* Only its place in a tree tells a symbol with no image from prose. */
static bool is_bare_frame(const PasteReader *reader, const PastedLine *line) {
    const PastedFrame *last = last_frame(reader);
    if (!reader->open || !last)
        return reader->open && reader->open->text.id && line->counted.samples;
    return !reader->follows_prose && !reader->open->is_numbered &&
           line->counted.column > last->column &&
           (line->counted.samples > 0) == (last->node.own > 0);
}

static void read_prose(PasteReader *reader, const PastedLine *line) {
    if (reader->in_summary)
        report_image_read(reader->store, &reader->load_addresses, line->text);
    else if (is_bare_frame(reader, line))
        add_frame(reader, line);
    else
        reader->follows_prose = true;
    if (!reader->frame_count)
        report_head_read(&reader->head, str_trim(line->text), reader->store);
}

static void read_line(PasteReader *reader, Str text) {
    PastedLine line = pasted_line_of(text);
    Str rest = text, before;
    if (str_cut(&rest, "frame #", &before) && str_has(rest, " frame #"))
        input_refuse(reader->input, reader->line,
                     "two frames have run together, as Markdown makes them; copy the text from the "
                     "comment's editor");
    switch (line.kind) {
    case PASTED_GAP: break;
    case PASTED_PROSE: read_prose(reader, &line); break;
    case PASTED_FENCE:
    case PASTED_SUMMARY:
        reader->in_summary = line.kind == PASTED_SUMMARY;
        if (last_frame(reader))
            reader->open = NULL;
        break;
    case PASTED_THREAD:
        reader->in_summary = false;
        start_thread(reader, line.thread);
        break;
    case PASTED_DRAWN_FRAME:
    case PASTED_NUMBERED_FRAME:
        if (!reader->in_summary)
            add_frame(reader, &line);
    }
    if (reader->frame_count > MOST_FRAMES || reader->threads.n > MOST_THREADS)
        input_refuse(reader->input, reader->line,
                     "a paste with more than the limit of 1,000,000 frames or 10,000 threads; give "
                     "the report that it came from");
}

static Thread *thread_of(PasteReader *reader, const Process *process, const PastedThread *pasted) {
    const ThreadText *text = &pasted->text;
    Str name = text->name.n ? text->name : text->queue;
    Buf title = {0};
    if (text->has_number && text->is_main)
        buf_adds(&title, "Main Thread");
    else if (text->has_number && name.n)
        buf_printf(&title, "%.*s: %.*s", STR_ARG(text->title), STR_ARG(name));
    else if (text->title.n || text->is_main)
        buf_add(&title, text->title.n ? text->title : STR("Main Thread"));
    else
        buf_printf(&title, "the thread at line %llu", (unsigned long long)pasted->line);
    Thread *thread = thread_new(reader->store, process, buf_str(&title));
    buf_free(&title);
    thread->id = text->id;
    thread->is_main = text->is_main;
    thread->bytes_per_sample = reader->head.bytes_per_sample;
    if (text->queue.n)
        thread->queue = str_keep_tagged(&reader->store->arena, TEXT_SECRET, text->queue);
    return thread;
}

static void keep_samples(PasteReader *reader, Profiles *profiles) {
    const ReportHead *head = &reader->head;
    const PastedThread *assumed = pasted_threads_settle(&reader->threads);
    Process *process =
        process_new(reader->store, head->name,
                    head->has_pid && head->pid <= INT32_MAX ? (int32_t)head->pid : NO_PID);
    CallTrees trees = {0};
    Profile profile = {0};
    VEC_EACH (const PastedThread, pasted, reader->threads) {
        if (!pasted->frames.n || reader->input->is_refused)
            continue;
        const char *problem =
            pasted_thread_add_tree(pasted, thread_of(reader, process, pasted), &trees);
        if (problem)
            input_refuse(reader->input, pasted->line, "%s", problem);
    }
    drop_false_names(&trees.nodes, &reader->load_addresses, reader->store);
    call_trees_finish(&trees, head->period_ns ? head->period_ns : NS_PER_MS, reader->store,
                      &profile);
    if (profile.sightings.n && !reader->input->is_refused) {
        SampleSet *set = sample_set_new(reader->store, false);
        profiles_add(profiles, set);
        sample_set_add_untimed(set, process, &profile);
        report_head_mark(head, set);
        set->incident.line = reader->threads.at->line;
        if (assumed)
            input_note(reader->input, PROBLEM_MAIN_THREAD_ASSUMED, assumed->line, NULL);
    }
    profile_free(&profile);
    call_trees_free(&trees);
}

static Str plain_line(Buf *plain, Str line) {
    CiPrefix prefix;
    strip_unseen(plain, line);
    plain->n = mend_spaces(plain->p, plain->n);
    return ci_prefix_of(buf_str(plain), &prefix) ? prefix.rest : buf_str(plain);
}

bool pasted_stacks_read(Profiles *profiles, Input *input, Str text) {
    PasteReader reader = {.store = &profiles->store, .input = input};
    Buf plain = {0};
    while (text.n && !input->is_refused && !stack_store_is_full(reader.store)) {
        reader.line++;
        read_line(&reader, plain_line(&plain, str_next(&text, '\n')));
    }
    if (reader.frame_count)
        keep_samples(&reader, profiles);
    VEC_EACH (PastedThread, thread, reader.threads)
        free(thread->frames.at);
    free(reader.threads.at);
    map_free(&reader.load_addresses, NULL);
    buf_free(&plain);
    return reader.frame_count > 0;
}

/* As "It froze at" does, and no log's line. */
static bool starts_with_words(Str line) {
    enum { WORDS = 3 };
    for (size_t i = 0; i < WORDS; i++) {
        Str word = str_next(&line, ' ');
        if (!word.n || str_span(word, is_letter) < word.n)
            return false;
    }
    return true;
}

/* A record has a time, or is JSON or XML. A report's head has times too. */
static bool may_be_record(Str line) {
    if (str_starts(line, "{") || str_starts(line, "[{") || str_starts(line, "<?xml") ||
        str_span(line, is_digit) >= EPOCH_DIGITS)
        return true;
    if (str_starts(line, "Date/Time:") || str_starts(line, "Launch Time:") ||
        str_starts(line, "Start time:") || str_starts(line, "End time:"))
        return false;
    for (size_t i = 1; i < line.n; i++)
        if (line.p[i] == ':' && str_has_shape(str_skip(line, i - 1), STR("0:00:00")))
            return !starts_with_words(line);
    return false;
}

/* A log is given up at its first record, and any other text after its first lines. */
static bool recognise(Str start) {
    size_t frames = 0, prose = 0;
    bool is_log = false;
    Buf plain = {0};
    for (size_t lines = 0; start.n && !is_log; lines++) {
        plain.n = 0;
        buf_add(&plain, str_next(&start, '\n'));
        plain.n = mend_spaces(plain.p, plain.n);
        PastedLine line = pasted_line_of(buf_str(&plain));
        Str text = str_trim(line.text);
        bool is_log_line = line.kind != PASTED_THREAD && may_be_record(text);
        frames += line.kind == PASTED_DRAWN_FRAME || line.kind == PASTED_NUMBERED_FRAME;
        prose += line.kind == PASTED_PROSE && !str_starts(text, "0x");
        is_log = is_log_line || (!frames && lines >= MOST_LINES_BEFORE_FRAMES);
    }
    buf_free(&plain);
    return !is_log && frames > 1 && prose <= frames * MOST_PROSE_FOR_A_FRAME;
}

static void read_paste(Profiles *profiles, Input *input, Str text) {
    const char *wrong_encoding = wrong_encoding_of(text);
    if (wrong_encoding)
        input_refuse(input, 0, "%s", wrong_encoding);
    else if (!pasted_stacks_read(profiles, input, text))
        input_refuse(input, 0, "these frames only sum up a report; paste its call graph");
}

const StackFormat pasted_stack_format = {.recognise = recognise, .read = read_paste};
