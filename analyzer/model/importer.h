/* What an importer provides. analyzer/import/importers.c has the table of them.
 *
 * Most formats are lines, and several may be mixed in one input. Their importer is one function
 * that recognises a line and fills a draft. A format that has to be read whole has a
 * DocumentReader instead. */
#pragma once

#include "analyzer/base/json_picker.h"
#include "analyzer/base/table.h"
#include "analyzer/model/evidence.h"
#include "analyzer/model/held_drafts.h"
#include "analyzer/model/timebase.h"

/* What the command line says about all inputs. */
typedef struct {
    const Format *format;              /* NULL to recognise it */
    Timebase timebase;                 /* 0/0 to work it out */
    int year;                          /* for stamps that have none */
    int64_t span_ns;                   /* the capture's length, or 0 */
    bool expects_stack_reports;        /* in place of logs */
    size_t threads;                    /* that may read and parse; 0 is as 1 */
    const Map *names_with_read_fields; /* of the records whose fields a rule reads; may be NULL */
} ImportSettings;

typedef enum {
    LINE_OTHER, /* not of this format */
    LINE_RECORD,
    LINE_TRAILER,    /* no record; the draft's `id` is how many it says came before */
    LINE_BROKEN,     /* of this format and damaged; `problem` says how */
    LINE_REFUSED,    /* the input cannot be read any further; `problem` says why */
    LINE_WRONG_KIND, /* the whole input is something else; `problem` says what */
    LINE_DEFERRED,   /* it depends on the lines before it, so it is parsed when they are known */
} LineKind;

/* The part of a line that says who wrote it, and what was read from that. */
typedef struct {
    Str text; /* empty if there is none */
    Str process_path, sender_path, subsystem, category;
    uint64_t thread;
    int32_t pid;
} LineOrigin;

/* One thread's state for parsing lines. */
typedef struct {
    const ImportSettings *settings;
    StampReader stamps;
    Arena *texts; /* for what a draft needs that is not in its line */
    const char *problem;

    /* Only the parser that follows the lines in order knows these, and stamps.previous_ns. */
    bool is_in_order;
    const Format *previous_format;

    /* Only a block's parser has one: that of an earlier line of the block, which most repeat. */
    LineOrigin origin;

    JsonPicker *picker; /* made when it is first needed */
    FieldList fields;
    FieldList message_scratch;
} LineParser;

/* The work on a block of an input that needs nothing from the blocks before it, so that any thread
 * may do it. A state holds the result for one block at a time. */
typedef struct {
    void *(*create)(const ImportSettings *settings, const Zone *zone);
    void (*parse)(void *state, Str bytes);
    void (*destroy)(void *state);
} BlockParser;

/* Each of a group of files is opened, fed and finished in turn. Then their records are drawn in
 * time order. */
typedef struct {
    /* Whether a file that starts with these bytes is of this format. */
    bool (*recognise)(const ImportSettings *settings, Str start);
    void *(*create)(const ImportSettings *settings, Evidence *evidence);
    void (*open)(void *reader, Input *input);
    const BlockParser *block_parser; /* may be NULL */
    /* `parsed` is that parser's state for these bytes, or NULL. */
    void (*feed)(void *reader, Str bytes, void *parsed);
    /* Gives the number of the file's last line. */
    uint64_t (*finish)(void *reader);
    /* After the last file: settles what time each input covers. This and `next` are NULL for a
     * format that has no records. */
    void (*seal)(void *reader);
    /* Gives the sink the next record, if there is one; false at the end. */
    bool (*next)(void *reader, DraftSink sink);
    /* Inputs borrow from the reader until then. */
    void (*destroy)(void *reader);
} DocumentReader;

/* The latest Finisher's work on one input. Zeroed but for `input`, `boots` and `sink` is ready. */
typedef struct {
    const struct Finisher *finisher;
    Input *input;
    Boots *boots;
    DraftSink sink;
    HeldDrafts held;
    void *state; /* zeroed at first */
    Arena arena; /* for it, and what it keeps */
} Finishing;

/* The last step for the drafts of a format whose records only later ones can complete. It holds the
 * drafts back until then. */
typedef struct Finisher {
    size_t state_size;
    void (*take)(Finishing *finishing, Draft *draft);
    void (*preview)(Finishing *finishing); /* of those that wait */
    void (*flush)(Finishing *finishing);   /* lets go of them */
    bool keeps_order;                      /* it is flushed before a draft that needs no finisher */
} Finisher;

typedef struct {
    const Format *formats; /* ends with a NULL name */
    /* `text` is padded for the JSON parser. It must touch nothing but its arguments. */
    LineKind (*parse_line)(LineParser *parser, Str text, Draft *draft);
    /* Fills all but the message and the line of a draft; false if the text is no footer. */
    bool (*parse_footer)(LineParser *parser, Str text, Draft *draft);
    /* The fallback's: if a line that is of no format holds records, gives them to the sink. */
    bool (*find_records)(Str text, uint64_t line, FieldList *fields, DraftSink sink);
    const DocumentReader *documents;
} Importer;

static inline LineKind line_problem(LineParser *parser, LineKind kind, const char *problem) {
    parser->problem = problem;
    return kind;
}

/* Whether the draft's time occurs twice, in the hour when clocks go back, and the line must wait.
 */
static inline bool line_stamp_is_undecided(const LineParser *parser, const Draft *draft) {
    return draft->record.stamp.kind == STAMP_LOCAL && parser->stamps.is_repeated_hour &&
           !parser->is_in_order;
}
