/* A document for a terminal or a CI log. */
#include "analyzer/base/escape.h"
#include "report/formats/printers.h"
#include "report/wrap.h"

enum { LABEL_WIDTH = 9, WIDEST_NAME = 32, NARROWEST_TEXT = 36, HEADLINE_INDENT = 6 };
#define FAINT "\033[2m"
#define PLAIN "\033[0m"

typedef struct {
    Buf *out;
    bool has_colour;
    size_t width; /* 0 for any */
    size_t name_width;
} Screen;

const char *verdict_colour(Verdict verdict) {
    static const char *const codes[] = {
        [VERDICT_FAIL] = "\033[1;31m", [VERDICT_WARN] = "\033[1;33m",
        [VERDICT_PASS] = "\033[1;32m", [VERDICT_UNKNOWN] = "\033[1;35m",
        [VERDICT_INFO] = "\033[1m",
    };
    return codes[verdict];
}

static void paint(const Screen *screen, const char *colour) {
    if (screen->has_colour)
        buf_adds(screen->out, colour);
}

static void pad_to(const Screen *screen, size_t column) {
    size_t used = wrap_column(screen->out);
    buf_repeat(screen->out, " ", MAX_OF(column, used + 2) - used);
}

static void flow(const Screen *screen, Str text, size_t indent) {
    wrap_add(screen->out, text, indent, screen->width);
}

/* Faint, after a gap or on a line of its own. */
static void flow_aside(const Screen *screen, Str text, size_t gap, size_t indent) {
    if (!text.n)
        return;
    if (!screen->width || wrap_column(screen->out) + gap + utf8_width(text) <= screen->width)
        buf_repeat(screen->out, " ", gap);
    else
        wrap_new_line(screen->out, indent);
    paint(screen, FAINT);
    flow(screen, text, indent);
    paint(screen, PLAIN);
}

static void shout(const Screen *screen, Verdict verdict, Str word) {
    paint(screen, verdict_colour(verdict));
    buf_add(screen->out, word);
    paint(screen, PLAIN);
}

/* Starts a line with a label and a name, and gives the column where its text goes. */
static size_t lead(const Screen *screen, const Entry *entry, Str label, Str name) {
    size_t indent = LABEL_WIDTH + screen->name_width + 2;
    shout(screen, entry->verdict, label);
    buf_repeat(screen->out, " ", MAX_OF(LABEL_WIDTH, label.n + 1) - label.n);
    if (!entry->name.n)
        return LABEL_WIDTH;
    flow(screen, name, LABEL_WIDTH);
    if (screen->width && indent + NARROWEST_TEXT > screen->width) {
        if (label.n)
            wrap_new_line(screen->out, 0);
        indent = LABEL_WIDTH;
    } else if (screen->width && utf8_width(name) > screen->name_width) {
        wrap_new_line(screen->out, 0);
    }
    if (name.n || wrap_column(screen->out) != indent)
        pad_to(screen, indent);
    return indent;
}

static void write_details(const Screen *screen, const Entry *entry, size_t indent) {
    VEC_EACH (const Detail, detail, entry->details) {
        Buf line = {0};
        detail_write(&line, detail);
        wrap_new_line(screen->out, indent);
        flow(screen, buf_str(&line), indent);
        buf_free(&line);
    }
    VEC_EACH (const Str, line, entry->code) {
        Buf escaped = {0};
        escape_terminal(&escaped, *line);
        size_t room = screen->width > indent ? screen->width - indent : SIZE_MAX;
        wrap_new_line(screen->out, indent);
        paint(screen, str_starts(*line, ">") ? PLAIN : FAINT);
        buf_add(screen->out, utf8_fit(buf_str(&escaped), room));
        paint(screen, PLAIN);
        buf_free(&escaped);
    }
}

static void write_excerpt(const Screen *screen, const Entry *entry, size_t indent) {
    VEC_EACH (const Str, line, entry->excerpt) {
        wrap_new_line(screen->out, indent);
        flow_aside(screen, *line, 0, indent + 2);
    }
}

/* What it shares with the line above is left blank. A cause's line is too full for its place. */
static void write_line(const Screen *screen, const Entry *entry, Str label_above) {
    bool repeats_label = entry->continues && str_eq(entry->label, label_above);
    bool repeats_name = entry->continues && entry->kind == ENTRY_FINDING;
    size_t indent = lead(screen, entry, repeats_label ? STR("") : entry->label,
                         repeats_name ? STR("") : entry->name);
    flow(screen, entry->text, indent);
    if (entry->kind != ENTRY_CAUSE)
        flow_aside(screen, entry->place, 4, indent);
    write_details(screen, entry, indent);
    write_excerpt(screen, entry, LABEL_WIDTH + 2);
}

static void write_note(const Screen *screen, const Entry *entry) {
    if (entry->label.n)
        buf_printf(screen->out, "%.*s: ", STR_ARG(entry->label));
    size_t indent = wrap_column(screen->out);
    flow(screen, entry->text, indent);
    write_details(screen, entry, indent);
}

static void write_table(const Screen *screen, const Entry *entry) {
    if (entry->name.n) {
        shout(screen, entry->verdict, entry->label);
        pad_to(screen, LABEL_WIDTH);
        flow(screen, entry->name, LABEL_WIDTH);
        wrap_new_line(screen->out, 0);
    }
    print_text_grid(screen->out, &entry->grid, entry->name.n ? LABEL_WIDTH : 0, screen->width);
}

static void write_entry(const Screen *screen, const Entry *entry, Str label_above) {
    bool stands_apart =
        entry->section || entry->kind == ENTRY_TABLE || entry->kind == ENTRY_EXCERPT;
    if (stands_apart && screen->out->n)
        buf_addc(screen->out, '\n');
    switch (entry->kind) {
    case ENTRY_TABLE: write_table(screen, entry); return;
    case ENTRY_REMARK: flow_aside(screen, entry->text, LABEL_WIDTH, LABEL_WIDTH); break;
    case ENTRY_NOTE: write_note(screen, entry); break;
    case ENTRY_EXCERPT:
        flow(screen, entry->text, 0);
        buf_addc(screen->out, ':');
        write_excerpt(screen, entry, 2);
        break;
    default: write_line(screen, entry, label_above);
    }
    wrap_new_line(screen->out, 0);
}

/* A step's name, which may be long, does not push every other line aside. */
static void write_entries(Screen *screen, Entries entries) {
    VEC_EACH (const Entry, entry, entries)
        if (entry->kind != ENTRY_STEP)
            screen->name_width =
                MAX_OF(screen->name_width, MIN_OF(utf8_width(entry->name), (size_t)WIDEST_NAME));
    for (size_t i = 0; i < entries.n; i++)
        write_entry(screen, &entries.at[i], i ? entries.at[i - 1].label : STR(""));
}

void print_text_entries(Buf *out, Entries entries) {
    write_entries(&(Screen){.out = out}, entries);
}

void print_text(Buf *out, const Document *document) {
    const Headline *headline = &document->headline;
    Screen screen = {
        .out = out, .has_colour = document->has_colour, .width = document->screen_width};
    if (headline->word.n) {
        shout(&screen, headline->verdict, headline->word);
        buf_adds(out, "  ");
    }
    flow(&screen, headline->text, HEADLINE_INDENT);
    flow_aside(&screen, headline->aside, 8, HEADLINE_INDENT);
    wrap_new_line(out, 0);
    write_entries(&screen, document->entries);
}
