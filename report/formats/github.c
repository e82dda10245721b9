/* A document as GitHub Actions workflow commands, which become annotations. GitHub shows only ten
 * of each level for a step, and cuts a long one, so the most telling comes first. */
#include "analyzer/base/escape.h"
#include "report/formats/printers.h"

enum { MOST_TABLE_ROWS = 10 };

static void annotate(Buf *out, const char *level, Str title, SourceLine source, Str message) {
    buf_printf(out, "::%s ", level);
    if (source.file.n) {
        buf_adds(out, "file=");
        escape_github_property(out, source.file);
        buf_printf(out, ",line=%llu,", (unsigned long long)source.line);
    }
    buf_adds(out, "title=");
    escape_github_property(out, title);
    buf_adds(out, "::");
    escape_github_message(out, message);
    buf_addc(out, '\n');
}

static const char *level_of(Verdict verdict) {
    if (verdict == VERDICT_FAIL)
        return "error";
    return verdict == VERDICT_WARN ? "warning" : "notice";
}

static void write_entry(Buf *out, const Entry *entry) {
    Buf title = {0}, message = {0};
    if (entry->kind == ENTRY_CAUSE)
        buf_printf(&title, "%.*s ", STR_ARG(entry->label));
    buf_add(&title, entry->name);
    buf_adds(&message, entry->kind == ENTRY_DOUBT ? "unknown: " : "");
    buf_add(&message, entry->text);
    if (entry->place.n)
        buf_printf(&message, " at %.*s", STR_ARG(entry->place));
    VEC_EACH (const Detail, detail, entry->details) {
        buf_addc(&message, '\n');
        detail_write(&message, detail);
    }
    VEC_EACH (const Str, line, entry->code)
        buf_printf(&message, "\n%.*s", STR_ARG(*line));
    VEC_EACH (const Str, line, entry->excerpt)
        buf_printf(&message, "\n  %.*s", STR_ARG(*line));
    annotate(out, level_of(entry->verdict), buf_str(&title), entry->source, buf_str(&message));
    buf_free(&title);
    buf_free(&message);
}

static bool has_own_annotation(const Entry *entry) {
    return entry->name.n && !entry->is_aside &&
           (entry->kind == ENTRY_FINDING || entry->kind == ENTRY_CAUSE ||
            entry->kind == ENTRY_DOUBT);
}

/* It borrows the cells. */
static Entry shortened_table(Entry table) {
    size_t rows = MIN_OF(grid_rows(&table.grid), (size_t)MOST_TABLE_ROWS);
    table.grid.left_out += grid_rows(&table.grid) - rows;
    table.grid.cells.n = (rows + 1) * table.grid.width;
    return table;
}

/* The headline and every other entry, as text. */
static void write_rest(Buf *out, const Document *document) {
    Document rest = {.headline = document->headline};
    VEC_EACH (const Entry, entry, document->entries)
        if (!has_own_annotation(entry) && entry->kind != ENTRY_TABLE)
            VEC_PUSH(rest.entries, *entry);
    VEC_EACH (const Entry, entry, document->entries)
        if (entry->kind == ENTRY_TABLE)
            VEC_PUSH(rest.entries, shortened_table(*entry));
    Buf message = {0};
    print_text(&message, &rest);
    const char *level = document->soundness == EVIDENCE_INCOMPLETE ? "warning" : "notice";
    annotate(out, document->is_error ? "error" : level, str_of(document->author), (SourceLine){0},
             str_trim_right(buf_str(&message)));
    buf_free(&message);
    free(rest.entries.at);
}

static bool is_worst_of_rule(const Entry *entry) {
    return entry->kind == ENTRY_FINDING && !entry->continues;
}

void print_annotations(Buf *out, const Document *document) {
    VEC_EACH (const Entry, entry, document->entries)
        if (has_own_annotation(entry) && is_worst_of_rule(entry))
            write_entry(out, entry);
    VEC_EACH (const Entry, entry, document->entries)
        if (has_own_annotation(entry) && !is_worst_of_rule(entry))
            write_entry(out, entry);
    write_rest(out, document);
}
