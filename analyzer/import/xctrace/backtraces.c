#include "analyzer/import/xctrace/backtraces.h"

#include "analyzer/base/number.h"
#include "analyzer/import/xctrace/xml_stream.h"

#define TOO_DEEP "a row whose stack is deeper than the limit of 10,000 frames"
#define WRONG_REFERENCE "a row whose backtrace refers to a value of another kind"

void backtraces_free(Backtraces *backtraces) {
    free(backtraces->frames.at);
    arena_free(&backtraces->texts);
}

BacktracePiece backtraces_piece(const Backtraces *backtraces, const char *tag) {
    static const char *const tags[] = {
        [PIECE_NONE] = "",
        [PIECE_BACKTRACE] = "backtrace",

        [PIECE_ADDRESSES] = "text-addresses",
        [PIECE_FRAME] = "frame",
        [PIECE_BINARY] = "binary",
        [PIECE_SOURCE] = "source",
        [PIECE_PATH] = "path",
    };
    BacktracePiece last = backtraces->is_open ? PIECE_PATH : PIECE_BACKTRACE;
    for (BacktracePiece piece = PIECE_BACKTRACE; piece <= last; piece++)
        if (*tag == *tags[piece] && !strcmp(tag, tags[piece]))
            return piece;
    return *tag == 't' && !strcmp(tag, "tagged-backtrace") ? PIECE_BACKTRACE : PIECE_NONE;
}

static bool read_address(Str text, uint64_t *address) {
    return str_eat(&text, "0x") && eat_hex(&text, address) && !text.n;
}

/* Its cell's text is "UUID/name", since one trace may have two builds of an image. */
static void open_binary(Backtraces *backtraces, const char **attributes) {
    Cell *binary = &backtraces->binary;
    Str path = xml_attribute(attributes, "path"), name = xml_attribute(attributes, "name");
    Image *image = stack_store_image(backtraces->store, name.n ? name : str_basename(path));
    stack_store_forget_uuids(backtraces->store);
    stack_store_locate(backtraces->store, image, path, xml_attribute(attributes, "UUID"));
    char *text = format_new("%.*s/%.*s", STR_ARG(image->uuid), STR_ARG(image->name));
    *binary = (Cell){.kind = CELL_TEXT, .text = str_keep(&backtraces->texts, str_of(text))};
    free(text);
    binary->has_number = read_address(xml_attribute(attributes, "load-addr"), &binary->number);
}

void backtraces_open(Backtraces *backtraces, BacktracePiece piece, const char **attributes) {
    if (piece == PIECE_BACKTRACE) {
        backtraces->is_open = true;
        backtraces->has_addresses = false;
        backtraces->frames.n = 0;
        backtraces->inner = (Cell){0};
    } else if (piece == PIECE_FRAME) {
        Str name = xml_attribute(attributes, "name");
        arena_clear(&backtraces->texts);
        backtraces->name =
            str_keep(&backtraces->texts, name.n ? name : xml_attribute(attributes, "addr"));
        if (!read_address(xml_attribute(attributes, "addr"), &backtraces->address))
            backtraces->address = 0;
        backtraces->binary = (Cell){0};
        backtraces->source = (Cell){0};
    } else if (piece == PIECE_BINARY) {
        open_binary(backtraces, attributes);
    } else if (piece == PIECE_SOURCE) {
        Str line = xml_attribute(attributes, "line");
        backtraces->source = (Cell){.kind = CELL_TEXT};
        backtraces->source.has_number = eat_decimal(&line, &backtraces->source.number);
    }
}

static Function *function_named(StackStore *store, Str name, const Cell *binary) {
    Str image_name = binary->text;
    Str uuid = str_next(&image_name, '/');
    Image *image = stack_store_image(store, image_name);
    uint64_t address;
    if (!read_address(name, &address))
        return stack_store_function(store, name.n ? name : STR("???"), image);
    bool is_inside = binary->has_number && address >= binary->number;
    stack_store_forget_uuids(store);
    stack_store_locate(store, image, (Str){0}, is_inside ? uuid : (Str){0});
    return stack_store_offset(store, image, is_inside ? address - binary->number : address);
}

static Cell close_frame(Backtraces *backtraces) {
    Function *function = function_named(backtraces->store, backtraces->name, &backtraces->binary);
    const Cell *binary = &backtraces->binary;
    bool is_inside = binary->has_number && backtraces->address >= binary->number;
    SourcePlace place = {.file = str_trim(backtraces->source.text),
                         .line = backtraces->source.number,
                         .offset = is_inside ? backtraces->address - binary->number : 0};
    const Frame *frame = stack_store_frame(backtraces->store, function, place);
    return (Cell){.kind = CELL_FRAME, .number = frame->index};
}

/* A backtrace of bare addresses names only its leaf: "write ← (2 other frames)". */
static void name_leaf(Backtraces *backtraces, Str summary) {
    Str name = summary;
    str_cut(&summary, " \u2190 ", &name);
    if (!name.n || !backtraces->frames.n)
        return;
    Function *function = function_named(backtraces->store, name, &(Cell){0});
    backtraces->frames.at[0] =
        stack_store_frame(backtraces->store, function, (SourcePlace){0})->index;
}

static Cell close_backtrace(Backtraces *backtraces, Str summary) {
    FrameList *frames = &backtraces->frames;
    Cell cell = {.kind = CELL_STACK, .number = backtraces->inner.number, .text = summary};
    backtraces->is_open = false;
    if (backtraces->inner.kind == CELL_STACK)
        return cell;
    if (backtraces->has_addresses)
        name_leaf(backtraces, summary);
    for (size_t i = 0; i < frames->n / 2; i++) {
        FrameIndex outer = frames->at[frames->n - 1 - i];
        frames->at[frames->n - 1 - i] = frames->at[i];
        frames->at[i] = outer;
    }
    cell.number = stack_store_stack(backtraces->store, frames)->index;
    return cell;
}

Cell backtraces_close(Backtraces *backtraces, BacktracePiece piece, Cell plain) {
    switch (piece) {
    case PIECE_BACKTRACE: return close_backtrace(backtraces, plain.text);
    case PIECE_FRAME: return close_frame(backtraces);
    case PIECE_BINARY: return backtraces->binary;
    case PIECE_SOURCE: return backtraces->source;
    default: return plain;
    }
}

static const char *add_frame(Backtraces *backtraces, FrameIndex frame) {
    if (backtraces->frames.n == DEEPEST_CALL)
        return TOO_DEEP;
    VEC_PUSH(backtraces->frames, frame);
    return NULL;
}

static const char *add_address(Backtraces *backtraces, uint64_t address) {
    StackStore *store = backtraces->store;
    Function *function = stack_store_offset(store, stack_store_image(store, STR("")), address);
    backtraces->has_addresses = true;
    return add_frame(backtraces, stack_store_frame(store, function, (SourcePlace){0})->index);
}

static const char *add_addresses(Backtraces *backtraces, Cell cell) {
    const char *problem = NULL;
    if (cell.has_number)
        return add_address(backtraces, cell.number);
    for (uint64_t address; !problem && eat_decimal(&cell.text, &address);) {
        problem = address ? add_address(backtraces, address) : NULL;
        cell.text = str_trim_left(cell.text);
    }
    return problem;
}

const char *backtraces_use(Backtraces *backtraces, BacktracePiece piece, Handle handle) {
    bool is_stack = piece == PIECE_BACKTRACE;
    if (piece == PIECE_ADDRESSES)
        arena_clear(&backtraces->texts);
    Cell cell = cells_get(backtraces->cells, handle, is_stack ? NULL : &backtraces->texts);
    switch (piece) {
    case PIECE_BACKTRACE:
        backtraces->inner = cell;
        return cell.kind == CELL_STACK ? NULL : WRONG_REFERENCE;
    case PIECE_ADDRESSES: return add_addresses(backtraces, cell);
    case PIECE_FRAME:
        if (cell.kind != CELL_FRAME)
            return WRONG_REFERENCE;
        return add_frame(backtraces, (FrameIndex)cell.number);
    case PIECE_BINARY: backtraces->binary = cell; break;
    case PIECE_SOURCE: backtraces->source = cell; break;
    case PIECE_PATH: backtraces->source.text = cell.text; break;
    case PIECE_NONE: break;
    }
    return NULL;
}
