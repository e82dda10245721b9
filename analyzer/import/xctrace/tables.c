#include "analyzer/import/xctrace/tables.h"

#include "analyzer/import/xctrace/launch_phases.h"
#include "analyzer/model/hang.h"

typedef struct {
    const char *schema, *name;
    TableKind kind;
} Known;

/* The siblings of `hitches` list every frame, late or not, so they are not here. */
static const Known known[] = {
    {"os-signpost", "", TABLE_SIGNPOSTS},
    {"PointsOfInterestEvents", "", TABLE_EVENTS},
    {"os-signpost-interval", "", TABLE_INTERVALS},
    {"OSSignpostIntervals", "", TABLE_INTERVALS},
    {"region-of-interest", "", TABLE_INTERVALS},
    {"hitches", "hitch", TABLE_HITCHES},
    {"hitches-summary", "hitch", TABLE_HITCHES},
    {"potential-hangs", HANG, TABLE_HANGS},
    {"swiftui-update-groups", "swiftui-update-group", TABLE_SWIFTUI},
    {"swiftui-updates", "swiftui-update", TABLE_SWIFTUI},
    {"os-log", "", TABLE_LOG},
    {"time-profile", "time-profile", TABLE_PROFILE},
    {"cpu-profile", "cpu-profile", TABLE_PROFILE},
    {LAUNCH_PHASE, LAUNCH_PHASE, TABLE_PHASES},
};

static const char *const mnemonics[COLUMN_COUNT][4] = {
    [COLUMN_TIME] = {"time", "start", "timestamp"},
    [COLUMN_DURATION] = {"duration"},
    [COLUMN_PROCESS] = {"process", "start-process"},
    [COLUMN_THREAD] = {"thread", "start-thread"},
    [COLUMN_NAME] = {"name"},
    [COLUMN_SUBSYSTEM] = {"subsystem"},
    [COLUMN_CATEGORY] = {"category"},
    [COLUMN_MESSAGE] = {"message", "start-message"},
    [COLUMN_END_MESSAGE] = {"end-message"},
    [COLUMN_ID] = {"identifier"},
    [COLUMN_EDGE] = {"event-type"},
    [COLUMN_SCOPE] = {"scope"},
    [COLUMN_LEVEL] = {"message-type"},
    [COLUMN_NARRATIVE] = {"narrative-description", "type-label"},
    [COLUMN_STATE] = {"thread-state"},
    [COLUMN_WEIGHT] = {"weight", "cycle-weight"},
    [COLUMN_STACK] = {"stack", "backtrace"},
    [COLUMN_PERIOD] = {"period"},
};

static const Known *find_known(Str schema) {
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (str_is(schema, known[i].schema))
            return &known[i];
    return NULL;
}

bool trace_schema_is_known(Str schema) {
    return find_known(schema) != NULL;
}

static Str key_for(Arena *arena, const TraceTable *table, Str mnemonic) {
    bool is_builtin = str_index(mnemonic, mnemonics[COLUMN_TIME]) >= 0 ||
                      str_is(mnemonic, "process") ||
                      (table->kind < TABLE_PHASES && str_is(mnemonic, "duration"));
    if (is_builtin || str_has(mnemonic, "backtrace"))
        return (Str){0};
    char *key = arena_alloc(arena, mnemonic.n);
    for (size_t i = 0; i < mnemonic.n; i++)
        key[i] = (char)(mnemonic.p[i] == '-' ? '_' : mnemonic.p[i]);
    return (Str){key, mnemonic.n};
}

bool trace_table_is_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (name.n && str_is(name, known[i].name))
            return true;
    return false;
}

TraceTable trace_table_new(Arena *arena, Str schema, const StrList *columns) {
    const Known *match = find_known(schema);
    TraceTable table = {.kind = match ? match->kind : TABLE_OTHER,
                        .name = match ? str_of(match->name) : schema,
                        .width = columns->n};
    table.keys = arena_alloc(arena, columns->n * sizeof(Str));
    for (int column = 0; column < COLUMN_COUNT; column++) {
        table.places[column] = -1;
        for (size_t i = columns->n; i--;)
            if (str_index(columns->at[i], mnemonics[column]) >= 0)
                table.places[column] = (int)i;
    }
    for (size_t i = 0; table.name.n && i < columns->n; i++)
        table.keys[i] = key_for(arena, &table, columns->at[i]);
    return table;
}

/* It lacks its text. */
static Cell bare_cell(const TraceRow *row, Column column) {
    return cells_get(row->cells, trace_row_handle(row, column), NULL);
}

Str trace_row_launch_phase(const TraceRow *row) {
    if (row->table->kind != TABLE_PHASES)
        return (Str){0};
    Handle handle = trace_row_handle(row, COLUMN_PERIOD);
    Str period = cells_get(row->cells, handle, &row->fields->storage).text;
    return period_is_of_launch(period) ? period : (Str){0};
}

static bool is_interval(const TraceRow *row) {
    const TraceTable *table = row->table;
    if (table->kind == TABLE_PHASES)
        return trace_row_launch_phase(row).n > 0;
    if (table->kind == TABLE_OTHER) {
        CellKind kind = bare_cell(row, COLUMN_DURATION).kind;
        return table->places[COLUMN_DURATION] >= 0 && trace_row_handle(row, COLUMN_TIME) &&
               (kind == CELL_NANOSECONDS || kind == CELL_NULL);
    }
    return table->kind == TABLE_INTERVALS || table->kind == TABLE_HITCHES ||
           table->kind == TABLE_HANGS || table->kind == TABLE_SWIFTUI;
}

const char *trace_row_extent(const TraceRow *row, int64_t *start_ns, int64_t *end_ns) {
    Cell start = bare_cell(row, COLUMN_TIME);
    bool has_start = start.has_number && start.number <= LONGEST_NS;
    *end_ns = *start_ns = has_start ? (int64_t)start.number : 0;
    if (is_interval(row)) {
        Cell duration = bare_cell(row, COLUMN_DURATION);
        if (duration.kind == CELL_TEXT && !duration.has_number)
            return "a row whose duration is not a number";
        *end_ns = duration.has_number && duration.number <= LONGEST_NS
                      ? *start_ns + (int64_t)duration.number
                      : -1;
    }
    return has_start || row->table->kind == TABLE_OTHER ? NULL : "a row with no time";
}

static Str text_of(const TraceRow *row, Cell cell) {
    if (cell.kind == CELL_NULL || cell.kind == CELL_TEXT || cell.kind == CELL_STACK)
        return cell.text;
    if (cell.kind == CELL_BOOLEAN)
        return cell.number ? STR("true") : STR("false");
    /* Nanoseconds are written as milliseconds, like every other time. */
    enum { ROOM = 24 };
    int decimals = cell.kind == CELL_NANOSECONDS ? 6 : 0;
    for (; decimals && cell.number % 10 == 0; decimals--)
        cell.number /= 10;
    char *end = (char *)arena_alloc(&row->fields->storage, ROOM) + ROOM, *start = end;
    for (int place = 0; cell.number || place <= decimals; place++, cell.number /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + cell.number % 10);
    }
    return str_between(start, end);
}

static Cell cell(const TraceRow *row, Column column) {
    return cells_get(row->cells, trace_row_handle(row, column), &row->fields->storage);
}

static Str text(const TraceRow *row, Column column) {
    return text_of(row, cell(row, column));
}

static uint8_t word(const TraceRow *row, Column column, const char *const *words) {
    Str all = text(row, column);
    int index = str_index_fold(str_next(&all, ' '), words);
    return (uint8_t)MAX_OF(index, 0);
}

/* A process is "Name (123)"; a thread, "Main Thread (0x1b86) (Name, pid: 123)". */
static void fill_origin(const TraceRow *row, Record *record) {
    Cell process = cell(row, COLUMN_PROCESS);
    Cell thread =
        process.kind == CELL_NULL ? cell(row, COLUMN_THREAD) : bare_cell(row, COLUMN_THREAD);
    record->has_thread = thread.has_number;
    record->thread = thread.number;
    Str name = process.text, ignored;
    if (process.kind == CELL_NULL && str_cut(&thread.text, ") (", &ignored) &&
        str_cut(&thread.text, ", pid: ", &name))
        process.has_number = eat_decimal(&thread.text, &process.number);
    size_t open = process.text.n;
    while (open && name.p[open - 1] != '(')
        open--;
    if (open && !process.has_number)
        process.has_number = eat_decimal(&(Str){name.p + open, name.n - open}, &process.number);
    record->process_path = open ? str_trim(str_head(name, open - 1)) : name;
    if (process.has_number && process.number <= INT32_MAX)
        record->pid = (int32_t)process.number;
}

static const char *fill_signpost(const TraceRow *row, Draft *draft) {
    Record *record = &draft->record;
    draft->name = text(row, COLUMN_NAME);
    if (row->table->places[COLUMN_CATEGORY] < 0)
        draft->category = STR("PointsOfInterest");
    record->event_type = EVENT_SIGNPOST;
    record->id = bare_cell(row, COLUMN_ID).number;
    if (row->table->kind == TABLE_INTERVALS) {
        draft->end_message = text(row, COLUMN_END_MESSAGE);
    } else {
        record->kind = RECORD_SIGNPOST;
        record->edge =
            row->table->kind == TABLE_EVENTS ? EDGE_EVENT : word(row, COLUMN_EDGE, edge_names);
        record->scope = word(row, COLUMN_SCOPE, scope_names);
        if (!record->edge)
            return "a signpost row that is no begin, end or event";
    }
    return draft->name.n ? NULL : "a signpost row with no name";
}

const char *trace_row_sample(const TraceRow *row, StackStore *stacks, SampleRow *sample) {
    fields_clear(row->fields);
    Record origin = {.pid = NO_PID};
    fill_origin(row, &origin);
    Cell weight = bare_cell(row, COLUMN_WEIGHT);
    Cell stack = bare_cell(row, COLUMN_STACK);
    Str state = text(row, COLUMN_STATE);
    *sample = (SampleRow){
        .table = (uintptr_t)row->table,
        .is_in_cycles = str_is(row->table->name, "cpu-profile"),
        .weight = weight.number,
        .process = {.name = origin.process_path, .pid = origin.pid},
        .thread_id = origin.thread,
        .thread_title = text(row, COLUMN_THREAD),
        .stack = stack.kind == CELL_STACK ? stack_store_stack_at(stacks, stack.number)
                                          : stack_store_stack(stacks, &(FrameList){0}),
        .is_blocked = str_is(state, "Blocked") || str_is(state, "Waiting"),
    };
    int64_t end_ns;
    trace_row_extent(row, &sample->time_ns, &end_ns);
    return weight.has_number && weight.number <= LONGEST_NS ? NULL : "a sample with no weight";
}

static Str hitch_side(Str narrative) {
    if (str_has(narrative, "app update") || str_has(narrative, "Commit(s)"))
        return STR("commit");
    bool is_render = str_has(narrative, "ender") || str_has(narrative, "GPU") ||
                     str_has(narrative, "Frame Swap");
    return is_render ? STR("render") : (Str){0};
}

const char *trace_row_fill(const TraceRow *row, Draft *draft) {
    const TraceTable *table = row->table;
    FieldList *fields = row->fields;
    Record *record = &draft->record;
    fields_clear(fields);
    if (is_interval(row)) {
        int64_t start_ns, end_ns;
        trace_row_extent(row, &start_ns, &end_ns);
        record->kind = RECORD_INTERVAL;
        record->ordered_by_start = true;
        if (end_ns < 0)
            record->pairing = PAIRING_OPEN;
        else
            record->time_ns += end_ns - start_ns;
    }
    if (table->kind != TABLE_HITCHES)
        fill_origin(row, record); /* a late frame is the display's */
    record->message = text(row, COLUMN_MESSAGE);
    if (!table->name.n) {
        draft->scoped = true;
        draft->subsystem = text(row, COLUMN_SUBSYSTEM);
        draft->category = text(row, COLUMN_CATEGORY);
        if (table->kind != TABLE_LOG)
            return fill_signpost(row, draft);
        record->kind = RECORD_LOG;
        record->event_type = EVENT_LOG;
        record->level = word(row, COLUMN_LEVEL, level_names);
        return NULL;
    }
    draft->name = table->name;
    draft->fields = fields;
    if (table->kind == TABLE_HITCHES)
        fields_add(fields, STR("side"), hitch_side(text(row, COLUMN_NARRATIVE)));
    if (table->kind == TABLE_HANGS)
        draft_make_hang(draft, fields);
    for (size_t i = 0; i < table->width; i++)
        if (table->keys[i].n)
            fields_add(fields, table->keys[i],
                       text_of(row, cells_get(row->cells, row->handles[i], &fields->storage)));
    return NULL;
}
