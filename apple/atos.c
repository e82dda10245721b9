#include "apple/atos.h"

#include <inttypes.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"

/* Any would do, so long as the addresses are counted from it. */
#define LOAD_ADDRESS UINT64_C(0x100000000)
#define PATIENCE_NS (300 * NS_PER_S)

static TextList atos_command(const DsymSlice *slice, const char *addresses) {
    TextList argv = {0};
    argv_add(&argv, tool_path("SPWATCH_XCRUN", "/usr/bin/xcrun"));
    argv_add(&argv, "atos");
    argv_add_option(&argv, "-o", slice->path);
    argv_add_option(&argv, "-arch", slice->architecture);
    argv_add(&argv, "-l");
    VEC_PUSH(argv, format_new("0x%" PRIx64, LOAD_ADDRESS));
    argv_add(&argv, "-fullPath");
    argv_add(&argv, "-i");
    argv_add_option(&argv, "-f", addresses);
    return argv;
}

static bool write_addresses(const char *path, const Build *build, Buf *error) {
    Buf text = {0};
    VEC_EACH (const uint64_t, offset, build->offsets.keys)
        buf_printf(&text, "0x%" PRIx64 "\n", LOAD_ADDRESS + *offset);
    bool ok = file_replace(path, buf_str(&text), 0600, error);
    buf_free(&text);
    return ok;
}

/* "/Sources/File.swift:31)" */
static void read_source(SourceName *name, Str text) {
    size_t colon = text.n;
    while (colon && text.p[colon - 1] != ':')
        colon--;
    Str digits = str_skip(text, colon);
    if (colon && eat_decimal(&digits, &name->line) && str_is(digits, ")"))
        name->file = str_head(text, colon - 1);
}

/* "symbol (in Image) (File:line)" or "symbol (in Image) + 12". False for a mere address. */
static bool read_name(Str line, SourceName *name) {
    Str image;
    *name = (SourceName){0};
    if (str_starts(line, "0x") || !str_cut(&line, " (in ", &name->symbol))
        return false;
    if (str_cut(&line, ") (", &image))
        read_source(name, line);
    return name->symbol.n > 0;
}

/* Each address has a group of lines, and then a blank one. */
static bool read_answers(Build *build, Str text, Arena *arena, Buf *error) {
    for (bool starts_group = true; text.n;) {
        Str line = str_trim(str_next(&text, '\n'));
        SourceName name;
        if (line.n && starts_group)
            ARENA_PUSH(arena, build->names, (SourceNames){0});
        if (read_name(line, &name))
            ARENA_PUSH(arena, build->names.at[build->names.n - 1], name);
        starts_group = !line.n;
    }
    size_t answers = build->names.n;
    if (answers == build->offsets.keys.n)
        return true;
    build->names.n = 0;
    return FAIL(error, "it answered for %zu of %zu addresses", answers, build->offsets.keys.n);
}

static bool wait_for_success(Child *child, Buf *error) {
    child_stop(child, 0, PATIENCE_NS);
    if (!child_wait(child))
        return true;
    Str complaint = str_trim(buf_str(&child->err.text));
    buf_printf(error, "it ended with status %d%s", child->status, complaint.n ? ": " : "");
    buf_add(error, str_next(&complaint, '\n'));
    return false;
}

static bool ask(Build *build, const TextList *argv, Arena *arena, Buf *error) {
    Child child;
    bool ok = child_start(&child, argv, (ChildPlan){0}, error) && wait_for_success(&child, error) &&
              read_answers(build, str_keep(arena, buf_str(&child.out.text)), arena, error);
    child_free(&child);
    return ok;
}

bool atos_name(Build *build, const DsymSlice *slice, Arena *arena, Buf *error) {
    char *folder = file_temporary_folder(error);
    if (!folder)
        return false;
    char *addresses = format_new("%s/addresses", folder);
    TextList argv = atos_command(slice, addresses);
    bool ok = write_addresses(addresses, build, error) && ask(build, &argv, arena, error);
    unlink(addresses);
    rmdir(folder);
    text_list_free(&argv);
    free(addresses);
    free(folder);
    return ok;
}
