/* A document for a step summary or a pull request. */
#include "analyzer/base/escape.h"
#include "report/formats/printers.h"

static void write_text(Buf *out, const char *before, Str text, const char *after) {
    buf_adds(out, before);
    escape_markdown(out, text);
    buf_adds(out, after);
}

static void write_grid(Buf *out, const Grid *grid) {
    for (size_t row = 0; row <= grid_rows(grid); row++) {
        for (size_t column = 0; column < grid->width; column++)
            write_text(out, column ? " | " : "| ", grid_at(grid, row, column), "");
        buf_adds(out, " |\n");
        for (size_t column = 0; !row && column < grid->width; column++)
            buf_adds(out, grid->numeric[column] ? "|--:" : "|---");
        if (!row)
            buf_adds(out, "|\n");
    }
    buf_addc(out, '\n');
    grid_write_left_out(out, grid);
    buf_adds(out, grid->left_out ? "\n\n" : "");
}

static void write_text_and_details(Buf *out, const Entry *entry) {
    escape_markdown(out, entry->text);
    VEC_EACH (const Detail, detail, entry->details) {
        Buf line = {0};
        detail_write(&line, detail);
        write_text(out, "<br>", buf_str(&line), "");
        buf_free(&line);
    }
}

static void write_excerpt(Buf *out, const char *before, Str title, StrList lines) {
    if (!lines.n)
        return;
    write_text(out, before, title, " |\n|---|\n");
    VEC_EACH (const Str, line, lines)
        write_text(out, "| ", *line, " |\n");
    buf_addc(out, '\n');
}

/* Each line starts with its number, so none can close the fence. */
static void write_code(Buf *out, const Entry *entry) {
    if (!entry->code.n)
        return;
    write_text(out, "Source for ", entry->name, ": ");
    write_text(out, "", entry->text, "\n\n```\n");
    VEC_EACH (const Str, line, entry->code) {
        escape_terminal(out, *line);
        buf_addc(out, '\n');
    }
    buf_adds(out, "```\n\n");
}

static bool is_line(const Entry *entry) {
    return entry->kind != ENTRY_TABLE && entry->kind != ENTRY_EXCERPT && entry->kind != ENTRY_NOTE;
}

/* Makes one table of the section's lines from `first` on, and gives how many it took. */
static size_t write_lines(Buf *out, const Entry *first, size_t most) {
    size_t count = 1;
    while (count < most && is_line(&first[count]) && !first[count].section)
        count++;
    buf_adds(out, "| Result | Of | What | Where |\n|---|---|---|---|\n");
    for (const Entry *entry = first; entry < first + count; entry++) {
        write_text(out, "| ", entry->label, " | ");
        write_text(out, "", entry->name, " | ");
        write_text_and_details(out, entry);
        write_text(out, " | ", entry->place, " |\n");
    }
    buf_addc(out, '\n');
    for (const Entry *entry = first; entry < first + count; entry++) {
        write_excerpt(out, "| Around ", entry->name, entry->excerpt);
        write_code(out, entry);
    }
    return count;
}

static void write_block(Buf *out, const Entry *entry) {
    if (entry->kind == ENTRY_EXCERPT) {
        write_excerpt(out, "| ", entry->text, entry->excerpt);
    } else if (entry->kind == ENTRY_TABLE) {
        if (entry->name.n) {
            write_text(out, "#### ", entry->name, "");
            write_text(out, " (", entry->label, ")\n\n");
        }
        write_grid(out, &entry->grid);
    } else {
        if (entry->label.n)
            write_text(out, "**", entry->label, ":** ");
        write_text_and_details(out, entry);
        buf_adds(out, "\n\n");
    }
}

void print_markdown(Buf *out, const Document *document) {
    static const char *const marks[] = {
        [VERDICT_FAIL] = "\u274c",    [VERDICT_WARN] = "\u26a0\ufe0f", [VERDICT_PASS] = "\u2705",
        [VERDICT_UNKNOWN] = "\u2754", [VERDICT_INFO] = "\u2139\ufe0f",
    };
    const Headline *headline = &document->headline;
    buf_printf(out, "## %s %.*s: ", marks[headline->verdict], STR_ARG(headline->word));
    write_text(out, "", headline->text, "\n\n");
    if (headline->aside.n)
        write_text(out, "**read:** ", headline->aside, "\n\n");
    for (size_t i = 0; i < document->entries.n;) {
        const Entry *entry = &document->entries.at[i];
        if (entry->section && *entry->section)
            buf_printf(out, "### %s\n\n", entry->section);
        if (is_line(entry)) {
            i += write_lines(out, entry, document->entries.n - i);
        } else {
            write_block(out, entry);
            i++;
        }
    }
}
