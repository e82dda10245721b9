#include "driver/symbols.h"

#include "driver/nameless_functions.h"

enum { MOST_BUILDS_LISTED = 10 };

/* A caller's address is where its call returns to, which may be on the next line. */
static uint64_t offset_to_ask(const Function *function, bool is_leaf) {
    return function->offset - (!is_leaf && function->offset);
}

static Build *build_of(Builds *builds, const Guide *guide, const Function *function) {
    MapEntry *entry = map_put(&builds->by_uuid, function->uuid);
    if (entry->value)
        return entry->value;
    knowledge_load(guide->knowledge);
    Build *build = ARENA_NEW(&builds->arena, Build);
    *build = (Build){.uuid = entry->key,
                     .image = function->image,
                     .is_system = function_code(guide, (AppTraits){0}, function) == CODE_SYSTEM};
    entry->value = build;
    return build;
}

static void add_offsets(Builds *builds, const Guide *guide, const Stack *stack) {
    for (size_t depth = 0; stack->has_nameless && depth < stack->depth; depth++) {
        const Function *function = stack_function(stack, depth);
        if (function->uuid.n)
            places_put(&build_of(builds, guide, function)->offsets,
                       offset_to_ask(function, depth + 1 == stack->depth));
    }
}

static void add_named(void *context, StackStore *store, const Frame *frame, bool is_leaf,
                      FrameList *frames) {
    const Builds *builds = context;
    const Function *nameless = frame->function;
    const Build *build = map_get(&builds->by_uuid, nameless->uuid);
    size_t place =
        build ? places_find(&build->offsets, offset_to_ask(nameless, is_leaf)) : NO_PLACE;
    if (!build || place >= build->names.n || !build->names.at[place].n) {
        VEC_PUSH(*frames, frame->index);
        return;
    }
    Image *image = nameless->image;
    if (image_is_only_a_uuid(image))
        image = stack_store_image(store, build->binary);
    SourceNames names = build->names.at[place];
    for (size_t i = names.n; i--;) {
        const SourceName *name = &names.at[i];
        Function *function = stack_store_function(store, name->symbol, image);
        SourcePlace source = {name->file, name->line, nameless->offset};
        VEC_PUSH(*frames, stack_store_frame(store, function, source)->index);
    }
}

static bool has_names(const Builds *builds) {
    VEC_EACH (MapEntry *const, entry, builds->by_uuid.entries)
        if (((const Build *)(*entry)->value)->names.n)
            return true;
    return false;
}

void symbols_resolve(Builds *builds, Profiles *profiles, const Guide *guide,
                     const SymbolSource *source) {
    VEC_EACH (const Stack *const, stack, profiles->store.stacks)
        add_offsets(builds, guide, *stack);
    if (source->look_up)
        source->look_up(source->dsyms, builds);
    if (has_names(builds))
        profiles_rename(profiles, (Renamer){add_named, builds});
    join_nameless_functions(profiles);
}

static void build_free(void *build) {
    places_free(&((Build *)build)->offsets);
}

void builds_free(Builds *builds) {
    map_free(&builds->by_uuid, build_free);
    text_list_free(&builds->troubles);
    arena_free(&builds->arena);
}

/* With no culprit, any of the app's images may hide one. */
static bool is_needed_by(const Build *build, const Blame *blame) {
    if (!blame->lacks_names)
        return false;
    return blame_has_culprit(blame) ? blame->culprit.build == uuid_hash(build->uuid)
                                    : !build->is_system;
}

static bool is_needed(const Build *build, Blames blames) {
    VEC_EACH (const Blame *const, blame, blames)
        if (is_needed_by(build, *blame))
            return true;
    return false;
}

static bool lacks_build(const Builds *builds, const Blame *blame) {
    VEC_EACH (MapEntry *const, entry, builds->by_uuid.entries)
        if (is_needed_by((*entry)->value, blame))
            return false;
    return blame->lacks_names;
}

static void write_wanted(Buf *out, const Builds *builds, Blames blames) {
    size_t count = 0;
    VEC_EACH (MapEntry *const, entry, builds->by_uuid.entries) {
        const Build *build = (*entry)->value;
        if (build->binary.n || !is_needed(build, blames) || ++count > MOST_BUILDS_LISTED)
            continue;
        buf_adds(out, count > 1 ? ", " : "some frames have no names; give --dsym the dSYM of ");
        if (!image_is_only_a_uuid(build->image))
            buf_printf(out, "%.*s with ", STR_ARG(build->image->name));
        buf_printf(out, "UUID %.*s", STR_ARG(build->uuid));
    }
    if (count > MOST_BUILDS_LISTED)
        buf_printf(out, " and %zu more", count - MOST_BUILDS_LISTED);
}

static void add_hint(TextList *hints, Buf *hint, const Profiles *profiles) {
    if (!hint->n)
        return;
    if (profiles->timed_count)
        buf_adds(hint, "; or run: xcrun xctrace symbolicate --input App.trace --dsym App.dSYM");
    VEC_PUSH(*hints, buf_take(hint));
}

void symbols_add_hints(TextList *hints, const Builds *builds, const Profiles *profiles,
                       Blames blames) {
    VEC_EACH (char *const, trouble, builds->troubles)
        VEC_PUSH(*hints, str_dup(str_of(*trouble)));
    Buf hint = {0};
    write_wanted(&hint, builds, blames);
    add_hint(hints, &hint, profiles);
    VEC_EACH (const Blame *const, blame, blames)
        if (!hint.n && lacks_build(builds, *blame))
            buf_adds(&hint, "some of the app's frames have no names, and no UUID by which --dsym "
                            "could find them; get a report that lists its binary images, or build "
                            "with debug symbols");
    add_hint(hints, &hint, profiles);
}
