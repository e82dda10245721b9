/* The objects of a log have only a few layouts, and most of their values recur. So the picker keeps
 * the first object of each layout that simdjson has parsed, and reads later ones by comparing them
 * with it. That halves the instructions for an ndjson record. */
#include "analyzer/base/json_picker.h"

#include "analyzer/base/json_tree.h"

enum { MOST_LAYOUTS = 8, MOST_TRIES_TO_KEEP = 32, LONGEST_KEPT = 4096 };

/* A string or a number of a kept object, at any depth. */
typedef struct {
    Str written; /* less its quotes */
    int slot;    /* the place of its key among the picker's, or -1 */
    bool is_string;
} Scalar;

typedef struct {
    Str object;
    VEC(Scalar) scalars;
    Str *values; /* what json_pick gives for it */
} Layout;

struct JsonPicker {
    const char *const *keys;
    size_t key_count;
    JsonParser *parser;
    Buf scratch;
    Arena arena;
    Layout *layouts[MOST_LAYOUTS]; /* the last that fitted is first */
    size_t layout_count, tries_to_keep;
};

JsonPicker *json_picker_new(const char *const *keys) {
    JsonPicker *picker = NEW(JsonPicker);
    picker->keys = keys;
    picker->parser = json_parser_new();
    while (keys[picker->key_count])
        picker->key_count++;
    return picker;
}

void json_picker_free(JsonPicker *picker) {
    if (!picker)
        return;
    json_parser_free(picker->parser);
    buf_free(&picker->scratch);
    arena_free(&picker->arena);
    free(picker);
}

/* Texts are scanned 16 bytes at a time. They are padded, so a step may reach past the end. */
typedef signed char Bytes __attribute__((vector_size(16)));
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte is its lowest");

static inline Bytes bytes_at(const char *p) {
    Bytes bytes;
    memcpy(&bytes, p, sizeof bytes);
    return bytes;
}

/* Whether a byte is not zero; if so, *place is that of the first. */
static inline bool find_set_byte(Bytes bytes, size_t *place) {
    uint64_t words[2];
    memcpy(words, &bytes, sizeof words);
    if (!(words[0] | words[1]))
        return false;
    *place = (size_t)(words[0] ? __builtin_ctzll(words[0]) : 64 + __builtin_ctzll(words[1])) / 8;
    return true;
}

static inline size_t common_length(Str a, Str b) {
    size_t most = MIN_OF(a.n, b.n);
    for (size_t i = 0, place; i < most; i += 2 * sizeof(Bytes)) {
        Bytes first = bytes_at(a.p + i) ^ bytes_at(b.p + i);
        Bytes second = bytes_at(a.p + i + sizeof(Bytes)) ^ bytes_at(b.p + i + sizeof(Bytes));
        if (!find_set_byte(first | second, &place))
            continue;
        if (!find_set_byte(first, &place) && find_set_byte(second, &place))
            place += sizeof(Bytes);
        return MIN_OF(i + place, most);
    }
    return most;
}

/* Up to the first quote, backslash, control character or byte that is not ASCII, and so negative.
 */
static inline size_t plain_length(Str text) {
    for (size_t i = 0, place; i < text.n; i += sizeof(Bytes)) {
        Bytes bytes = bytes_at(text.p + i);
        if (find_set_byte((Bytes)((bytes == '"') | (bytes == '\\') | (bytes < ' ')), &place))
            return MIN_OF(i + place, text.n);
    }
    return text.n;
}

static inline size_t digits_length(Str text) {
    for (size_t i = 0, place; i < text.n; i += sizeof(Bytes)) {
        Bytes bytes = bytes_at(text.p + i);
        if (find_set_byte((Bytes)((bytes < '0') | (bytes > '9')), &place))
            return MIN_OF(i + place, text.n);
    }
    return text.n;
}

static inline bool eat_integer(Str *rest, Str *value) {
    size_t sign = str_starts(*rest, "-") ? 1 : 0;
    size_t length = sign + digits_length(str_skip(*rest, sign));
    *value = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return length > sign;
}

/* False for an escape that is not one letter, and for what simdjson would refuse. */
static OUT_OF_LINE bool eat_decoded(Str *rest, Buf *scratch, Str *value) {
    static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    scratch->n = 0;
    char *plain = buf_reserve(scratch, rest->n + sizeof(Bytes));
    bool is_ascii = true;
    const char *from = rest->p, *end = str_end(*rest);
    size_t length = 0;
    while (from < end && *from != '"') {
        size_t run = plain_length(str_head(str_between(from, end), sizeof(Bytes)));
        if (run) {
            memcpy(plain + length, from, sizeof(Bytes));
            length += run;
            from += run;
            continue;
        }
        char c = *from;
        is_ascii = is_ascii && (unsigned char)c < 0x80;
        if ((unsigned char)c < ' ')
            return false;
        if (c == '\\' && from + 1 < end)
            c = meanings[(unsigned char)*++from];
        if (!c)
            return false;
        plain[length++] = c;
        from++;
    }
    *value = (Str){plain, length};
    *rest = str_between(from, end);
    return is_ascii || json_is_utf8(*value);
}

/* Stops before the closing quote. */
static inline bool eat_string(JsonPicker *picker, Str *rest, Arena *texts, Str *value) {
    size_t length = plain_length(*rest);
    if (length < rest->n && rest->p[length] == '"') {
        *value = str_head(*rest, length);
        *rest = str_skip(*rest, length);
        return true;
    }
    if (!eat_decoded(rest, &picker->scratch, value))
        return false;
    *value = str_keep(texts, *value);
    return true;
}

/* Reads what stands in the scalar's place, into its slot. */
static inline bool eat_scalar(JsonPicker *picker, const Scalar *scalar, Str *rest, Arena *texts,
                              Str *values) {
    Str unwanted;
    Str *value = scalar->slot < 0 ? &unwanted : &values[scalar->slot];
    return scalar->is_string ? eat_string(picker, rest, texts, value) : eat_integer(rest, value);
}

/* False unless the object differs from the kept one only in its strings and integers. */
static bool pick_by_layout(JsonPicker *picker, const Layout *layout, Str rest, Arena *texts,
                           Str *values) {
    memcpy(values, layout->values, picker->key_count * sizeof *values);
    Str kept = layout->object;
    size_t same = common_length(rest, kept);
    VEC_EACH (const Scalar, scalar, layout->scalars) {
        size_t start = (size_t)(scalar->written.p - kept.p);
        if (same > start + scalar->written.n)
            continue;
        rest = str_skip(rest, start);
        if (same < start || !eat_scalar(picker, scalar, &rest, texts, values))
            return false;
        kept = str_skip(kept, start + scalar->written.n);
        same = common_length(rest, kept);
    }
    return same == kept.n && same == rest.n;
}

typedef struct {
    JsonPicker *picker;
    Layout *layout;
    int depth;
} Keeping;

static void add_scalar(void *context, JsonKind kind, Str key, Str text) {
    Keeping *keeping = context;
    if (kind == JSON_OBJECT || kind == JSON_ARRAY)
        keeping->depth++;
    if (kind == JSON_CLOSE)
        keeping->depth--;
    if (kind != JSON_STRING && kind != JSON_NUMBER)
        return;
    int slot = keeping->depth == 1 ? str_index(key, keeping->picker->keys) : -1;
    Scalar scalar = {.written = text, .slot = slot, .is_string = kind == JSON_STRING};
    ARENA_PUSH(&keeping->picker->arena, keeping->layout->scalars, scalar);
}

/* NULL if it has a wanted key twice, or a scalar that only simdjson can read. */
static Layout *layout_of(JsonPicker *picker, Str object) {
    Arena *arena = &picker->arena;
    const char *copy = memcpy(arena_alloc(arena, object.n + JSON_PADDING), object.p, object.n);
    Layout *layout = ARENA_NEW(arena, Layout);
    layout->object = (Str){copy, object.n};
    layout->values = arena_alloc(arena, picker->key_count * sizeof *layout->values);
    Keeping keeping = {.picker = picker, .layout = layout};
    if (json_walk(picker->parser, layout->object, JSON_WALK_UNDECODED, add_scalar, &keeping) !=
        JSON_OK)
        return NULL;
    VEC_EACH (const Scalar, scalar, layout->scalars) {
        Str rest = str_between(scalar->written.p, str_end(layout->object));
        bool is_repeated = scalar->slot >= 0 && layout->values[scalar->slot].p;
        if (is_repeated || !eat_scalar(picker, scalar, &rest, arena, layout->values) ||
            rest.p != str_end(scalar->written))
            return NULL;
    }
    return layout;
}

static void keep_layout(JsonPicker *picker, Str object) {
    if (picker->layout_count == MOST_LAYOUTS || picker->tries_to_keep == MOST_TRIES_TO_KEEP ||
        object.n > LONGEST_KEPT)
        return;
    picker->tries_to_keep++;
    Layout *layout = layout_of(picker, object);
    if (layout)
        picker->layouts[picker->layout_count++] = layout;
}

typedef struct {
    const JsonPicker *picker;
    Arena *texts;
    Str *values;
} Picking;

static void pick_member(void *context, JsonKind kind, Str key, Str text) {
    const Picking *picking = context;
    int slot = str_index(key, picking->picker->keys);
    if (slot >= 0 && (kind == JSON_STRING || kind == JSON_NUMBER))
        picking->values[slot] = str_keep(picking->texts, text);
}

static bool pick_by_parsing(JsonPicker *picker, Str object, Arena *texts, Str *values) {
    memset(values, 0, picker->key_count * sizeof *values);
    Picking picking = {.picker = picker, .texts = texts, .values = values};
    JsonStatus status = json_walk(picker->parser, object, JSON_WALK_SHALLOW, pick_member, &picking);
    if (status == JSON_OK)
        keep_layout(picker, object);
    if (status == JSON_NOT_UTF8)
        status = json_walk(picker->parser, json_mended(&picker->scratch, object), JSON_WALK_SHALLOW,
                           pick_member, &picking);
    return status == JSON_OK;
}

bool json_pick(JsonPicker *picker, Str object, Arena *texts, Str *values) {
    for (size_t i = 0; i < picker->layout_count; i++) {
        Layout *layout = picker->layouts[i];
        if (pick_by_layout(picker, layout, object, texts, values)) {
            picker->layouts[i] = picker->layouts[0];
            picker->layouts[0] = layout;
            return true;
        }
    }
    return pick_by_parsing(picker, object, texts, values);
}
