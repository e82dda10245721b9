#include "analyzer/model/stack.h"

#include <ctype.h>
#include <inttypes.h>

/* Roughly what a map's entry and its object cost, beyond the key. */
enum { ENTRY_BYTES = 160 };

typedef enum { MATCH_UNTRIED, MATCH_NO, MATCH_YES } Match;

struct FrameMatcher {
    Regex *pattern;
    VEC(uint8_t) by_frame;
};

static void matcher_free(void *matcher) {
    free(((FrameMatcher *)matcher)->by_frame.at);
    free(matcher);
}

void stack_store_free(StackStore *store) {
    map_free(&store->images, NULL);
    map_free(&store->functions, NULL);
    map_free(&store->files, NULL);
    map_free(&store->frames, NULL);
    map_free(&store->copies, NULL);
    places_free(&store->stack_places);
    free(store->stacks.at);
    free(store->with_uuid.at);
    map_free(&store->matchers, matcher_free);
    buf_free(&store->scratch);
    arena_free(&store->arena);
}

static MapEntry *put(StackStore *store, Map *map, Str key) {
    size_t before = map->entries.n;
    MapEntry *entry = map_put(map, key);
    if (map->entries.n > before)
        store->bytes += ENTRY_BYTES + key.n;
    return entry;
}

Image *stack_store_image(StackStore *store, Str name) {
    MapEntry *entry = put(store, &store->images, name);
    if (!entry->value) {
        Image *image = ARENA_NEW(&store->arena, Image);
        *image = (Image){.name = entry->key};
        entry->value = image;
    }
    return entry->value;
}

const void *stack_store_copy(StackStore *store, const void *object, size_t size) {
    if (!size)
        return NULL;
    MapEntry *entry = put(store, &store->copies, (Str){object, size});
    if (!entry->value)
        entry->value = memcpy(arena_alloc(&store->arena, size), object, size);
    return entry->value;
}

bool uuid_spell(Str text, char uuid[UUID_LENGTH + 1]) {
    size_t length = 0;
    for (size_t i = 0; i < text.n; i++) {
        unsigned char c = (unsigned char)text.p[i];
        if (c == '-' || c == '<' || c == '>')
            continue;
        if (!isxdigit(c) || length == UUID_LENGTH)
            return false;
        if (length == 8 || length == 13 || length == 18 || length == 23)
            uuid[length++] = '-';
        uuid[length++] = (char)toupper(c);
    }
    uuid[length] = '\0';
    return length == UUID_LENGTH && strspn(uuid, "0-") < UUID_LENGTH;
}

void stack_store_locate(StackStore *store, Image *image, Str path, Str uuid) {
    char spelt[UUID_LENGTH + 1];
    if (!image->path.n)
        image->path = put(store, &store->files, path)->key;
    if (!uuid_spell(uuid, spelt))
        return;
    if (!image->uuid.n)
        VEC_PUSH(store->with_uuid, image);
    image->uuid = put(store, &store->files, str_of(spelt))->key;
}

void stack_store_forget_uuids(StackStore *store) {
    VEC_EACH (Image *const, image, store->with_uuid)
        (*image)->uuid = (Str){0};
    store->with_uuid.n = 0;
}

static Function *function_of_build(StackStore *store, Str symbol, Image *image, Str uuid) {
    Buf *key = &store->scratch;
    key->n = 0;
    buf_add(key, symbol);
    if (image->name.n)
        buf_printf(key, "  (in %.*s)", STR_ARG(image->name));
    size_t label_length = key->n;
    buf_add(key, uuid);
    MapEntry *entry = put(store, &store->functions, buf_str(key));
    if (!entry->value) {
        Function *function = ARENA_NEW(&store->arena, Function);
        *function = (Function){.symbol = str_head(entry->key, symbol.n),
                               .label = str_head(entry->key, label_length),
                               .image = image,
                               .index = entry->place,
                               .uuid = uuid};
        entry->value = function;
    }
    return entry->value;
}

Function *stack_store_function(StackStore *store, Str symbol, Image *image) {
    return function_of_build(store, symbol, image, (Str){0});
}

Function *stack_store_offset(StackStore *store, Image *image, uint64_t offset) {
    if (image_is_only_a_uuid(image) && !image->uuid.n)
        stack_store_locate(store, image, (Str){0}, image->name);
    char *symbol =
        format_new("%.*s%s0x%" PRIx64, STR_ARG(image->name), image->name.n ? " + " : "", offset);
    Function *function = function_of_build(store, str_of(symbol), image, image->uuid);
    function->lacks_symbol = true;
    function->offset = offset;
    store->has_nameless = true;
    free(symbol);
    return function;
}

Str file_with_its_folder(Str path) {
    Str name = str_basename(path);
    if (name.n == path.n)
        return path;
    return str_between(str_basename(str_head(path, path.n - name.n - 1)).p, str_end(path));
}

/* A frame that names no file, or no folder, is taken to be in the first that was seen. */
static Function *namesake_in(StackStore *store, Function *first, Str file) {
    if (!first->file.n)
        first->file = file;
    bool have_folders = str_chr(file, '/') && str_chr(first->file, '/');
    Str (*telling_part)(Str) = have_folders ? file_with_its_folder : str_basename;
    Str file_name = telling_part(file);
    if (str_eq(telling_part(first->file), file_name))
        return first;
    store->scratch.n = 0;
    buf_printf(&store->scratch, "%zu\n%.*s", first->index, STR_ARG(file_name));
    MapEntry *entry = put(store, &store->functions, buf_str(&store->scratch));
    if (!entry->value) {
        Function *namesake = ARENA_NEW(&store->arena, Function);
        *namesake = *first;
        namesake->file = file;
        namesake->index = entry->place;
        entry->value = namesake;
    }
    return entry->value;
}

const Frame *stack_store_frame(StackStore *store, Function *function, SourcePlace place) {
    Str file = place.file;
    uint64_t line = place.line;
    if (str_ends(file, GENERATED_FILE)) {
        function->is_generated = true;
        file = (Str){0};
    }
    if (file.n) {
        file = put(store, &store->files, file)->key;
        function = namesake_in(store, function, file);
    }
    if (!file.n || line > UINT32_MAX)
        line = 0;
    if (!store->frame_table)
        store->frame_table = ARENA_NEW(&store->arena, FrameTable);
    const uint64_t key[] = {function->index, file.n ? (uintptr_t)file.p : 0, line};
    MapEntry *entry = put(store, &store->frames, KEY_OF(key));
    if (!entry->value) {
        Frame *frame = ARENA_NEW(&store->arena, Frame);
        *frame = (Frame){.function = function,
                         .file = file,
                         .line = (uint32_t)line,
                         .offset = place.offset,
                         .index = (FrameIndex)entry->place};
        entry->value = frame;
        ARENA_PUSH(&store->arena, *store->frame_table, frame);
    }
    return entry->value;
}

static Str bytes_of(const FrameIndex *frames, size_t count) {
    return (Str){(const char *)frames, count * sizeof *frames};
}

static const Stack *add_stack(StackStore *store, const FrameList *frames) {
    size_t size = frames->n * sizeof(FrameIndex);
    Stack *stack = arena_alloc(&store->arena, sizeof *stack + size);
    stack->index = (uint32_t)store->stacks.n;
    stack->depth = (uint32_t)frames->n;
    stack->table = store->frame_table;
    if (size)
        memcpy(stack->frames, frames->at, size);
    for (size_t depth = 0; store->has_nameless && !stack->has_nameless && depth < frames->n;
         depth++)
        stack->has_nameless = stack_function(stack, depth)->lacks_symbol;
    store->bytes += ENTRY_BYTES + size;
    VEC_PUSH(store->stacks, stack);
    return stack;
}

const Stack *stack_store_stack(StackStore *store, const FrameList *frames) {
    Str wanted = bytes_of(frames->at, frames->n);
    for (uint64_t key = str_hash(wanted, 0);; key++) {
        size_t place = places_put(&store->stack_places, key);
        if (place == store->stacks.n)
            return add_stack(store, frames);
        const Stack *stack = store->stacks.at[place];
        if (str_eq(bytes_of(stack->frames, stack->depth), wanted))
            return stack;
    }
}

const Stack *stack_store_rename(StackStore *store, const Stack *stack, Renamer renamer) {
    if (!stack->has_nameless)
        return stack;
    FrameList frames = {0};
    for (size_t depth = 0; depth < stack->depth; depth++) {
        const Frame *frame = stack_frame(stack, depth);
        if (frame->function->lacks_symbol)
            renamer.add(renamer.context, store, frame, depth + 1 == stack->depth, &frames);
        else
            VEC_PUSH(frames, frame->index);
    }
    const Stack *renamed = frames.n > DEEPEST_CALL ? stack : stack_store_stack(store, &frames);
    free(frames.at);
    return renamed;
}

static void add_with_uuid(void *context, StackStore *store, const Frame *frame, bool is_leaf,
                          FrameList *frames) {
    (void)context;
    (void)is_leaf;
    const Function *function = frame->function;
    if (!function->uuid.n && function->image->uuid.n)
        frame =
            stack_store_frame(store, stack_store_offset(store, function->image, function->offset),
                              source_place_of(frame));
    VEC_PUSH(*frames, frame->index);
}

const Stack *stack_store_with_uuids(StackStore *store, const Stack *stack) {
    return stack_store_rename(store, stack, (Renamer){.add = add_with_uuid});
}

FrameMatcher *stack_store_matcher(StackStore *store, Regex *pattern) {
    uintptr_t key = (uintptr_t)pattern;
    MapEntry *entry = map_put(&store->matchers, KEY_OF(key));
    if (!entry->value) {
        FrameMatcher *matcher = NEW(FrameMatcher);
        matcher->pattern = pattern;
        entry->value = matcher;
    }
    return entry->value;
}

size_t stack_find(const Stack *stack, size_t from, FrameMatcher *matcher) {
    if (!stack->depth)
        return from;
    (void)VEC_SLOT(matcher->by_frame, stack->table->n - 1);
    uint8_t *matches = matcher->by_frame.at;
    for (; from < stack->depth; from++) {
        uint8_t *match = &matches[stack->frames[from]];
        if (*match == MATCH_NO)
            continue;
        if (*match == MATCH_UNTRIED) {
            Str label = stack_function(stack, from)->label;
            *match = regex_match(matcher->pattern, label) == REGEX_YES ? MATCH_YES : MATCH_NO;
        }
        if (*match == MATCH_YES)
            break;
    }
    return from;
}

bool stack_lacks_names(const Stack *stack) {
    bool has_named_caller = stack->depth == 1 && !stack_function(stack, 0)->lacks_symbol;
    for (size_t depth = 0; depth < stack->depth; depth++) {
        const Function *function = stack_function(stack, depth);
        if (function->lacks_symbol && function->image->is_named_like_a_process)
            return true;
        has_named_caller |= !function->lacks_symbol && depth + 1 < stack->depth;
    }
    return !has_named_caller;
}

bool stack_has(const Stack *stack, const Function *function) {
    for (size_t depth = 0; depth < stack->depth; depth++)
        if (stack_function(stack, depth) == function)
            return true;
    return false;
}
