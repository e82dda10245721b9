/* Whose code a set of samples was in, and what that says of an interval. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/base/json_tree.h"
#include "analyzer/model/samples.h"

enum { MOST_NEAREST = 3 };
#define CLASS_WAITING "waiting"
#define NO_CULPRIT "no app function has half"
#define HOW_TO_GET_SYMBOLS                                                                     \
    "some of the app's frames have no names; build with debug symbols, or run: xcrun xctrace " \
    "symbolicate --input App.trace --dsym App.dSYM"

/* An app function, at the line where it was most often seen. */
typedef struct {
    Str function, image;
    Str file;      /* empty if it is not known */
    uint32_t line; /* 0 if it is not known */
    bool lacks_symbol;
    Amount amount;
    double share;
} Suspect;

/* Zeroed blames nothing. */
typedef struct {
    Suspect culprit; /* its function is empty if there is none */
    Str call;        /* the system function that the culprit most often called; may be empty */
    bool is_mostly_in_call;        /* and that has a name */
    Suspect nearest[MOST_NEAREST]; /* only with no culprit */
    size_t nearest_count;
    bool lacks_names; /* symbols would say more */
} Blame;

static inline bool blame_has_culprit(const Blame *blame) {
    return blame->culprit.function.n > 0;
}
/* Makes it borrow only from the arena. */
void blame_move_to(Blame *blame, Arena *arena);

/* "BoardWriter.save()  BoardWriter.swift:40" */
void suspect_describe(Buf *out, const Suspect *suspect);
/* The same for the culprit, then "  94 %, in fsync". */
void blame_describe_culprit(Buf *out, const Blame *blame);
/* "; LaneView.body.getter 22 %, Card.draw() 9 %" */
void blame_describe_nearest(Buf *out, const Blame *blame);
/* Each writes members of a JSON object: function, image, file and line; then `call` too. */
void suspect_write_json(JsonOut *json, const Suspect *suspect);
void blame_write_json(JsonOut *json, const Blame *blame);

/* It borrows from the tree. */
Blame blame_from_json(const Json *object);

typedef enum { CAUSE_NO_THREAD, CAUSE_MAIN, CAUSE_OWN, CAUSE_OTHER } CauseThread;
/* Empty for CAUSE_NO_THREAD. */
Str cause_thread_name(CauseThread thread);

/* Its texts belong to the evidence and the rules. */
typedef struct {
    CauseThread thread;
    Str class_name; /* empty if no class has half */
    double class_share;
    bool class_is_elsewhere; /* most of the class's time is outside the culprit */
    Blame blame;
    double function_ms; /* NAN with no culprit, and where samples weigh in cycles */
    double waiting_ms;  /* how long its own thread did not run */

    /* Only from a `sample` report; otherwise zero. */
    double sampled_ms; /* the part of the interval that was sampled, and that shares are of */
    double interval_ms;
    bool is_presumed; /* the sample overran, and all of this work may lie outside the interval */
} Cause;

/* Whether a sample saw it for less than half of the interval, so that the rest may matter more. */
bool cause_is_partial(const Cause *cause);
/* "CAUSE", or a weaker word if it is partial or presumed. */
const char *cause_label(const Cause *cause);
/* Adds what a partial or presumed cause leaves open, after a semicolon. */
void cause_describe_doubts(Buf *out, const Cause *cause);

/* Whether both have the same thread, class and function. */
bool cause_is_like(const Cause *a, const Cause *b);
/* Writes the members of its JSON object, and reads them back, borrowing from the tree. */
void cause_write_json(JsonOut *json, const Cause *cause);
Cause cause_from_json(const Json *object);
/* "BoardWriter.save()  BoardWriter.swift:40  94 %, in fsync (file-io)" */
void cause_describe(Buf *out, const Cause *cause);

/* What an interval keeps of what its samples say. */
typedef struct Explanation {
    bool has_cause;
    Cause cause;
    bool knows_own_time;      /* whether its own thread's samples can be trusted to be all */
    bool is_mostly_unsampled; /* it was waiting, and they show only the little that it ran */
    const SampledThread *own; /* NULL if that was never sampled */
    const SampledProcess *process;
} Explanation;

/* Whose samples an interval's cause was drawn from. Zeroed is nobody's. */
typedef struct {
    const SampledProcess *process;
    const SampledThread *own;
    bool is_of_others; /* the process's threads other than `own` */
} SampleSource;

/* The explanation may be NULL. */
static inline SampleSource explanation_source(const Explanation *explanation) {
    if (!explanation)
        return (SampleSource){0};
    return (SampleSource){explanation->process, explanation->own,
                          explanation->has_cause && explanation->cause.thread == CAUSE_OTHER};
}

/* NULL if the explanation is NULL, or has none. */
static inline const Cause *explanation_cause(const Explanation *explanation) {
    return explanation && explanation->has_cause ? &explanation->cause : NULL;
}
