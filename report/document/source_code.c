#include "report/document/source_code.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"

enum { EACH_SIDE = 2, WIDEST_LINE = 100, MOST_FILE_BYTES = 4 << 20, MOST_LISTED = 50000 };

void source_files_free(SourceFiles *files) {
    text_list_free(&files->paths);
}

static bool is_source(const char *path) {
    static const char *const extensions[] = {".swift", ".m",   ".mm", ".c",  ".cc",  ".cpp", ".cxx",
                                             ".h",     ".hpp", ".rs", ".go", ".zig", ".kt",  NULL};
    return str_index(str_of(strrchr(path, '.')), extensions) >= 0;
}

/* Follows no links. False if it gave up. */
static bool list_sources(TextList *sources) {
    TextList paths = {0};
    file_list(".", &paths, NULL);
    for (size_t i = 0; i < paths.n && paths.n <= MOST_LISTED; i++) {
        struct stat status;
        TextList inner = {0};
        if (is_source(paths.at[i]))
            VEC_PUSH(*sources, str_dup(str_of(paths.at[i])));
        else if (!lstat(paths.at[i], &status) && S_ISDIR(status.st_mode))
            file_list(paths.at[i], &inner, NULL);
        VEC_EACH (char *, path, inner)
            VEC_PUSH(paths, *path);
        free(inner.at);
    }
    bool is_whole = paths.n <= MOST_LISTED;
    text_list_free(&paths);
    return is_whole;
}

/* Outside a checkout, as in a home folder, a namesake would be another project's. */
static Str only_file_named(SourceFiles *files, Str name) {
    if (!files->is_listed && file_exists(".git") && !list_sources(&files->paths)) {
        text_list_free(&files->paths);
        files->paths = (TextList){0};
    }
    files->is_listed = true;
    Str found = {0};
    size_t count = 0;
    VEC_EACH (char *const, path, files->paths) {
        if (!str_eq(str_basename(str_of(*path)), name))
            continue;
        found = str_of(*path);
        count++;
    }
    return count == 1 ? found : (Str){0};
}

/* The extension is that of the file itself, and not of a link to it. */
static bool read_source(Str file, Buf *content) {
    char *path = str_dup(file);
    char *real_path = realpath(path, NULL);
    struct stat status;
    bool is_read = real_path && is_source(real_path) && file_is_inside(real_path, ".") &&
                   !stat(real_path, &status) && S_ISREG(status.st_mode) &&
                   file_read(real_path, MOST_FILE_BYTES, content, NULL);
    free(real_path);
    free(path);
    return is_read && content->n && !memchr(buf_str(content).p, '\0', content->n);
}

static size_t indent_of(Str line) {
    size_t count = 0;
    while (count < line.n && (line.p[count] == ' ' || line.p[count] == '\t'))
        count++;
    return count;
}

static void write_code(Buf *out, Str code) {
    enum { MOST_BYTES = 4 * WIDEST_LINE };
    Buf spaced = {0};
    Str head = utf8_head(code, MOST_BYTES);
    for (Str rest = head; rest.n;) {
        escape_utf8(&spaced, str_next(&rest, '\t'));
        buf_adds(&spaced, rest.n ? "    " : "");
    }
    Str shown = utf8_fit(buf_str(&spaced), WIDEST_LINE);
    buf_add(out, shown);
    buf_adds(out, shown.n < spaced.n || head.n < code.n ? " ..." : "");
    buf_free(&spaced);
}

/* Without the indent that they share. None if the file is too short to be the one that was built.
 */
static TextList numbered_lines(Str content, Str path, uint64_t line) {
    Str near[2 * EACH_SIDE + 1];
    uint64_t first = line > EACH_SIDE ? line - EACH_SIDE : 1;
    size_t count = 0, indent = SIZE_MAX;
    for (uint64_t number = 1; content.n && number <= line + EACH_SIDE; number++) {
        Str text = str_trim_right(str_next(&content, '\n'));
        if (number < first)
            continue;
        near[count++] = text;
        if (text.n)
            indent = MIN_OF(indent, indent_of(text));
    }
    TextList lines = {0};
    if (first + count > line)
        VEC_PUSH(lines, format_new("%.*s:", STR_ARG(str_basename(path))));
    int digits = snprintf(NULL, 0, "%" PRIu64, first + count - 1);
    for (size_t i = 0; first + count > line && i < count; i++) {
        Buf text = {0};
        buf_printf(&text, "%c %*" PRIu64 " |", first + i == line ? '>' : ' ', digits, first + i);
        if (near[i].n) {
            buf_addc(&text, ' ');
            write_code(&text, str_skip(near[i], indent));
        }
        VEC_PUSH(lines, buf_take(&text));
    }
    return lines;
}

TextList source_code_around(SourceFiles *files, Str file, uint64_t line) {
    if (!line || !file.n)
        return (TextList){0};
    Str path = file_below_here(file);
    if (!path.n && !str_has(file, "/"))
        path = only_file_named(files, file);
    Buf content = {0};
    TextList lines = {0};
    if (path.n && read_source(path, &content))
        lines = numbered_lines(buf_str(&content), path, line);
    buf_free(&content);
    return lines;
}
