/* Whose code a set of samples was in, and what that says of an interval. */
#pragma once

#include "analyzer/model/samples.h"

enum { MOST_NEAREST = 3, MOST_CALLERS = 4, MOST_OTHERS = 3, LONGEST_PATH = 8 };
/* A share of the time that is worth a line of its own. */
#define LEAST_OTHER_SHARE 0.25
#define CLASS_WAITING "waiting"

/* CODE_PLUMBING is not the system's, but is never named. */
typedef enum { CODE_UNTRIED, CODE_SYSTEM, CODE_PLUMBING, CODE_LIBRARY, CODE_APP } CodeKind;
static inline bool code_is_named(CodeKind code) {
    return code >= CODE_LIBRARY;
}

typedef enum { POSSIBLE, LIKELY, CERTAIN } Certainty;
extern const char *const certainty_names[];

/* A function, at the line where it was most often seen. */
typedef struct {
    Str function, image;
    Str file;      /* empty if it is not known */
    uint32_t line; /* 0 if it is not known */
    CodeKind code;
    bool lacks_symbol;
    uint64_t build; /* with no symbol, the hash of its UUID; or 0 */
    Amount amount;
    double share;
} Suspect;

/* The frames that a person would quote, outermost first. */
typedef struct {
    const Suspect *at;
    size_t n;
} CallPath;

/* Zeroed blames nothing. */
typedef struct {
    Suspect culprit;               /* its function is empty if there is none */
    Str library_call;              /* the library function that it was mostly in; may be empty */
    Str call;                      /* the system function that it most often called; may be empty */
    bool is_mostly_in_call;        /* and that has a name */
    Suspect nearest[MOST_NEAREST]; /* only with no culprit */
    size_t nearest_count;
    Suspect callers[MOST_CALLERS]; /* the app's functions that called the culprit, with their shares
                                      of it */
    size_t caller_count;
    CallPath path;
    bool lacks_origins; /* no frame has an image or a file, so any could be the app's */
    bool lacks_names;   /* symbols would say more */
} Blame;

static inline bool blame_has_culprit(const Blame *blame) {
    return blame->culprit.function.n > 0;
}

typedef enum { HOLDER_THREAD, HOLDER_SELF, HOLDER_POOL } HolderKind;

/* Who a waiting thread waits for. */
typedef struct {
    HolderKind kind;
    Certainty certainty;
    Str process;       /* empty if it is not known, as are the next */
    bool is_elsewhere; /* that is not the waiter's */
    Str thread, queue; /* tagged */
    Suspect suspect;
    Str class_name, waiting_for;
    Str reentered_through; /* the system function, for HOLDER_SELF */
    uint32_t threads;      /* how many of the pool's are in it, for HOLDER_POOL */
    CallPath path;
} Holder;

typedef struct {
    const Holder *at;
    size_t n;
} Holders;

typedef enum { CAUSE_NO_THREAD, CAUSE_MAIN, CAUSE_OWN, CAUSE_OTHER } CauseThread;
/* Empty for CAUSE_NO_THREAD. */
Str cause_thread_name(CauseThread thread);

/* Work that also took a good part of the interval. */
typedef struct {
    CauseThread thread;
    Suspect suspect; /* its function is empty if none of the app's has half of that work */
    Str class_name;
    double ms; /* NAN where samples weigh in cycles */
} OtherWork;

/* Its texts and lists belong to the evidence and the rules. */
typedef struct Cause {
    CauseThread thread;
    Str class_name; /* empty if no class has half */
    double class_share;
    bool class_is_elsewhere; /* most of the class's time is outside the culprit */
    Str activity;            /* empty if none has half */
    Str waiting_for;         /* "a lock"; empty unless it mostly waits for something known */
    Blame blame;
    double function_ms; /* NAN with no culprit, and where samples weigh in cycles */
    double waiting_ms;  /* how long its own thread did not run */

    Holders waits_for;
    bool is_deadlock;
    Holders full_pool; /* what its workers are in, whether or not anything waits for them */
    OtherWork others[MOST_OTHERS];
    size_t other_count;

    bool is_async;
    bool is_minor; /* the thread was seen in it for under half of the time that was sampled */
    bool has_few_samples;

    /* Only from a `sample` report; otherwise zero. */
    double sampled_ms; /* the part of the interval that was sampled, and that shares are of */
    double interval_ms;
    bool is_presumed; /* the sample overran, and all of this work may lie outside the interval */
} Cause;

/* Each makes it borrow only from the arena. */
void blame_move_to(Blame *blame, Arena *arena);
void cause_move_to(Cause *cause, Arena *arena);

/* The culprit's or, with none, the class's; NAN with neither. */
double cause_share(const Cause *cause);
/* Whether a sample saw it for less than half of the interval, so that the rest may matter more. */
bool cause_is_partial(const Cause *cause);
Certainty cause_certainty(const Cause *cause);
/* Whether both have the same thread, class and function. */
bool cause_is_like(const Cause *a, const Cause *b);

/* What an interval keeps of what its samples say. */
typedef struct Explanation {
    bool has_cause;
    Cause cause;
    bool knows_own_time;      /* whether its own thread's samples can be trusted to be all */
    bool is_mostly_unsampled; /* it was waiting, and they show only the little that it ran */
    const SampledThread *own; /* NULL if that was never sampled */
    const SampledProcess *process;
    bool is_async;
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
