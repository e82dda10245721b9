#include "analyzer/import/xctrace/trace.h"

#include "analyzer/base/queue.h"
#include "analyzer/base/table.h"
#include "analyzer/import/xctrace/export_reader.h"
#include "analyzer/import/xctrace/hang_sources.h"
#include "analyzer/import/xctrace/launch_phases.h"
#include "analyzer/import/xctrace/tables.h"
#include "analyzer/model/hang.h"
#include "analyzer/model/topics.h"

enum {
    ROW_CACHE_BYTES = 16 << 20,
    MOST_NAMES = 20000,
    MOST_TABLES = 10000,
    MOST_AT_ONCE = 1 << 20
};
/* With no table of contents, runs are laid this far apart so that they cannot mix. */
#define RUN_GAP_NS (7 * NS_PER_DAY)

static const Format formats[] = {{.name = "xctrace", .is_export = true}, {0}};

/* One table of one run in one file. */
typedef struct {
    TraceTable table;
    unsigned run;
    Input *input;
} Part;

/* Consecutive rows that are already in time order. A row is its line, then a handle a column. */
typedef struct {
    int64_t time_ns; /* of the next row */
    uint64_t offset, end;
    const Part *part;
} Stretch;

typedef struct {
    const ImportSettings *settings;
    Evidence *evidence;
    Arena arena;
    Cells cells;
    TraceRun runs[MOST_RUNS];
    int64_t extent_ns[MOST_RUNS];
    Sampling *samplings[MOST_RUNS];
    ProfiledRun profiled[MOST_RUNS]; /* until a run's samples take it over */
    const SampleSet *samples[MOST_RUNS];
    PhaseRows phases[MOST_RUNS];
    HangSources hang_sources;

    ExportReader *reader;
    Input *file, *inputs[MOST_RUNS]; /* the open file's, by run */
    bool file_has_run;
    VEC(Part *) parts;
    Spill *rows;
    uint64_t row_bytes;
    VEC(Stretch) stretches;
    int64_t previous_ns;
    Map names;
    Recent declared;  /* each input's tables */
    Handle named[64]; /* name cells that are already in `names` */
    Recent speakers;  /* of the rows whose speaker has been noted */

    Heap next;
    FieldList fields;
    int64_t moment_ns;
    uint64_t first_of_moment; /* most moments have one row, which needs no map */
    Map moment;
} Trace;

static bool stretch_before(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns;
    int a_rank = trace_table_rank(&a->part->table), b_rank = trace_table_rank(&b->part->table);
    return a_rank != b_rank ? a_rank < b_rank : a->offset < b->offset;
}

static void *trace_new(const ImportSettings *settings, Evidence *evidence) {
    Trace *trace = NEW(Trace);
    trace->settings = settings;
    trace->evidence = evidence;
    trace->speakers.cap = MOST_NAMES;
    trace->declared.cap = MOST_TABLES;
    trace->cells = cells_new();
    trace->rows = spill_new(ROW_CACHE_BYTES);
    trace->next = (Heap){.size = sizeof(Stretch), .before = stretch_before};
    return trace;
}

static void trace_free(void *reader) {
    Trace *trace = reader;
    if (trace->reader)
        export_reader_free(trace->reader);
    for (size_t i = 0; i < MOST_RUNS; i++) {
        sampling_free(trace->samplings[i]);
        free(trace->profiled[i].signposters.at);
    }
    free(trace->hang_sources.at);
    cells_free(&trace->cells);
    spill_free(trace->rows);
    heap_free(&trace->next);
    fields_free(&trace->fields);
    recent_free(&trace->speakers);
    recent_free(&trace->declared);
    map_free(&trace->names, NULL);
    map_free(&trace->moment, NULL);
    arena_free(&trace->arena);
    free(trace->stretches.at);
    free(trace);
}

static void add_table(void *context, unsigned run, Str schema, const StrList *columns) {
    Trace *trace = context;
    if (trace->parts.n >= MOST_TABLES)
        input_refuse(trace->file, 0, "more tables than the limit of %d", MOST_TABLES);
    if (!trace->inputs[run])
        trace->inputs[run] = trace->file_has_run
                                 ? evidence_add_input(trace->evidence, trace->file->name)
                                 : trace->file;
    trace->file_has_run = true;
    Part *part = ARENA_NEW(&trace->arena, Part);
    *part = (Part){trace_table_new(&trace->arena, schema, columns), run, trace->inputs[run]};
    part->input->format = formats;
    if (part->table.name.n &&
        !recent_repeats(&trace->declared,
                        str_hash(part->table.name, hash_mix(part->input->index, 0))))
        ARENA_PUSH(&trace->evidence->arena, part->input->declared, part->table.name);
    if (trace_table_has_signposts(&part->table))
        part->input->supplied_names = &trace->names;
    trace->profiled[run].has_hang_table |= part->table.kind == TABLE_HANGS;
    if (part->table.kind == TABLE_PROFILE)
        trace->profiled[run].input = part->input->index;
    ARENA_PUSH(&trace->arena, trace->parts, part);
}

static TraceRow row_of(Trace *trace, const Part *part, const Handle *handles) {
    return (TraceRow){&part->table, &trace->cells, handles, &trace->fields};
}

static void note_name(Trace *trace, Handle name) {
    Handle *slot = &trace->named[hash_mix(name, 0) % COUNT_OF(trace->named)];
    if (*slot == name || trace->names.entries.n >= MOST_NAMES)
        return;
    *slot = name;
    fields_clear(&trace->fields);
    map_put(&trace->names, cells_get(&trace->cells, name, &trace->fields.storage).text);
}

static void note_speaker(Trace *trace, const Part *part, const TraceRow *row) {
    static const Column columns[] = {COLUMN_PROCESS, COLUMN_SUBSYSTEM, COLUMN_CATEGORY};
    uint64_t identity =
        trace_row_handle(row, COLUMN_PROCESS) ? 0 : trace_row_handle(row, COLUMN_THREAD);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        identity = hash_mix(identity, trace_row_handle(row, columns[i]));
    bool is_signpost = trace_table_has_signposts(&part->table);
    identity = hash_mix(identity, part->run * 2 + is_signpost);
    if (recent_repeats(&trace->speakers, identity) || part->input->speakers.n == MOST_NAMES)
        return;
    Draft draft;
    draft_reset(&draft, RECORD_DATA, formats, 0);
    trace_row_fill(row, &draft);
    Process process = {.name = str_keep(&trace->arena, draft.record.process_path),
                       .pid = draft.record.pid};
    if (is_signpost && !subsystem_is_apples(draft.subsystem) &&
        !str_is(draft.subsystem, WATCHDOG_SUBSYSTEM))
        VEC_PUSH(trace->profiled[part->run].signposters, process);
    ARENA_PUSH(&trace->evidence->arena, part->input->speakers,
               (Speaker){.process = process.name,
                         .subsystem = str_keep(&trace->arena, draft.subsystem),
                         .category = str_keep(&trace->arena, draft.category)});
}

static void note_phase(Trace *trace, const Part *part, const TraceRow *row, int64_t start_ns,
                       int64_t end_ns) {
    Arena *arena = &trace->evidence->arena;
    Draft draft;
    draft_reset(&draft, RECORD_DATA, formats, 0);
    trace_row_fill(row, &draft);
    Str period = trace_row_launch_phase(row);
    if (!period.n || end_ns < start_ns || trace->phases[part->run].n == MOST_NAMES)
        return;
    Process process = {.name = str_keep(arena, draft.record.process_path), .pid = draft.record.pid};
    ARENA_PUSH(&trace->arena, trace->phases[part->run],
               (PhaseRow){process, str_keep(arena, period), start_ns, end_ns});
}

static const char *survey_sample(Trace *trace, const Part *part, const TraceRow *row) {
    Profiles *profiles = &trace->evidence->profiles;
    SampleRow sample;
    const char *problem = trace_row_sample(row, &profiles->store, &sample);
    if (problem)
        return problem;
    if (!trace->samplings[part->run])
        trace->samplings[part->run] = sampling_new(&profiles->store, profiles->wanted_processes);
    sampling_survey(trace->samplings[part->run], &sample);
    return NULL;
}

static void add_row(void *context, const Handle *handles, uint64_t line) {
    Trace *trace = context;
    const Part *part = trace->parts.at[trace->parts.n - 1];
    TraceRow row = row_of(trace, part, handles);
    int64_t start_ns, end_ns;
    const char *problem = trace_row_extent(&row, &start_ns, &end_ns);
    if (!problem && part->table.kind == TABLE_PROFILE)
        problem = survey_sample(trace, part, &row);
    if (problem) {
        input_note(part->input, PROBLEM_MALFORMED, line, problem);
        return;
    }
    trace->extent_ns[part->run] = MAX_OF(trace->extent_ns[part->run], MAX_OF(start_ns, end_ns));
    if (trace_table_has_signposts(&part->table))
        note_name(trace, trace_row_handle(&row, COLUMN_NAME));
    if (!part->table.name.n)
        note_speaker(trace, part, &row);
    if (part->table.kind == TABLE_PHASES)
        note_phase(trace, part, &row, start_ns, end_ns);
    if (!trace->stretches.n || trace->stretches.at[trace->stretches.n - 1].part != part ||
        start_ns < trace->previous_ns)
        VEC_PUSH(trace->stretches,
                 (Stretch){.time_ns = start_ns, .offset = trace->row_bytes, .part = part});
    trace->previous_ns = start_ns;
    Str bytes = {(const char *)handles, part->table.width * sizeof *handles};
    spill_write(trace->rows, trace->row_bytes, KEY_OF(line));
    spill_write(trace->rows, trace->row_bytes + sizeof line, bytes);
    trace->row_bytes += sizeof line + bytes.n;
    trace->stretches.at[trace->stretches.n - 1].end = trace->row_bytes;
}

static void trace_open(void *reader, Input *input) {
    Trace *trace = reader;
    if (trace->reader)
        export_reader_free(trace->reader);
    memset(trace->inputs, 0, sizeof trace->inputs);
    trace->file = input;
    trace->file_has_run = false;
    input->format = formats;
    trace->reader =
        export_reader_new(input, (ExportSink){.table = add_table,
                                              .row = add_row,
                                              .context = trace,
                                              .cells = &trace->cells,
                                              .stacks = &trace->evidence->profiles.store,
                                              .runs = trace->runs,
                                              .arena = &trace->arena});
}

static void trace_feed(void *trace, Str bytes, void *rows) {
    xml_stream_feed(export_reader_stream(((Trace *)trace)->reader), bytes, rows);
}

static uint64_t trace_finish(void *trace) {
    XmlStream *xml = export_reader_stream(((Trace *)trace)->reader);
    xml_stream_finish(xml);
    return xml_stream_line(xml);
}

static int64_t origin_ns(const Trace *trace, unsigned run) {
    Stamp start = trace->runs[run].start;
    return start.kind != STAMP_NONE ? start.ns : ((int64_t)run - 1) * RUN_GAP_NS;
}

/* A window is only about as long as it says. */
static bool has_outrun_window(const TraceRun *run) {
    return run->window_ns && (!run->length_ns || run->length_ns >= run->window_ns / 10 * 9);
}

/* Where what the recording kept begins. */
static int64_t kept_from_ns(const Trace *trace, unsigned number) {
    const TraceRun *run = &trace->runs[number];
    int64_t dropped_ns = run->window_ns ? run->length_ns - run->window_ns : 0;
    return origin_ns(trace, number) + MAX_OF(dropped_ns, 0);
}

static void check_storage(Trace *trace) {
    Spill *const spills[] = {trace->rows, trace->cells.by_id, trace->cells.texts};
    for (size_t i = 0; i < COUNT_OF(spills); i++)
        if (spill_error(spills[i]))
            input_refuse(trace->file, 0, "%s", spill_error(spills[i]));
}

/* Reads the earliest row into `row`, and moves its stretch on. */
static Stretch take_row(Trace *trace, Heap *next, uint64_t *row) {
    Stretch taken = HEAP_AT(Stretch, next, 0), rest = taken;
    TraceRow following = row_of(trace, taken.part, row + 1);
    size_t size = (taken.part->table.width + 1) * sizeof *row;
    heap_pop(next);
    rest.offset += size;
    if (rest.offset < rest.end) {
        int64_t end_ns;
        spill_read(trace->rows, rest.offset, row, size);
        trace_row_extent(&following, &rest.time_ns, &end_ns);
        rest.time_ns += origin_ns(trace, rest.part->run);
        heap_push(next, &rest);
    }
    spill_read(trace->rows, taken.offset, row, size);
    return taken;
}

/* A table of contents says how long the profiler ran, but damage may have taken any of its rows. */
static bool covers_whole_run(const Trace *trace, unsigned run) {
    VEC_EACH (Part *const, part, trace->parts)
        if ((*part)->run == run && (*part)->table.kind == TABLE_PROFILE &&
            (input_count_problems((*part)->input, PROBLEM_MALFORMED) || (*part)->input->is_refused))
            return false;
    return trace->runs[run].length_ns > 0;
}

static void keep_timed_run(Trace *trace, unsigned run) {
    SampleSet *timed = sampling_finish(trace->samplings[run]);
    timed->lacks_clock = trace->runs[run].start.kind == STAMP_NONE;
    if (covers_whole_run(trace, run)) {
        timed->first_ns = MIN_OF(timed->first_ns, kept_from_ns(trace, run));
        timed->last_ns = MAX_OF(timed->last_ns, origin_ns(trace, run) + trace->runs[run].length_ns);
    }
    if (spill_error(timed->spill))
        input_refuse(trace->file, 0, "%s", spill_error(timed->spill));
    trace->profiled[run].has_waits = timed->run.has_waits;
    timed->run = trace->profiled[run];
    trace->profiled[run] = (ProfiledRun){0};
    trace->samples[run] = timed;
    VEC_PUSH(trace->hang_sources, (HangSource){.set = timed, .run = run});
    profiles_add(&trace->evidence->profiles, timed);
}

static void add_timed_samples(Trace *trace) {
    Heap next = {.size = sizeof(Stretch), .before = stretch_before};
    VEC_EACH (const Stretch, stretch, trace->stretches)
        if (stretch->part->table.kind == TABLE_PROFILE)
            heap_push(&next, stretch);
    for (unsigned run = 0; run < MOST_RUNS; run++)
        if (trace->samplings[run])
            sampling_settle(trace->samplings[run], origin_ns(trace, run));
    while (next.n) {
        uint64_t row[MOST_COLUMNS + 1];
        SampleRow sample;
        const Part *part = take_row(trace, &next, row).part;
        TraceRow taken = row_of(trace, part, row + 1);
        if (!trace_row_sample(&taken, &trace->evidence->profiles.store, &sample))
            sampling_add(trace->samplings[part->run], &sample);
    }
    for (unsigned run = 0; run < MOST_RUNS; run++)
        if (trace->samplings[run])
            keep_timed_run(trace, run);
    heap_free(&next);
}

static Reach reach_of(const Trace *trace, const TraceRun *run) {
    if (run->has_target_exited)
        return REACH_PROCESS_END;
    return run->length_ns || trace->settings->span_ns ? REACH_EDGE : REACH_OUTERMOST_RECORD;
}

static void cover_run(Trace *trace, Input *input, unsigned number) {
    const TraceRun *run = &trace->runs[number];
    int64_t length_ns = run->length_ns ? run->length_ns
                                       : MAX_OF(trace->settings->span_ns, trace->extent_ns[number]);
    input->lacks_clock = run->start.kind == STAMP_NONE;
    input_cover(input, kept_from_ns(trace, number), origin_ns(trace, number) + length_ns);
    input->capture = (Capture){.has_time = true,
                               .first_ns = input->first_ns,
                               .last_ns = input->last_ns,
                               .reach = reach_of(trace, run)};
    if (!has_outrun_window(run) || trace->evidence->problems.counts[PROBLEM_WINDOWED])
        return;
    Buf window = {0};
    write_duration(&window, ns_to_ms(run->window_ns));
    input_note(input, PROBLEM_WINDOWED, 0, buf_cstr(&window));
    buf_free(&window);
}

static void trace_seal(void *reader) {
    Trace *trace = reader;
    VEC_EACH (Part *, part, trace->parts)
        cover_run(trace, (*part)->input, (*part)->run);
    VEC_EACH (Stretch, stretch, trace->stretches) {
        stretch->time_ns += origin_ns(trace, stretch->part->run);
        heap_push(&trace->next, stretch);
    }
    add_timed_samples(trace);
    for (unsigned run = 0; run < MOST_RUNS; run++)
        launches_add_from_phases(trace->evidence, trace->phases[run], origin_ns(trace, run),
                                 trace->samples[run]);
    free(trace->stretches.at);
    trace->stretches.at = NULL;
    trace->stretches.n = 0;
    check_storage(trace);
}

/* Notes that a row of this identity came at the current moment; true if one already had. */
static bool repeats(Trace *trace, uint64_t identity) {
    if (!trace->first_of_moment)
        trace->first_of_moment = identity | 1;
    else if (trace->first_of_moment == (identity | 1) || map_find(&trace->moment, KEY_OF(identity)))
        return true;
    else if (trace->moment.entries.n < MOST_AT_ONCE)
        map_put(&trace->moment, KEY_OF(identity));
    return false;
}

static bool is_repeat(Trace *trace, const TraceTable *table, const Draft *draft) {
    const Record *record = &draft->record;
    if (record->start_ns != trace->moment_ns) {
        trace->moment_ns = record->start_ns;
        trace->first_of_moment = 0;
        if (trace->moment.entries.n)
            map_free(&trace->moment, NULL);
    }
    uint64_t identity = str_hash(draft->name, (uint64_t)record->pid);
    if (!trace_table_has_signposts(table)) {
        identity = hash_mix(identity, (uint64_t)record->time_ns);
        if (table->kind == TABLE_HITCHES)
            return repeats(trace, identity);
        identity = str_hash(record->message, identity + record->thread);
        VEC_EACH (const Field, field, trace->fields.list)
            identity = str_hash(field->text, identity);
        return repeats(trace, identity);
    }
    /* An interval is the same thing as its begin. Some tables give no id. */
    Edge edge = table->kind == TABLE_INTERVALS ? EDGE_BEGIN : record->edge;
    identity = str_hash(draft->subsystem, identity + edge);
    if (edge == EDGE_EVENT)
        identity = str_hash(record->message, identity);
    bool like_another = repeats(trace, identity);
    if (table->places[COLUMN_ID] < 0)
        return like_another;
    return repeats(
        trace,
        hash_mix(identity, record->id + (record->scope == SCOPE_THREAD ? record->thread : 0)));
}

static void place_draft(const Trace *trace, Draft *draft, const Input *input, unsigned run,
                        int64_t time_ns) {
    Stamp stamp = trace->runs[run].start;
    stamp.ns += time_ns - origin_ns(trace, run);
    stamp.digits = 9;
    if (input->lacks_clock)
        stamp.kind = STAMP_RELATIVE;
    draft_set_stamp(draft, stamp);
    draft->record.time_ns = draft->record.start_ns = time_ns;
    draft->record.input = input->index;
    draft->record.boot = input->lacks_clock ? (uint16_t)run : 0;
}

/* 0 if the next row is in another input. */
static uint64_t next_line_in(Trace *trace, const Input *input) {
    uint64_t line = 0;
    if (trace->next.n && HEAP_AT(Stretch, &trace->next, 0).part->input == input)
        spill_read(trace->rows, HEAP_AT(Stretch, &trace->next, 0).offset, &line, sizeof line);
    return line;
}

static void give_hang(Trace *trace, HangSource *source, DraftSink sink) {
    const Input *input = trace->evidence->inputs.at[source->set->run.input];
    Draft draft;
    draft_reset(&draft, RECORD_INTERVAL, formats, next_line_in(trace, input));
    place_draft(trace, &draft, input, source->run, hang_source_next(source)->start_ns);
    hang_source_take(source, &draft, &trace->fields);
    sink.take(sink.context, &draft);
}

static bool trace_next(void *reader, DraftSink sink) {
    Trace *trace = reader;
    int64_t next_row_ns = trace->next.n ? HEAP_AT(Stretch, &trace->next, 0).time_ns : INT64_MAX;
    HangSource *source = hang_sources_due(trace->hang_sources, next_row_ns);
    if (source) {
        give_hang(trace, source, sink);
        return true;
    }
    if (!trace->next.n) {
        check_storage(trace);
        return false;
    }
    uint64_t row[MOST_COLUMNS + 1];
    Stretch stretch = take_row(trace, &trace->next, row);
    const Part *part = stretch.part;
    Draft draft;
    draft_reset(&draft, RECORD_DATA, formats, row[0]);
    place_draft(trace, &draft, part->input, part->run, stretch.time_ns);
    TraceRow taken = row_of(trace, part, row + 1);
    const char *problem = trace_row_fill(&taken, &draft);
    if (problem)
        input_note(part->input, PROBLEM_MALFORMED, row[0], problem);
    else if (str_is(part->table.name, TRACK_DETAIL) || !is_repeat(trace, &part->table, &draft))
        sink.take(sink.context, &draft);
    return true;
}

static bool recognise(const ImportSettings *settings, Str start) {
    (void)settings;
    return xml_stream_recognises(start);
}

static const DocumentReader reader = {
    .recognise = recognise,
    .create = trace_new,
    .open = trace_open,
    .block_parser = &xml_rows_parser,
    .feed = trace_feed,
    .finish = trace_finish,
    .seal = trace_seal,
    .next = trace_next,
    .destroy = trace_free,
};

const Importer xctrace_importer = {.formats = formats, .documents = &reader};

void trace_list_tables(Str contents, void (*visit)(void *, unsigned, Str), void *context) {
    Evidence evidence = {0};
    Trace *trace = trace_new(&(ImportSettings){0}, &evidence);
    trace_open(trace, evidence_add_input(&evidence, "toc"));
    trace_feed(trace, contents, NULL);
    for (unsigned run = 0; run < MOST_RUNS; run++)
        VEC_EACH (const Str, schema, trace->runs[run].schemas)
            visit(context, run, *schema);
    trace_free(trace);
    evidence_free(&evidence);
}
