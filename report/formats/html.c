/* A document as one page: its answers first, then its figures and tables. All but the timeline, the
 * selection and the flame graphs reads without the page's scripts. */
#include "analyzer/base/number.h"
#include "report/formats/printers.h"
#include "report/page/page.h"

enum { OPEN_CAUSES = 3 };

static void write_badge(Buf *out, Verdict verdict, Str word) {
    if (word.n)
        buf_printf(out, "<span class=\"badge %s\">%.*s</span> ", verdict_names[verdict],
                   STR_ARG(word));
}

static void write_header(Buf *out, const Document *document) {
    const Headline *headline = &document->headline;
    buf_adds(out, "<header><h1>");
    write_badge(out, headline->verdict, headline->word);
    page_element(out, "span", NULL, headline->title.n ? headline->title : headline->text);
    buf_adds(out, "</h1>\n");
    if (headline->aside.n)
        page_element(out, "p", "faint", headline->aside);
    VEC_EACH (const Entry, entry, document->entries)
        if (entry->kind == ENTRY_MEASURE && !entry->name.n)
            page_element(out, "p", "headline", entry->text);
    buf_adds(out, "</header>\n");
    if (headline->title.n)
        page_element(out, "p", NULL, headline->text);
}

static void write_labelled(Buf *out, const char *class, Str label, Str text) {
    buf_printf(out, "<p class=\"%s\">", class);
    if (label.n)
        buf_printf(out, "<b>%.*s:</b> ", STR_ARG(label));
    page_text(out, text);
    buf_adds(out, "</p>\n");
}

static void write_details(Buf *out, const Entry *entry) {
    VEC_EACH (const Detail, detail, entry->details)
        write_labelled(out, "detail", str_of(detail->label), detail->text);
    if (!entry->code.n)
        return;
    buf_adds(out, "<pre class=\"detail\">");
    VEC_EACH (const Str, line, entry->code) {
        page_text(out, *line);
        buf_addc(out, '\n');
    }
    buf_adds(out, "</pre>\n");
}

static void write_excerpt(Buf *out, Str title, StrList lines) {
    if (!lines.n)
        return;
    buf_adds(out, "<details>");
    page_element(out, "summary", NULL, title);
    buf_adds(out, "<pre>");
    VEC_EACH (const Str, line, lines) {
        page_text(out, *line);
        buf_addc(out, '\n');
    }
    buf_adds(out, "</pre></details>\n");
}

static void write_line(Buf *out, const Entry *entry) {
    bool is_finding = entry->kind == ENTRY_FINDING;
    buf_adds(out, "<div class=\"line\">");
    write_badge(out, entry->verdict, entry->label);
    if (entry->name.n && !(is_finding && entry->continues))
        page_element(out, is_finding ? "h3" : "b", NULL, entry->name);
    page_element(out, "span", entry->kind == ENTRY_REMARK ? "left-out" : "says", entry->text);
    if (entry->place.n)
        page_selector(out, entry->link.list, entry->link.index, entry->place);
    write_details(out, entry);
    buf_adds(out, "</div>\n");
    if (!is_finding)
        write_excerpt(out, STR("Lines around it"), entry->excerpt);
}

/* A rule's worst finding, with the others that follow it folded away. */
static void write_rule(Buf *out, const Entry *worst, const Entry *end) {
    size_t others = 0;
    while (worst + others + 1 < end && worst[others + 1].continues)
        others++;
    buf_printf(out, "<div class=\"finding %s\">", verdict_names[worst->verdict]);
    write_line(out, worst);
    buf_adds(out, "<div class=\"folds\">");
    if (others + worst->unlisted) {
        buf_adds(out, "<details><summary>");
        write_count(out, others + worst->unlisted);
        buf_adds(out, " more from this rule</summary>\n");
        for (size_t i = 1; i <= others; i++)
            write_line(out, &worst[i]);
        page_left_out(out, worst->unlisted, "finding",
                      "not listed; --format json has the worst 1,000 of each rule.");
        buf_adds(out, "</details>\n");
    }
    for (size_t i = 0; i <= others; i++)
        write_excerpt(out, STR("Records around it"), worst[i].excerpt);
    buf_adds(out, "</div></div>\n");
}

static void write_findings(Buf *out, Entries entries) {
    Entries findings = entries_of_kinds(entries, KIND(ENTRY_FINDING));
    buf_adds(out, findings.n ? "<h2 class=\"unseen\">Findings</h2>\n" : "");
    VEC_EACH (const Entry, entry, findings)
        if (!entry->continues)
            write_rule(out, entry, findings.at + findings.n);
    free(findings.at);
}

/* Folds all but the first `unfolded`. Frees the lines' `at`. */
static void write_list(Buf *out, const char *title, Entries lines, size_t unfolded,
                       const char *noun) {
    if (!lines.n)
        return;
    buf_printf(out, "<h2 class=\"unseen\">%s</h2>\n<div class=\"lines\">", title);
    for (size_t i = 0; i < lines.n; i++) {
        if (i == unfolded) {
            buf_adds(out, "<details><summary>");
            write_counted(out, lines.n - i, noun);
            buf_adds(out, "</summary>\n");
        }
        write_line(out, &lines.at[i]);
    }
    buf_adds(out, lines.n > unfolded ? "</details></div>\n" : "</div>\n");
    free(lines.at);
}

/* `class` is that of a box round them, or NULL for none. */
static void write_notes(Buf *out, Entries entries, const char *class) {
    Entries notes = entries_of_kinds(entries, KIND(ENTRY_NOTE));
    if (notes.n && class)
        buf_printf(out, "<div class=\"%s\">", class);
    VEC_EACH (const Entry, note, notes) {
        write_labelled(out, "note", note->label, note->text);
        write_details(out, note);
    }
    buf_adds(out, notes.n && class ? "</div>\n" : "");
    free(notes.at);
}

/* Doubts stay unfolded where they bear on the answer. */
static void write_answers(Buf *out, const Document *document) {
    static const char *const boxes[] = {[EVIDENCE_SOUND] = "evidence",
                                        [EVIDENCE_UNPAIRED] = "evidence unpaired",
                                        [EVIDENCE_INCOMPLETE] = "evidence incomplete"};
    Entries all = document->entries, preface = {.at = all.at};
    while (preface.n < all.n && !all.at[preface.n].section)
        preface.n++;
    Entries sections = {.at = all.n ? all.at + preface.n : NULL, .n = all.n - preface.n};
    Entries causes =
        entries_of_kinds(all, KIND(ENTRY_CAUSE) | KIND(ENTRY_REMARK) | KIND(ENTRY_STEP));
    bool is_unsure = document->is_error || document->headline.verdict == VERDICT_UNKNOWN ||
                     document->soundness == EVIDENCE_INCOMPLETE;
    size_t unfolded = 0;
    while (unfolded < MIN_OF(causes.n, (size_t)OPEN_CAUSES) &&
           (!causes.at[unfolded].is_aside || document->headline.verdict == VERDICT_INFO))
        unfolded++;
    write_notes(out, preface, NULL);
    write_findings(out, all);
    VEC_EACH (const Entry, entry, all)
        if (entry->kind == ENTRY_MEASURE && entry->name.n)
            write_line(out, entry);
    write_list(out, "Causes", causes, unfolded, "more line");
    write_notes(out, sections, boxes[document->soundness]);
    write_list(out, "Doubts", entries_of_kinds(all, KIND(ENTRY_DOUBT)), is_unsure ? SIZE_MAX : 0,
               "doubt");
}

static void write_grid(Buf *out, const Grid *grid) {
    buf_adds(out, "<div class=\"scroll\"><table>\n");
    for (size_t row = 0; row <= grid_rows(grid); row++) {
        buf_adds(out, "<tr>");
        for (size_t column = 0; column < grid->width; column++)
            page_element(out, row ? "td" : "th", grid->numeric[column] ? "number" : NULL,
                         grid_at(grid, row, column));
        if (grid->pins.n) {
            buf_adds(out, "<td>");
            if (row < grid->pins.n && grid->pins.at[row])
                page_selector(out, "pin", grid->pins.at[row] - 1, STR("Select"));
            buf_adds(out, "</td>");
        }
        buf_adds(out, "</tr>\n");
    }
    buf_adds(out, "</table></div>\n");
    page_left_out(out, grid->left_out, "row", "not listed.");
}

static void write_below_answers(Buf *out, const Entry *entry) {
    if (entry->section && *entry->section)
        page_element(out, "h2", NULL, str_of(entry->section));
    if (entry->kind == ENTRY_VALUES || (entry->kind == ENTRY_TABLE && entry->name.n))
        write_line(out, entry);
    if (entry->kind == ENTRY_TABLE)
        write_grid(out, &entry->grid);
    else if (entry->kind == ENTRY_EXCERPT)
        write_excerpt(out, entry->text, entry->excerpt);
    else if (entry->kind == ENTRY_FIGURE)
        buf_add(out, entry->text);
}

void print_page(Buf *out, const Document *document) {
    Buf body = {0}, title = {0};
    write_header(&body, document);
    write_answers(&body, document);
    VEC_EACH (const Entry, entry, document->entries)
        write_below_answers(&body, entry);
    buf_add(&title, document->headline.word);
    buf_separate(&title, ": ");
    buf_add(&title, document->headline.text);
    page_write(out, buf_str(&title), buf_str(&body));
    buf_free(&title);
    buf_free(&body);
}
