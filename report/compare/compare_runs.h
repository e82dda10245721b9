/* The runs of a comparison, and which of them can be compared. */
#pragma once

#include "report/compare/compare.h"

/* Whether the text is a JSON report; a report that cannot be read is also an error. */
bool comparison_add(Comparison *comparison, Side side, const char *name, Str text, Buf *error);
/* After the last run: keeps the largest cohort that both sides have, or sets the obstacle. */
void comparison_choose_runs(Comparison *comparison);
void comparison_free(Comparison *comparison);

/* False for a text of the run's that has a token, which matches nothing in another run. */
static inline bool run_shows_clearly(const Run *run, Str text) {
    return !run->has_own_tokens || !str_has(text, "redacted-");
}

bool comparison_ignores(const Comparison *comparison, Str name);
/* Whether an interval of a report is ignored, or is Apple's own in a comparison of the app's. */
bool comparison_leaves_out(const Comparison *comparison, const Json *interval);

/* Adds to the lacks, unless they have that text. */
typedef enum { HIDES_CHANGE, HIDES_REGRESSION } Hides;
void comparison_lack(Comparison *comparison, Hides hides, const char *format, ...) PRINTF_LIKE(3);

/* Bit N: it has that HangEvidence. A report of an earlier release does not say, and has none. */
unsigned run_hang_evidence(const Run *run);
/* Whether a hang would show in it. The system's log alone is not enough. */
bool run_shows_hangs(const Run *run);

/* "key=value, ...", in the order of the keys. */
Str members_text(Arena *arena, const Json *first);
/* "subsystem:category" */
Str interval_topic(Arena *arena, const Json *interval);
/* NULL if the run has none, or is not compared. */
const Json *run_interval(const Run *run, Str topic, Str name);
/* Of the object under `key`, the member of that name; or NULL. */
const Json *member_named(const Json *object, const char *key, Str name);
