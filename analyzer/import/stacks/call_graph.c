/* Reports that draw each thread's call tree: those of `sample` and spindump. A file may hold
 * several. */
#include "analyzer/base/quantity.h"
#include "analyzer/import/generic/noise.h"
#include "analyzer/import/stacks/blockers.h"
#include "analyzer/import/stacks/pasted_stacks.h"
#include "analyzer/import/stacks/report_head.h"
#include "analyzer/import/stacks/report_lines.h"
#include "analyzer/import/stacks/stack_format.h"
#include "analyzer/import/stacks/stripped_images.h"

enum { LAST_VERSION_WITHOUT_QUEUES = 18 };
#define EMPTY_CALL_GRAPH                                                                          \
    "this report's call graph is empty: the process had ended or could not be read, or the copy " \
    "stops early. Copy all of it, or take another during the freeze: sudo sample PID 3 -file FILE"
#define SAMPLE_PERIOD_NS NS_PER_MS
#define SPINDUMP_PERIOD_NS (10 * NS_PER_MS)

/* What is known of the report that is being read. */
typedef struct {
    ReportKind kind;
    SampleSet *samples; /* NULL until a process has ended */
    uint64_t line;      /* where it starts; 0 until one of its lines is read */
    ReportHead head;
    bool lists_main_first;
    Process *process;    /* whose threads follow */
    Thread *main_thread; /* of this process, if one says that it is */
    Thread *rooted_at_start;
    bool has_tree, is_closed;
} Report;

typedef struct {
    Profiles *profiles;
    Input *input;
    Buf plain;
    uint64_t line;
    bool has_any_tree, has_any_head;

    Report report;
    VEC(Thread *) blocks; /* of this process; a spindump gives a thread one for each queue */
    CallTrees trees;      /* of this process */
    Map load_addresses;   /* of this process, by image */
    size_t root_column;   /* of a thread's outermost frames; 0 until one is seen */
    bool in_images;
} ReportReader;

/* The main thread is the one that says so, or else the one rooted at `start`. */
static void mark_main_thread(ReportReader *reader) {
    const Report *report = &reader->report;
    const Thread *first = report->main_thread ? report->main_thread : report->rooted_at_start;
    if (!first && report->kind == REPORT_SPINDUMP && report->lists_main_first && reader->blocks.n)
        first = reader->blocks.at[0];
    VEC_EACH (Thread *, block, reader->blocks)
        if (first && (*block == first || (first->id && (*block)->id == first->id)))
            (*block)->is_main = true;
}

static void keep_samples(ReportReader *reader) {
    Report *report = &reader->report;
    StackStore *store = &reader->profiles->store;
    int64_t usual_ns = report->kind == REPORT_SAMPLE ? SAMPLE_PERIOD_NS : SPINDUMP_PERIOD_NS;
    Profile profile = {0};
    drop_false_names(&reader->trees.nodes, &reader->load_addresses, store);
    call_trees_finish(&reader->trees, report->head.period_ns ? report->head.period_ns : usual_ns,
                      store, &profile);
    if (profile.sightings.n && !report->samples) {
        report->samples = sample_set_new(store, false);
        profiles_add(reader->profiles, report->samples);
    }
    if (profile.sightings.n)
        sample_set_add_untimed(report->samples, report->process, &profile);
    profile_free(&profile);
}

static void end_process(ReportReader *reader) {
    Report *report = &reader->report;
    mark_main_thread(reader);
    keep_samples(reader);
    stack_store_forget_uuids(&reader->profiles->store);
    map_free(&reader->load_addresses, NULL);
    reader->blocks.n = 0;
    report->rooted_at_start = NULL;
    report->main_thread = NULL;
    report->process = NULL;
    reader->in_images = false;
}

static void end_report(ReportReader *reader) {
    const Report *report = &reader->report;
    end_process(reader);
    if (report->samples) {
        report_head_mark(&report->head, report->samples);
        report->samples->incident.line = report->line;
    }
    if (report->has_tree && !report->is_closed && !reader->input->is_refused)
        input_note(reader->input, PROBLEM_CUT_STACKS, reader->line, NULL);
    reader->report = (Report){0};
}

/* For a line that only the head of a report has. */
static void start_report_if_read(ReportReader *reader) {
    if (reader->report.has_tree)
        end_report(reader);
}

static void start_process(ReportReader *reader, Str name, int32_t pid) {
    Report *report = &reader->report;
    end_process(reader);
    report->process = process_new(&reader->profiles->store, name, pid);
}

static void start_thread(ReportReader *reader, ReportKind kind, Str title, uint64_t samples) {
    Report *report = &reader->report;
    if (report->has_tree && (kind != report->kind || (kind == REPORT_SAMPLE && report->is_closed)))
        end_report(reader);
    if (!report->process)
        start_process(reader, (Str){0}, NO_PID);
    Thread *thread = thread_new(&reader->profiles->store, report->process, title);
    thread->is_main = is_main_thread_title(title);
    thread->id = thread_id_of(title);
    thread->bytes_per_sample = report->head.bytes_per_sample;
    Str queue = queue_label_of(title);
    if (queue.n)
        thread->queue = str_keep_tagged(&reader->profiles->store.arena, TEXT_SECRET, queue);
    VEC_PUSH(reader->blocks, thread);
    call_trees_start_thread(&reader->trees, thread, samples);
    report->kind = kind;
    if (thread->is_main)
        report->main_thread = thread;
    report->has_tree = true;
    report->is_closed = false;
    reader->has_any_tree = true;
    reader->in_images = false;
    reader->root_column = 0;
}

static void read_process(ReportReader *reader, Str text) {
    Str name;
    int32_t pid;
    if (reader->report.kind == REPORT_SAMPLE)
        start_report_if_read(reader);
    process_text_of(text, &name, &pid);
    start_process(reader, name, pid);
}

/* "App (pid 7) every 1 millisecond" */
static void read_title(ReportReader *reader, Str text) {
    Str name, ignored;
    uint64_t pid;
    end_report(reader);
    reader->has_any_head = true;
    if (str_cut(&text, " (pid ", &name) && eat_decimal(&text, &pid) && pid <= INT32_MAX) {
        start_process(reader, name, (int32_t)pid);
        reader->report.head =
            (ReportHead){.name = reader->report.process->name, .has_pid = true, .pid = pid};
    }
    if (str_cut(&text, ") every ", &ignored))
        report_head_read_period(&reader->report.head, text);
}

static void close_trees(ReportReader *reader) {
    reader->trees.thread = NULL;
    reader->report.is_closed = true;
}

/* False if the line is no heading. */
static bool read_heading(ReportReader *reader, Str line) {
    Report *report = &reader->report;
    StackStore *store = &reader->profiles->store;
    if (str_eat(&line, "Analysis of sampling ")) {
        read_title(reader, line);
    } else if (str_starts(line, "Date/Time:") || str_starts(line, "Call graph:") ||
               is_ips_head(line)) {
        start_report_if_read(reader);
        reader->has_any_head = true;
        report_head_read(&report->head, line, store);
    } else if (str_eat(&line, "Report Version:")) {
        report->lists_main_first =
            number_in(str_trim_left(line)) <= (double)LAST_VERSION_WITHOUT_QUEUES;
    } else if (str_eat(&line, "Process:")) {
        read_process(reader, line);
    } else if (str_eat(&line, "Path:")) {
        report_executable_read(store, line);
    } else if (str_eat(&line, "Version:")) {
        report_head_read_version(&report->head, line, report->process, &store->arena);
    } else if (str_eat(&line, "Powerstats for:")) {
        /* A microstackshot report has one tree for all threads. */
        report->kind = REPORT_SPINDUMP;
        read_process(reader, line);
        start_thread(reader, REPORT_SPINDUMP, STR("all threads"), 0);
        reader->trees.thread->is_main = true;
    } else if (str_starts(line, "Binary Images")) {
        close_trees(reader);
        reader->in_images = true;
    } else if (str_starts(line, "Total number in stack") || str_starts(line, "Sort by top") ||
               is_markdown_fence(line)) {
        close_trees(reader);
    } else if (str_starts(line, "Heaviest stack for")) {
        reader->trees.thread = NULL;
    } else {
        return report_head_read_pool(&report->head, line, report->process, &store->arena) ||
               (!report->has_tree && report_head_read(&report->head, line, store));
    }
    return true;
}

static void read_frame(ReportReader *reader, const CountedLine *counted) {
    Report *report = &reader->report;
    StackStore *store = &reader->profiles->store;
    if (!reader->root_column)
        reader->root_column = counted->column;
    if (counted->column < reader->root_column)
        return;
    FrameText text = frame_text_of(report->kind, counted->rest);
    size_t depth = (counted->column - reader->root_column) / 2 + 1;
    TreeNode node = tree_node_of(store, &text, counted->is_in_kernel);
    node.blocker = blocker_of(store, text.blocked_by, reader->trees.thread);
    node.own = counted->samples;
    node.depth = depth;
    const char *problem = call_trees_add(&reader->trees, node);
    if (problem)
        input_refuse(reader->input, reader->line, "%s", problem);
    if (depth == 1 && str_is(text.symbol, "start") && !report->rooted_at_start)
        report->rooted_at_start = reader->trees.thread;
    if (report->kind == REPORT_SPINDUMP)
        report->is_closed = true; /* it need have no closing section */
}

static void read_plain_line(ReportReader *reader, Str line) {
    CountedLine counted;
    Str title;
    uint64_t samples;
    bool is_of_report = false;
    if (counted_line_of(line, &counted)) {
        if (is_sample_thread(counted.rest)) {
            start_thread(reader, REPORT_SAMPLE, counted.rest, counted.samples);
            reader->root_column = counted.column + 2;
        } else if (reader->trees.thread) {
            read_frame(reader, &counted);
        }
    } else if (spindump_thread_of(line, &title, &samples)) {
        start_thread(reader, REPORT_SPINDUMP, title, samples);
    } else if (read_heading(reader, str_trim_left(line))) {
        is_of_report = true;
    } else if (reader->in_images) {
        report_image_read(&reader->profiles->store, &reader->load_addresses, line);
    }
    if (!reader->report.line && (is_of_report || reader->report.has_tree))
        reader->report.line = reader->line;
}

static void read_line(ReportReader *reader, Str line) {
    const char *wrong_encoding = reader->line++ ? NULL : wrong_encoding_of(line);
    if (wrong_encoding) {
        input_refuse(reader->input, 0, "%s", wrong_encoding);
        return;
    }
    strip_unseen(&reader->plain, line);
    reader->plain.n = mend_spaces(reader->plain.p, reader->plain.n);
    line = str_trim_right(buf_str(&reader->plain));

    CiPrefix prefix;
    read_plain_line(reader, ci_prefix_of(line, &prefix) ? prefix.rest : line);
    if (stack_store_is_full(&reader->profiles->store))
        input_refuse(reader->input, reader->line, TOO_MANY_STACKS);
}

/* `last` is what follows the last newline. */
static void finish(ReportReader *reader, Str last) {
    Report *report = &reader->report;
    CountedLine counted;
    /* Half of a frame's name would be another function's. */
    bool ends_in_half_a_frame = reader->trees.thread && counted_line_of(last, &counted) &&
                                !str_has(last, "  (in ") && !str_has(last, " [0x");
    if (last.n && !reader->input->is_refused && !ends_in_half_a_frame)
        read_line(reader, last);
    if (report->kind == REPORT_SPINDUMP && reader->trees.thread &&
        (ends_in_half_a_frame || call_trees_lack_frames(&reader->trees)))
        report->is_closed = false;
    end_report(reader);
    if (!reader->has_any_tree && reader->line <= 1 && str_chr(str_trim(last), '\r'))
        input_refuse(reader->input, 1, ONLY_CARRIAGE_RETURNS);
}

/* With no thread's tree, it may still be a paste, or a head and its heaviest stack. */
static void read_without_trees(const ReportReader *reader, Str text) {
    if (reader->input->is_refused || pasted_stacks_read(reader->profiles, reader->input, text))
        return;
    input_refuse(reader->input, 0, "%s",
                 reader->has_any_head && starts_stack_report(text)
                     ? EMPTY_CALL_GRAPH
                     : "no call graph here. Make one with `sample PID 3 -file FILE`; for a log, "
                       "use `spwatch report`");
}

static void read_call_graphs(Profiles *profiles, Input *input, Str text) {
    ReportReader reader = {.profiles = profiles, .input = input};
    Str whole = text;
    /* Outside a fence, Markdown takes the indentation that draws the tree. */
    if (str_has(text, "\n+ ") && !str_has(text, "  (in ") &&
        pasted_stacks_read(profiles, input, text))
        return;
    while (!input->is_refused) {
        Str line = text;
        bool is_whole = str_cut(&text, "\n", &line);
        if (line.n > LONGEST_LINE)
            input_refuse(input, reader.line + 1, "a line longer than the limit of %d MiB",
                         LONGEST_LINE >> 20);
        else if (is_whole)
            read_line(&reader, line);
        else
            break;
    }
    finish(&reader, text);
    if (!reader.has_any_tree)
        read_without_trees(&reader, whole);
    call_trees_free(&reader.trees);
    map_free(&reader.load_addresses, NULL);
    free(reader.blocks.at);
    buf_free(&reader.plain);
}

const StackFormat call_graph_format = {.recognise = starts_stack_report, .read = read_call_graphs};
