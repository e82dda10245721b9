#include "analyzer/import/xctrace/export_reader.h"

#include "analyzer/base/quantity.h"
#include "analyzer/import/xctrace/backtraces.h"
#include "analyzer/model/field_list.h"

#define NO_ID UINT64_MAX

/* An element that is open inside a row. Its `fmt`, then its text, are at the end of `scratch`. */
typedef struct {
    uint64_t id;
    Handle handle; /* of a reference, or of the first child */
    size_t fmt_at, text_at;
    size_t message_at; /* where its pieces start in `message` */
    BacktracePiece piece;
    bool is_reference, has_children;
    bool is_message; /* its text is that of its children, joined */
} Element;

struct ExportReader {
    Input *input;
    ExportSink sink;
    XmlStream *xml;
    int depth;
    bool in_toc, resuming;
    uint64_t first_id;
    unsigned run;

    Str schema;
    StrList columns;
    bool announced;
    bool is_detail; /* the node is a track's detail, and no table */

    bool in_row;
    uint64_t row_line;
    const char *row_problem;
    size_t cell_count;
    Handle cells[MOST_COLUMNS];
    Element elements[XML_DEEPEST];
    Buf scratch, message;
    FieldList piece_room; /* for the text of one piece of a message */
    Backtraces backtraces;
};

static uint64_t id_in(ExportReader *reader, const char *text) {
    uint64_t id = 0;
    for (; is_digit(*text) && id <= UINT32_MAX; text++)
        id = id * 10 + (uint64_t)(*text - '0');
    return *text || id > UINT32_MAX ? NO_ID : reader->first_id + id;
}

static bool is_message_tag(const char *tag) {
    return (tag[0] == 'o' && !strcmp(tag, "os-log-metadata")) ||
           (tag[0] == 'n' && !strcmp(tag, "narrative")) ||
           (tag[0] == 'f' && !strcmp(tag, "formatted-label"));
}

static Handle referred_to(ExportReader *reader, uint64_t id) {
    Handle handle = 0;
    if (id == NO_ID || !cells_find(reader->sink.cells, id, &handle))
        reader->row_problem = "a row that refers to a value that the export never gave";
    return handle;
}

/* Text that stands before a child is no part of a value. */
static void drop_text_of(ExportReader *reader, int depth) {
    if (depth > XML_ROW_DEPTH)
        reader->scratch.n = reader->elements[depth].text_at;
}

static void open_cell(ExportReader *reader, const char *tag, const char **attributes) {
    Element *element = &reader->elements[reader->depth];
    drop_text_of(reader, reader->depth - 1);
    *element = (Element){.id = NO_ID, .fmt_at = reader->scratch.n};
    for (const char **pair = attributes; *pair; pair += 2) {
        const char *name = pair[0];
        if (name[0] == 'r' && !strcmp(name, "ref")) {
            element->is_reference = true;
            element->handle = referred_to(reader, id_in(reader, pair[1]));
        } else if (name[0] == 'i' && name[1] == 'd' && !name[2]) {
            element->id = id_in(reader, pair[1]);
        } else if (name[0] == 'f' && !strcmp(name, "fmt")) {
            buf_adds(&reader->scratch, pair[1]);
        }
    }
    element->text_at = reader->scratch.n;
    element->piece = backtraces_piece(&reader->backtraces, tag);
    if (element->piece && !element->is_reference)
        backtraces_open(&reader->backtraces, element->piece, attributes);
    element->is_message = !element->is_reference && !element->piece && is_message_tag(tag);
    element->message_at = reader->message.n;
}

/* Whether `fmt` gives a name for a number or, in a message, the base that it was logged in. */
static bool says_more_than_number(Str tag, Str fmt, bool is_in_message) {
    if (is_in_message && (str_has(tag, "hex") || str_starts(fmt, "0x")))
        return true;
    bool is_plain_number = is_in_message && (str_starts(tag, "uint") || str_starts(tag, "int"));
    return !is_plain_number && (!is_digit(*fmt.p) || str_chr(fmt, '('));
}

static Cell cell_of(ExportReader *reader, Str tag, const Element *element) {
    Str all = buf_str(&reader->scratch);
    Str fmt = str_skip(str_head(all, element->text_at), element->fmt_at);
    Str raw = str_skip(all, element->text_at);
    if (element->has_children) {
        Cell first = cells_get(reader->sink.cells, element->handle, NULL);
        Str joined = str_skip(buf_str(&reader->message), element->message_at);
        return (Cell){.kind = CELL_TEXT,
                      .has_number = first.has_number,
                      .number = first.number,
                      .text = element->is_message ? joined : fmt};
    }
    Cell cell = {.kind = CELL_TEXT, .text = raw.n ? raw : fmt};
    Str digits = str_trim(raw);
    cell.has_number = eat_decimal(&digits, &cell.number) && !digits.n;
    if (!cell.has_number)
        return str_is(tag, "sentinel") ? (Cell){0} : cell;
    if (str_ends(tag, "-time") || str_starts(tag, "duration") || str_is(tag, "weight"))
        cell.kind = CELL_NANOSECONDS;
    else if (str_is(tag, "boolean"))
        cell.kind = CELL_BOOLEAN;
    else if (str_ends(tag, "string") || str_ends(tag, "text"))
        cell.text = raw;
    else if (fmt.n && says_more_than_number(tag, fmt, element[-1].is_message))
        cell.text = fmt;
    else
        cell.kind = CELL_INTEGER;
    return cell;
}

/* The number of columns if none has that name. */
static size_t column_named(const ExportReader *reader, const char *name) {
    size_t column = 0;
    while (column < reader->columns.n && !str_is(reader->columns.at[column], name))
        column++;
    return column;
}

/* Whether the row's format string, if it has one, prints anything as signed. */
static bool may_be_signed(ExportReader *reader) {
    size_t column = column_named(reader, "format-string");
    if (column >= reader->cell_count || column >= reader->columns.n)
        return true;
    Arena arena = {0};
    Str format = cells_get(reader->sink.cells, reader->cells[column], &arena).text, ignored;
    bool is_signed = !format.n;
    while (!is_signed && str_cut(&format, "%", &ignored)) {
        if (str_starts(format, "{"))
            str_next(&format, '}');
        while (format.n && (!is_letter(*format.p) || strchr("hljztq", *format.p)))
            format = str_skip(format, 1);
        is_signed = str_starts(format, "d") || str_starts(format, "i");
    }
    arena_free(&arena);
    return is_signed;
}

/* A negative number is exported as unsigned. */
static void add_integer(ExportReader *reader, uint64_t number) {
    enum { NEGATIVE_REACH = 1 << 24 };
    uint64_t below = number <= UINT32_MAX ? (UINT64_C(1) << 32) - number : 0 - number;
    bool is_negative = below <= NEGATIVE_REACH && may_be_signed(reader);
    buf_printf(&reader->message, "%s%llu", is_negative ? "-" : "",
               (unsigned long long)(is_negative ? below : number));
}

/* False if the piece has no value, so that only the message's `fmt` can say what stood there. */
static bool add_to_message(ExportReader *reader, Handle handle) {
    fields_clear(&reader->piece_room);
    Cell piece = cells_get(reader->sink.cells, handle, &reader->piece_room.storage);
    if (piece.kind == CELL_INTEGER)
        add_integer(reader, piece.number);
    else if (piece.kind == CELL_NANOSECONDS)
        buf_printf(&reader->message, "%lluns", (unsigned long long)piece.number);
    else if (piece.kind == CELL_BOOLEAN)
        buf_adds(&reader->message, piece.number ? "true" : "false");
    else
        buf_add(&reader->message, piece.text);
    return piece.kind != CELL_NULL && piece.kind != CELL_FRAME;
}

static void give_to_parent(ExportReader *reader, int depth, Handle handle) {
    if (depth == XML_ROW_DEPTH) {
        if (reader->cell_count < MOST_COLUMNS)
            reader->cells[reader->cell_count++] = handle;
        return;
    }
    Element *parent = &reader->elements[depth];
    if (!parent->has_children)
        parent->handle = handle;
    parent->has_children = true;
    if (parent->is_message)
        parent->is_message = add_to_message(reader, handle);
}

static void use_piece(ExportReader *reader, BacktracePiece piece, Handle handle) {
    const char *problem = backtraces_use(&reader->backtraces, piece, handle);
    if (!reader->row_problem)
        reader->row_problem = problem;
    if (stack_store_is_full(reader->sink.stacks))
        input_refuse(reader->input, reader->row_line, TOO_MANY_STACKS);
}

static void close_cell(ExportReader *reader, const char *tag) {
    Element *element = &reader->elements[reader->depth];
    Handle handle = element->handle;
    if (!element->is_reference) {
        Cell cell = cell_of(reader, str_of(tag), element);
        if (element->piece)
            cell = backtraces_close(&reader->backtraces, element->piece, cell);
        handle = cells_add(reader->sink.cells, cell);
    }
    if (element->piece)
        use_piece(reader, element->piece, handle);
    if (element->id != NO_ID)
        cells_name(reader->sink.cells, element->id, handle);
    reader->scratch.n = element->fmt_at;
    reader->message.n = element->message_at;
    give_to_parent(reader, reader->depth - 1, handle);
}

static void announce(ExportReader *reader) {
    if (!reader->announced && reader->schema.n)
        reader->sink.table(reader->sink.context, reader->run, reader->schema, &reader->columns);
    reader->announced = true;
}

static void close_row(ExportReader *reader) {
    reader->in_row = false;
    announce(reader);
    if (!reader->schema.n)
        reader->row_problem = "a row with no schema before it";
    else if (reader->cell_count != reader->columns.n)
        reader->row_problem = "a row whose width is not its schema's";
    if (reader->row_problem)
        input_note(reader->input, PROBLEM_MALFORMED, reader->row_line, reader->row_problem);
    else
        reader->sink.row(reader->sink.context, reader->cells, reader->row_line);
}

static void set_run(ExportReader *reader, Str digits) {
    uint64_t number;
    if (!eat_decimal(&digits, &number))
        number = 1;
    if (number < MOST_RUNS)
        reader->run = (unsigned)number;
    else
        input_refuse(reader->input, xml_stream_line(reader->xml),
                     "a run number past the limit of %d", MOST_RUNS - 1);
}

static void open_in_toc(ExportReader *reader, Str tag, const char **attributes) {
    if (str_is(tag, "run")) {
        set_run(reader, xml_attribute(attributes, "number"));
        if (reader->sink.runs[reader->run].listed)
            input_refuse(reader->input, 0,
                         "a second table of contents; report on one trace's exports at a time");
        reader->sink.runs[reader->run].listed = true;
    }
    StrList *schemas = &reader->sink.runs[reader->run].schemas;
    Str schema = xml_attribute(attributes, "schema");
    if (str_is(tag, "table") && schemas->n < 1000 && !str_list_has(schemas, schema))
        ARENA_PUSH(reader->sink.arena, *schemas, str_keep(reader->sink.arena, schema));
}

/* "01:02.345.678": minutes, seconds, milliseconds and microseconds. */
static Cell detail_time(Str text) {
    uint64_t minutes, seconds, ms, us;
    Cell cell = {.kind = CELL_TEXT, .text = text};
    if (eat_decimal(&text, &minutes) && str_eat(&text, ":") && eat_decimal(&text, &seconds) &&
        str_eat(&text, ".") && eat_decimal(&text, &ms) && str_eat(&text, ".") &&
        eat_decimal(&text, &us))
        cell = (Cell){.kind = CELL_NANOSECONDS,
                      .has_number = true,
                      .number = (((minutes * 60 + seconds) * 1000 + ms) * 1000 + us) * 1000};
    return cell;
}

/* A row of a track's detail has its values as attributes. Each new name adds a column. */
static void read_detail_row(ExportReader *reader, const char **attributes) {
    StrList *columns = &reader->columns;
    if (!str_is(reader->schema, TRACK_DETAIL))
        columns->n = 0;
    reader->schema = STR(TRACK_DETAIL);
    memset(reader->cells, 0, sizeof reader->cells);
    for (const char **pair = attributes; *pair; pair += 2) {
        size_t column = column_named(reader, pair[0]);
        if (column == MOST_COLUMNS - 1)
            break;
        if (column == columns->n) {
            VEC_PUSH(*columns, str_keep(reader->sink.arena, str_of(pair[0])));
            reader->announced = false;
        }
        Cell cell = {.kind = CELL_TEXT, .text = str_of(pair[1])};
        if (!strcmp(pair[0], "timestamp"))
            cell = detail_time(cell.text);
        reader->cells[column] = cells_add(reader->sink.cells, cell);
    }
    reader->cell_count = columns->n;
}

static void open_in_result(ExportReader *reader, Str tag, const char **attributes) {
    if (reader->depth == XML_ROW_DEPTH && str_is(tag, "row")) {
        reader->in_row = true;
        reader->row_line = xml_stream_line(reader->xml);
        reader->row_problem = NULL;
        reader->cell_count = 0;
        reader->message.n = 0;
        reader->backtraces.is_open = false; /* a damaged row may have left it open */
        if (reader->is_detail && *attributes)
            read_detail_row(reader, attributes);
    } else if (str_is(tag, "schema")) {
        reader->schema = str_keep(reader->sink.arena, xml_attribute(attributes, "name"));
        reader->columns.n = 0;
        reader->is_detail = false;
        reader->announced = false;
    } else if (str_is(tag, "node") && !reader->resuming) {
        Str xpath = xml_attribute(attributes, "xpath"), ignored;
        reader->is_detail = str_has(xpath, "/detail") || !reader->schema.n;
        if (!str_cut(&xpath, "run[", &ignored))
            xpath.n = 0;
        if (str_eat(&xpath, "@number="))
            xpath = str_skip(xpath, 1);
        unsigned previous = reader->run;
        set_run(reader, xpath);
        reader->announced = reader->announced && reader->run == previous;
    }
}

static void on_open(void *context, const char *tag, const char **attributes) {
    ExportReader *reader = context;
    reader->depth++;
    if (reader->in_row) {
        open_cell(reader, tag, attributes);
        return;
    }
    reader->scratch.n = 0;
    if (reader->depth == 1 && !reader->resuming) {
        reader->in_toc = !strcmp(tag, "trace-toc");
        reader->first_id = reader->sink.cells->ids_used;
        reader->schema.n = 0;
    }
    if (reader->in_toc)
        open_in_toc(reader, str_of(tag), attributes);
    else
        open_in_result(reader, str_of(tag), attributes);
    if (reader->depth > 1)
        reader->resuming = false;
}

static void on_text(void *context, const char *text, int length) {
    ExportReader *reader = context;
    buf_add(&reader->scratch, (Str){text, (size_t)length});
}

/* From " (5 seconds)". Instruments' own default stands in for a length that cannot be read. */
static int64_t window_of(Str text) {
    str_next(&text, '(');
    double ms = number_in(str_next(&text, ')'));
    return ms > 0 ? MIN_OF(ms_to_ns(ms), LONGEST_NS) : 5 * NS_PER_S;
}

static void close_outside_row(ExportReader *reader, Str tag) {
    Str text = str_trim(buf_str(&reader->scratch));
    TraceRun *run = &reader->sink.runs[reader->run];
    if (reader->in_toc && str_is(tag, "start-date") && !stamp_parse(text, &run->start))
        run->start = (Stamp){0};
    if (reader->in_toc && str_is(tag, "duration") && number_in(text) > 0)
        run->length_ns = MIN_OF(ms_to_ns(number_in(text) * 1000), LONGEST_NS);
    if (reader->in_toc && str_is(tag, "recording-mode") && str_eat(&text, "Windowed"))
        run->window_ns = window_of(text);
    if (reader->in_toc && str_is(tag, "end-reason"))
        run->has_target_exited = str_has(text, "app exited");
    if (str_is(tag, "mnemonic") && reader->columns.n < MOST_COLUMNS - 1 && !reader->announced)
        VEC_PUSH(reader->columns, str_keep(reader->sink.arena, text));
    if (str_is(tag, "schema") || str_is(tag, "node"))
        announce(reader);
    reader->scratch.n = 0;
}

static void on_close(void *context, const char *tag) {
    ExportReader *reader = context;
    if (!reader->in_row)
        close_outside_row(reader, str_of(tag));
    else if (reader->depth == XML_ROW_DEPTH)
        close_row(reader);
    else
        close_cell(reader, tag);
    reader->depth--;
}

static void on_reference(void *context, const char *tag, uint32_t id) {
    ExportReader *reader = context;
    if (!reader->in_row)
        return;
    drop_text_of(reader, reader->depth);
    Handle handle = referred_to(reader, reader->first_id + id);
    BacktracePiece piece = backtraces_piece(&reader->backtraces, tag);
    if (piece)
        use_piece(reader, piece, handle);
    give_to_parent(reader, reader->depth, handle);
}

static void on_start(void *context, bool resuming) {
    ExportReader *reader = context;
    reader->resuming = resuming;
    reader->in_row = reader->in_toc = false;
    reader->depth = 0;
}

ExportReader *export_reader_new(Input *input, ExportSink sink) {
    ExportReader *reader = NEW(ExportReader);
    reader->input = input;
    reader->sink = sink;
    reader->run = 1;
    reader->backtraces = (Backtraces){.store = sink.stacks, .cells = sink.cells};
    reader->xml = xml_stream_new(input, (XmlHandlers){.open = on_open,
                                                      .text = on_text,
                                                      .close = on_close,
                                                      .reference = on_reference,
                                                      .start = on_start,
                                                      .context = reader});
    return reader;
}

void export_reader_free(ExportReader *reader) {
    xml_stream_free(reader->xml);
    buf_free(&reader->scratch);
    buf_free(&reader->message);
    fields_free(&reader->piece_room);
    backtraces_free(&reader->backtraces);
    free(reader->columns.at);
    free(reader);
}

XmlStream *export_reader_stream(ExportReader *reader) {
    return reader->xml;
}
