#include "apple/dsyms.h"

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"
#include "analyzer/base/tagged.h"
#include "apple/atos.h"

#define SPOTLIGHT_PATIENCE_NS (10 * NS_PER_S)
enum { MOST_SEARCHES = 100 };

static bool has_any_name(const Build *build) {
    VEC_EACH (const SourceNames, names, build->names)
        if (names->n)
            return true;
    return false;
}

static void name_build(Builds *builds, Build *build, const DsymSlice *slice) {
    Buf error = {0}, trouble = {0};
    build->binary = str_keep(&builds->arena, str_basename(str_of(slice->path)));
    if (atos_name(build, slice, &builds->arena, &error) && !has_any_name(build))
        buf_adds(&error, "it knows none of the addresses");
    if (error.n) {
        buf_printf(&trouble,
                   "`xcrun atos` gave no names for %.*s with UUID %s: ", STR_ARG(build->binary),
                   slice->uuid);
        write_tagged(&trouble, TEXT_FREE, buf_str(&error));
        buf_adds(&trouble, "; --dsym needs a Mac with Xcode's tools, and a whole dSYM");
        VEC_PUSH(builds->troubles, buf_take(&trouble));
    }
    buf_free(&error);
}

/* False if none is of any build. */
static bool use_slices(Builds *builds, DsymSlices slices) {
    bool has_match = false;
    VEC_EACH (const DsymSlice, slice, slices) {
        Build *build = map_get(&builds->by_uuid, str_of(slice->uuid));
        has_match |= build != NULL;
        if (build && !build->binary.n)
            name_build(builds, build, slice);
    }
    return has_match;
}

static char *mismatch_of(Str path, DsymSlices slices) {
    Buf text = {0};
    buf_adds(&text, "--dsym ");
    write_tagged(&text, TEXT_PATH, path);
    if (!slices.n) {
        buf_adds(&text, " holds no dSYM; give a dSYM, or a folder or .xcarchive that has some, "
                        "and unpack a zip file first");
        return buf_take(&text);
    }
    buf_printf(&text, " was not used: it has UUID %s", slices.at[0].uuid);
    if (slices.n > 1)
        buf_printf(&text, " and %zu more", slices.n - 1);
    buf_adds(&text, ", which no frame without a name matches; a dSYM fits only its own build");
    return buf_take(&text);
}

static void use_given(Builds *builds, Str path) {
    DsymSlices slices = {0};
    dsym_slices_add(&slices, path.p);
    if (!use_slices(builds, slices))
        VEC_PUSH(builds->troubles, mismatch_of(path, slices));
    dsym_slices_free(&slices);
}

static void add_found(DsymSlices *slices, Str lines) {
    while (lines.n) {
        char *path = str_dup(str_next(&lines, '\n'));
        dsym_slices_add(slices, path);
        free(path);
    }
}

/* False if Spotlight does not work. The UUID has only hex digits and dashes. */
static bool search(Builds *builds, const char *mdfind, Str uuid) {
    TextList argv = {0};
    argv_add(&argv, mdfind);
    VEC_PUSH(argv, format_new("com_apple_xcode_dsym_uuids == %.*s", STR_ARG(uuid)));
    Child child;
    Buf ignored = {0};
    DsymSlices slices = {0};
    if (child_start(&child, &argv, (ChildPlan){0}, &ignored))
        child_stop(&child, 0, SPOTLIGHT_PATIENCE_NS);
    bool works = child.is_running && !child_wait(&child);
    if (works)
        add_found(&slices, buf_str(&child.out.text));
    use_slices(builds, slices);
    dsym_slices_free(&slices);
    buf_free(&ignored);
    child_free(&child);
    text_list_free(&argv);
    return works;
}

static void search_for_the_rest(Builds *builds) {
    const char *mdfind = tool_path("SPWATCH_MDFIND", "/usr/bin/mdfind");
    size_t searches = 0;
    VEC_EACH (MapEntry *const, entry, builds->by_uuid.entries) {
        const Build *build = (*entry)->value;
        if (build->is_system || build->binary.n)
            continue;
        if (++searches > MOST_SEARCHES || !file_exists(mdfind) ||
            !search(builds, mdfind, build->uuid))
            return;
    }
}

void dsyms_look_up(StrList paths, Builds *builds) {
    VEC_EACH (const Str, path, paths)
        use_given(builds, *path);
    search_for_the_rest(builds);
}
