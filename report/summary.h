/* The sentences and tables that the formats for people share. Nothing here is escaped. */
#pragma once

#include "report/document/grid.h"
#include "report/report.h"

/* "FAIL", and the terminal colour that goes with it. */
const char *verdict_shout(Verdict verdict);
const char *verdict_colour(Verdict verdict);

/* The report's first word, and the verdict whose colour it has. */
typedef struct {
    const char *word;
    Verdict verdict;
} Headline;
Headline summary_headline(const Report *report);

/* Adds "3 failed" to a list with commas; nothing for a count of 0. */
void summary_add_count(Buf *list, uint64_t count, const char *word);
/* "1 failed, 1 warned, 9 passed" */
void summary_counts(Buf *out, const Report *report);
/* "drag.ndjson: 48,211 records in 94.2 s" */
void summary_inputs(Buf *out, const Report *report);
/* "0 lost, 0 unpaired, 0 private, 0 unreadable" */
void summary_health(Buf *out, const Report *report);
/* The share of the capture during which an action ran; NAN if it has no length. */
double summary_sampled_share(const Report *report);

/* One line of the findings: a row that warns or fails, a refusal, or a rule that is unknown in
 * whole or in part. */
typedef struct {
    Str id;
    const RuleResult *result; /* NULL for a refusal of the whole capture */
    const Row *row;           /* NULL unless it warns or fails */
    Verdict verdict;
    bool is_first; /* of its rule */
    char *text;    /* the first has the rule's counts before it */
} Finding;
typedef VEC(Finding) Findings;

/* Failures, warnings, refusals, then unknown rules; within a rule, its worst `rows_per_rule`. */
Findings summary_findings(const Report *report, size_t rows_per_rule);
void findings_free(Findings *findings);
/* "hangs, hitch-ratio (nothing here for them to judge)"; nothing if no rule was skipped. */
void summary_skipped(Buf *out, const Report *report);
/* Those that no finding repeats. It borrows. */
TextList summary_hints(const Report *report);
/* "14:02:19.021  drag.ndjson:30114" */
void summary_place(Buf *out, const Row *row);

/* Each of these writes nothing where it has nothing to add. */
/* "p95 > budget: p95 is 300 ms, the limit is 250 ms" */
void summary_condition(Buf *out, const Finding *finding);
void summary_next_step(Buf *out, const Report *report, const Finding *finding);
/* "3.2 ms/s of hitches: 4 hitches, 96 ms in 30 s" */
void summary_hitch_ratio(Buf *out, const Report *report);

/* How many of the findings warn or fail. Causes go after those, and before the unknown rules. */
size_t findings_count_rows(const Findings *findings);

typedef struct {
    const CauseGroup *group;
    char *text; /* "7 times, 4.1 s in all  BoardWriter.save()  BoardWriter.swift:40  94 %" */
} CauseLine;

typedef struct {
    VEC(CauseLine) shown;
    size_t left_out;
} CauseLines;

/* Those that explain a finding, then the others; within each, the largest total first. */
CauseLines summary_causes(const Report *report, size_t most);
void cause_lines_free(CauseLines *lines);
/* Nothing if none was. */
void summary_causes_left_out(Buf *out, const CauseLines *lines);
/* Where its worst interval is. */
void summary_cause_place(Buf *out, const Report *report, const CauseGroup *group);
/* "; cause: ...", for a format that shows a finding by itself. Nothing if it has none. */
void summary_row_cause(Buf *out, const Finding *finding);

/* Whether a rule has values worth showing, whatever its verdict. */
bool summary_has_values(const RuleResult *result);
/* "coverage 0.93, p95 12 ms" */
void summary_values(Buf *out, const Row *row);

/* Each keeps to about `most` rows. */
Grid summary_rule_grid(const RuleResult *result, size_t most);
Grid summary_interval_grid(const Report *report, size_t most, bool with_sparklines);
Grid summary_event_grid(const Report *report, size_t most);

typedef VEC(const ActionResult *) ActionList;
typedef enum {
    ACTIONS_CAUSES_FIRST, /* never more than `most` */
    ACTIONS_AS_FINISHED,  /* past `most`, only those that name a cause */
} ActionOrder;
/* Those that a person should read: not the replaced, the suppressed or the dry runs. Samples that
 * name a cause are the last to be left out. Free the list's `at`. */
ActionList summary_actions(const Actions *actions, ActionOrder order, size_t most);
void summary_action(Buf *out, const ActionResult *action);
/* "2 ok, 37 replaced"; nothing if there were none. */
void summary_action_counts(Buf *out, const Actions *actions);

/* The name, with its subsystem and category if another tally has the same one. */
void summary_tally_name(Buf *out, const Tables *tables, size_t index);
/* The low end of a histogram: its least value, or the clock's step if that is zero. */
double summary_histogram_floor(const Tally *tally, const Series *series);
