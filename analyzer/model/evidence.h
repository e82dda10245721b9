/* What was read, and what is missing from it. Every stage adds to it; the report reads it. */
#pragma once

#include "analyzer/model/input.h"
#include "analyzer/model/lives.h"
#include "analyzer/model/profiles.h"

typedef struct {

    Arena arena; /* for the inputs and their lists */
    Inputs inputs;
    Problems problems;
    Profiles profiles;
    uint64_t unified; /* records of the unified log, in scope or not */
    uint64_t signposts;
    uint64_t kept, named; /* in scope and selected */
    uint64_t filtered, sliced;
    uint64_t lost;         /* the messages that loss notices count */
    char *other_subsystem; /* of the first signpost that was out of scope */
    char *other_process;   /* the first that --process left out, if it has a name */
    bool has_process_in_scope;
    bool has_app_signposts;       /* so far: any that are not Apple's own */
    VEC(Record *) hangs_left_out; /* of processes that are not, so far; the intake's */

    uint64_t hangs_forgotten; /* those that had no room there */

    Lives lives;
} Evidence;

void evidence_free(Evidence *evidence);
Input *evidence_add_input(Evidence *evidence, const char *name);

uint64_t evidence_records(const Evidence *evidence);
bool evidence_has_export(const Evidence *evidence);

/* What could have shown a hang. A table is also a profile that has its waiting threads. */
typedef enum { HANGS_FROM_TABLE, HANGS_FROM_BUSY_SAMPLES, HANGS_FROM_LOG } HangEvidence;
extern const char *const hang_evidence_names[]; /* it ends with NULL */
bool evidence_shows_hangs(const Evidence *evidence, HangEvidence kind);
/* For a problem that has no place and no detail. */
static inline void evidence_note(Evidence *evidence, ProblemKind kind) {
    problems_note(&evidence->problems, kind, (ProblemPlace){0}, (Str){0});
}
/* One input that covers all those that lack a clock, or all the others. */
Input evidence_extent_by_clock(const Evidence *evidence, bool lacks_clock);
/* The earliest and latest moment of the inputs that have a clock, or of the others if none has. */
bool evidence_extent(const Evidence *evidence, int64_t *first_ns, int64_t *last_ns);

/* "file:line"; nothing for a record that spwatch made. */
void evidence_write_source(Buf *out, const Evidence *evidence, const Record *record);

void evidence_write_line(Buf *out, const Evidence *evidence, size_t input, uint64_t line);
