/* Two sets of JSON reports, side by side: what changed, and whether it is more than noise.
 * compare_runs.h and compare_gather.h fill a Comparison, compare_judge.h judges it, and
 * document/builders.h puts it into words. */
#pragma once

#include "analyzer/base/json_tree.h"
#include "analyzer/base/redact.h"
#include "analyzer/base/table.h"
#include "analyzer/model/cause.h"
#include "analyzer/model/hang.h"
#include "driver/status.h"
#include "report/compare/numbers.h"

enum { FEWEST_RUNS_TO_TEST = 5 };
/* Under these, `sample` reports are compared. An interval's topic always has a colon. */
#define SAMPLE_TOPIC "sample"
#define MAIN_THREAD "main thread"
#define HANG_TOPIC ":"
#define UNENDED_RUNS "unended runs" /* a freeze's measure, unless it is a hang */
typedef enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT } Side;

typedef struct {
    const char *name;
    Side side;
    const Json *report;
    Str labels;          /* "key=value, ..." in the order of the keys */
    const char *skipped; /* why it is not compared, or NULL */
    bool has_own_tokens; /* it was stored with --redact, so they match no other run's */
    bool lacks_evidence; /* that is why */
    double time_scale;   /* its durations are multiplied by this, to cancel its machine */
} Run;

typedef enum {
    METRIC_PERCENTILE,
    METRIC_SHARE,
    METRIC_COUNT,  /* of hangs; a new test can raise it, so it is no regression */
    METRIC_FREEZE, /* in how many runs a hang, or an interval that never ends, occurs */
    METRIC_VERDICT,
    METRIC_VALUE,
    METRIC_TEST, /* of XCTest: its name is the test, and its part the unit */
    METRIC_KIND_COUNT
} MetricKind;
typedef enum { WORSE_NEITHER, WORSE_UP, WORSE_DOWN } Worse;
typedef enum {
    CHANGE_SAME,
    CHANGE_NOISE,
    CHANGE_CHANGED,
    CHANGE_IMPROVED,
    CHANGE_NEW,
    CHANGE_VANISHED,
    CHANGE_REGRESSION
} Change;

typedef struct Metric {
    MetricKind kind;
    Worse worse;
    Str topic, name, part, measure; /* such as "com.example:drag", "drop", "echo", "p95" */
    Numbers values[SIDE_COUNT];     /* one for each run; a verdict's are Verdicts */
    const Run *last_run;            /* that gave a rule's value */
    Numbers iterations[SIDE_COUNT]; /* of a test, from all runs */
    const struct Metric *verdict;   /* of a value's rule */
    bool is_total; /* it is zero in a run that lists all of the rule's groups, and not this one */
    bool is_duration;
    bool only_informs;               /* it is never a regression */
    bool has_regress;                /* of a verdict */
    bool is_gate;                    /* of a verdict: the new side says that its rule can fail */
    bool is_skipped;                 /* of a verdict: the new side has nothing for it, as it may */
    size_t whole_runs[SIDE_COUNT];   /* of a verdict: those that list all groups */
    size_t doubted_runs[SIDE_COUNT]; /* of a verdict: those where the rule could not judge
                                        everything */
    double middle[SIDE_COUNT];       /* the median, or the commonest verdict; NAN with no values */
    double resolution;
    double p;        /* NAN if it was not tested */
    bool could_move; /* some split of its runs differs by more than the tolerance */
    Change change;
    double longest_ms;  /* of a freeze; NAN if that is not known */
    const Cause *cause; /* of a freeze; may be NULL */
    bool is_beside_old; /* of a hang: the old side has hangs too */
} Metric;

static inline bool metric_is_of_rule(const Metric *metric) {
    return metric->kind == METRIC_VERDICT || metric->kind == METRIC_VALUE;
}

static inline bool metric_is_of_hangs(const Metric *metric) {
    return str_is(metric->topic, HANG_TOPIC) && str_is(metric->name, HANG);
}

/* One call of a kept profile, with the time that is in none of its listed callees. */
typedef struct Call {
    const struct Call *caller;
    Side side;
    Str function, image, file;
    uint64_t identity; /* the same for every call of its function, on both sides */
    uint32_t line;
    size_t depth;
    bool is_app;
    double self; /* milliseconds for each interval, or a share */
    double net;  /* the part of that which the other side does not have too */
} Call;
typedef VEC(Call *) Calls;

typedef struct {
    const Call *place; /* the function, at the line that grew most */
    double amount[SIDE_COUNT];
    double growth; /* less the time that only moved under it */
    bool is_on_other_thread;
    Cause cause; /* it is the culprit; this has its path, and whom it waits for */
} GrownFunction;

/* What the profiles say of an interval that got slower, or of two `sample` reports. */
typedef struct {
    Str topic, name, outcome; /* of an interval's outcomes, the one that slowed most */
    bool is_in_shares, is_of_other_threads; /* the second is of the calls */
    double length[SIDE_COUNT];              /* of an average interval, in milliseconds */
    Calls calls;                            /* of both sides */
    VEC(GrownFunction) functions;           /* the most growth first */
    const char *why_none;
} Growth;

/* Zeroed but for what the command line gives is empty. */
typedef struct {
    double tolerance;
    const char *control;  /* may be NULL */
    const RuleSet *rules; /* whose `regress` holds over the reports' */
    Strictness strictness;
    bool gates_only_counts;
    StrList ignored;       /* names of intervals, tests and rules */
    Str sides[SIDE_COUNT]; /* as they were given */

    Arena arena;
    VEC(Run) runs;
    size_t compared[SIDE_COUNT];
    bool has_app_signposts;
    Map named_of_apples;
    Map by_key;
    VEC(Metric *) metrics;
    VEC(Growth) growths;
    TextList lacks;           /* what the old side measured, and the new side cannot answer */
    bool may_hide_regression; /* one of those could */
    double control_ratio;     /* of its new median to its old one */
    double control_step;      /* a step of the clock, as a share of the control */
    char *obstacle;           /* why nothing can be compared, or NULL */
    Redactor *redactor;       /* may be NULL */
} Comparison;

static inline bool comparison_is_tested(const Comparison *comparison) {
    return MIN_OF(comparison->compared[SIDE_OLD], comparison->compared[SIDE_NEW]) >=
           FEWEST_RUNS_TO_TEST;
}

/* Whether two metrics are of one interval, rule or test. */
static inline bool metrics_share_subject(const Metric *a, const Metric *b) {
    return metric_is_of_rule(a) == metric_is_of_rule(b) &&
           (a->kind == METRIC_TEST) == (b->kind == METRIC_TEST) && str_eq(a->name, b->name) &&
           str_eq(a->topic, b->topic);
}

static inline bool comparison_is_refused(const Comparison *comparison) {
    return comparison->may_hide_regression ||
           (comparison->strictness.is_strict && comparison->lacks.n);
}

/* A run of sorted metrics that are all of one interval, rule or test. */
typedef struct {
    Metric *const *at;
    size_t n;
} Compared;

/* Goes through them: for (Compared subject = {0}; next_subject(comparison, &subject);) */
static inline bool next_subject(const Comparison *comparison, Compared *subject) {
    size_t from = subject->at ? (size_t)(subject->at - comparison->metrics.at) + subject->n : 0;
    if (!comparison->metrics.at || from == comparison->metrics.n)
        return false;
    *subject = (Compared){.at = comparison->metrics.at + from};
    while (from + subject->n < comparison->metrics.n &&
           metrics_share_subject(subject->at[0], subject->at[subject->n]))
        subject->n++;
    return true;
}

static inline bool subject_has(Compared subject, Change change) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->change == change)
            return true;
    return false;
}
