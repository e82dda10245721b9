#include "apple/saved_reports.h"

#include "analyzer/base/child.h"
#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "analyzer/base/number.h"
#include "analyzer/base/stamp.h"

#define FOLDER "/Library/Logs/DiagnosticReports"
#define DATE_SHAPE "0000-00-00-000000"
/* A report is named when it has been written, which can be well after its hang. */
#define WRITING_NS (60 * NS_PER_S)

typedef struct {
    const StrList *processes;
    int64_t from_ns, to_ns;
    TextList *paths;
} Search;

/* "My App_2026-03-02-140219_Host.hang" or "My App-2026-03-02-140219.ips", in local time. */
static bool read_name(Str name, Str *process, Stamp *date) {
    size_t at = 1;
    while (at < name.n &&
           !(strchr("_-", name.p[at - 1]) && str_has_shape(str_skip(name, at), STR(DATE_SHAPE))))
        at++;
    if (at >= name.n)
        return false;
    *process = str_head(name, at - 1);
    const char *day = name.p + at;
    char *text = format_new("%.10s %.2s:%.2s:%.2s", day, day + 11, day + 13, day + 15);
    bool has_date = stamp_parse(str_of(text), date);
    free(text);
    return has_date;
}

static bool is_wanted(const Search *search, Str name) {
    bool is_of_hang = str_ends(name, ".hang") || str_ends(name, ".spin");
    Str process;
    Stamp date;
    if (!(is_of_hang || str_ends(name, ".ips")) || str_has(name, "_resource.") ||
        !read_name(name, &process, &date) || date.ns < search->from_ns ||
        date.ns - WRITING_NS > search->to_ns)
        return false;
    VEC_EACH (const Str, wanted, *search->processes)
        if (utf8_is_same(*wanted, process) ||
            (is_of_hang && str_span(*wanted, is_digit) == wanted->n))
            return true;
    return false;
}

static void search_folder(const Search *search, const char *parent, const char *name) {
    char *folder = format_new("%s%s", parent, name);
    TextList found = {0};
    file_list(folder, &found, NULL);
    VEC_EACH (char *, path, found)
        if (is_wanted(search, str_basename(str_of(*path))))
            argv_add(search->paths, *path);
    text_list_free(&found);
    free(folder);
}

void saved_reports_find(const StrList *processes, int64_t from_ns, int64_t to_ns, TextList *paths) {
    const Search search = {processes, from_ns, to_ns, paths};
    search_folder(&search, tool_path("SPWATCH_REPORTS", FOLDER), "");
    search_folder(&search, tool_path("SPWATCH_REPORTS", FOLDER), "/Retired");
    const char *home = getenv("HOME");
    if (!home || !*home)
        return;
    search_folder(&search, home, FOLDER);
    search_folder(&search, home, FOLDER "/Retired");
}
