/* What a command has to say, as a headline and a list of entries. A builder in this folder decides
 * every word, and a printer in formats/ decides only the layout. No text is escaped, and
 * what a text quotes is tagged until document_resolve_tags.
 *
 *     Document document = {.room = format->room};
 *     document_build_report(&document, &report);
 *     document_resolve_tags(&document);
 *     format->print(&out, &document);
 *     document_free(&document);
 */
#pragma once

#include "report/document/grid.h"
#include "report/document/source_code.h"
#include "rules/engine/ruleset.h"

/* How much a format has room for. */
typedef struct {
    size_t findings_per_rule;
    size_t lines; /* of causes, and of a rule's table */
    size_t actions;
    bool isolates_findings; /* each is read alone, so it has its own cause and next step */
    bool has_figures;
} Room;

typedef enum {
    ENTRY_FINDING, /* a row that warns or fails, or a regression */
    ENTRY_CAUSE,
    ENTRY_STEP,    /* what an action did, or what to do next */
    ENTRY_REMARK,  /* on the causes before it; it has only a text */
    ENTRY_MEASURE, /* of the whole capture, such as the hitch ratio */
    ENTRY_DOUBT,
    ENTRY_VALUES,  /* a rule's one row */
    ENTRY_TABLE,   /* only a rule's has a label and a name */
    ENTRY_EXCERPT, /* its text is the title of its excerpt */
    ENTRY_NOTE,    /* "label: text" */
    ENTRY_FIGURE,  /* its text is HTML from page/; only where the room has figures */
} EntryKind;

typedef struct {
    const char *label; /* NULL if the text explains itself */
    Str text;
} Detail;

/* A line of a file that is under the working directory. */
typedef struct {
    Str file; /* empty for none */
    uint64_t line;
} SourceLine;

/* What a click selects on the page's timeline. */
typedef struct {
    const char *list; /* "pin" or "cause", as in capture.js; NULL for nothing */
    size_t index;
} PageLink;

typedef struct {
    EntryKind kind;
    Verdict verdict; /* gives its colour */
    Str label;       /* "FAIL", "CAUSE", "hint" */
    Str name;        /* of its rule or interval */
    Str text;
    Str place;         /* "14:02:19.021  drag.ndjson:30114" */
    SourceLine source; /* the best line to open */
    PageLink link;
    VEC(Detail) details; /* a line each, under a finding, cause, step, doubt or note */
    StrList excerpt;     /* quoted lines, such as the records around a finding */
    StrList code;        /* the numbered source lines around its culprit's */
    Grid grid;
    bool is_aside;       /* a cause that explains nothing wrong, and follows the tables */
    bool continues;      /* the list of causes, or its rule's list of findings */
    uint64_t unlisted;   /* of a rule's first finding: how many others have no entry */
    size_t check;        /* the one that it explains, counted from 1; 0 for none */
    const char *section; /* the title of the one that it starts, which may be empty; or NULL */
} Entry;
typedef VEC(Entry) Entries;

typedef enum {
    CHECK_PASSED,
    CHECK_FAILED,
    CHECK_ERROR,
    CHECK_SKIPPED,
    CHECK_STATE_COUNT
} CheckState;

/* A thing that was judged: a rule, or what a comparison measured. */
typedef struct {
    Str group, name;
    CheckState state;
    Str reason; /* unless it passed */
} Check;

typedef struct {
    Verdict verdict;
    Str word;  /* "FAIL"; empty if nothing is judged */
    Str text;  /* "1 failed, 9 passed" */
    Str aside; /* what was read */
    Str title; /* a shorter text to set in large type; may be empty */
} Headline;

typedef enum { EVIDENCE_SOUND, EVIDENCE_UNPAIRED, EVIDENCE_INCOMPLETE } Soundness;

typedef struct {
    Room room;
    Redactor *redactor; /* NULL without --redact */
    bool has_colour;
    size_t screen_width; /* 0 unless it goes to a terminal */

    const char *author;  /* "spwatch compare" */
    const char *subject; /* what the evidence is of: "capture" */
    Headline headline;
    Soundness soundness;
    bool is_error;   /* it gives no answer, and must not look green */
    Entries entries; /* notes before the first section belong to the headline */
    VEC(Check) checks;

    const char *next_section;
    SourceFiles source_files;
    Arena arena;
} Document;

/* Every function that takes a Buf moves its text into the document, and leaves it empty. A Str
 * must outlive the document. */
Str document_keep(Document *document, Buf *text);
/* The next entry starts it. Only formats with headings print its title. */
void document_start_section(Document *document, const char *title);
void document_add(Document *document, Entry entry);
/* Takes over the grid, and adds nothing if it has no rows. */
void document_add_table(Document *document, Grid grid);
/* These add nothing if the text is empty. */
void document_add_text(Document *document, EntryKind kind, const char *label, Buf *text);
void document_add_detail(Document *document, Entry *entry, const char *label, Buf *text);
/* Gives every text the form that its output may show. */
void document_resolve_tags(Document *document);
void document_free(Document *document);

#define KIND(kind) (1U << (kind))
/* Those of the given kinds, as in KIND(ENTRY_DOUBT) | KIND(ENTRY_NOTE). Free only its `at`. */
Entries entries_of_kinds(Entries entries, unsigned kinds);

/* Empty unless it has a line, and its file is under the working directory. */
SourceLine source_line_below_here(Str file, uint64_t line);
/* "label: text" */
void detail_write(Buf *out, const Detail *detail);
