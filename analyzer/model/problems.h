/* The problems of one run. Every stage notes its own here; the exit status, the reports, `compare`
 * and a recording's manifest read nothing else.
 *
 *     problems_note(problems, PROBLEM_CUT_PATTERN, (ProblemPlace){"app.log", 12}, pattern->name);
 */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/base/table.h"
#include "analyzer/model/problem_kinds.h"

/* It borrows its texts. Zeroed is the run as a whole. */
typedef struct {
    const char *input;
    uint64_t line; /* 0 for all of the input */
    Str rule;
} ProblemPlace;

/* A problem is its rule's, or else its input's. Each of those has one problem of a kind, at the
 * place where it was first met, unless the kind names several. */
typedef struct {
    ProblemKind kind;
    ProblemPlace place;
    char *detail;
    uint64_t count;
    bool is_rest;    /* it only counts those that are not named */
    bool is_refusal; /* it is a reason for exit status 3 */
    size_t order;
} Problem;

typedef VEC(Problem *) ProblemList;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    ProblemList all;
    Map by_owner; /* of ProblemList */
    uint64_t counts[PROBLEM_KIND_COUNT];
    Problem *counting[PROBLEM_KIND_COUNT]; /* the one that was last added to */
} Problems;

void problems_free(Problems *problems);

/* Copies the detail, which may be empty. */
void problems_note(Problems *problems, ProblemKind kind, ProblemPlace place, Str detail);
/* For the COMMAND of `live` or `trace`. A status of 0 is no problem. */
void problems_note_command(Problems *problems, int status);
void problems_note_all(Problems *problems, const Problems *others);
/* Gives them an order that does not depend on when they were noted. */
void problems_sort(Problems *problems);

/* Those of a rule or an input, in the order noted. */
ProblemList problems_at(const Problems *problems, ProblemPlace owner);
uint64_t problem_list_count(ProblemList list, ProblemKind kind);
/* The first whose severity lies in that range, or NULL. */
const Problem *problem_list_find(ProblemList list, Severity least, Severity most);

static inline Severity problem_severity(const Problem *problem) {
    return problem_types[problem->kind].severity;
}

static inline bool problems_reach(const Problems *problems, Severity least) {
    return problem_list_find(problems->all, least, SEVERITY_ERROR) != NULL;
}

/* "app.log:12", tagged; without the line if that is 0. */
void write_input_line(Buf *out, const char *input, uint64_t line);
/* "app.log:12: message; cure", without its rule. */
void problem_write(Buf *out, const Problem *problem);
/* Appends each error on a line of its own; false if there is none. */
bool problems_write_errors(Buf *out, const Problems *problems);
/* Writes the doubts among them as the member "doubts". */
void problems_write_json(JsonOut *json, ProblemList list);
/* Whether a doubt of that `kind` in JSON means that evidence is missing. */
bool problem_category_is_incomplete(Str category);
