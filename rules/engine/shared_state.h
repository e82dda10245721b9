/* What all rules of one engine share. */
#pragma once

#include "analyzer/explain/causes.h"
#include "analyzer/pipeline/pairing.h"
#include "analyzer/stats/tables.h"
#include "rules/engine/context.h"
#include "rules/engine/seen_names.h"

typedef VEC(struct RuleState *) RuleStates;

typedef struct {
    /* The engine's caller gives these. */
    const RuleSet *rules;
    Evidence *evidence;
    Topics *topics;
    Tables *tables;
    Causes *causes;
    Observer observer;
    int64_t horizon_ns, span_ns;
    bool keeps_passing_rows; /* of one-record rules too, for tests of their values */

    /* The observer has `alert`, so rows go to it and none is kept. The inputs are then unsorted and
     * still growing, and a timer fires or a `per` row closes as soon as the clock allows. A report
     * waits, so that late records count. */
    bool is_alerting;
    Pairing *pairing;
    Context context;

    int64_t now_ns, due_ns; /* the log's clock, and when some rule next has work to do */
    RuleStates awake;       /* those that may have such work, in the order of their rules */
    Stamp stamp;            /* how the latest record showed its time */
    int64_t stamp_ns;
    size_t group_bytes;    /* of the texts that all rules keep in groups */
    size_t mark_count;     /* of all rules */
    size_t offender_count; /* that all their groups keep */
    uint64_t files_heard;  /* bit N: a record was in rule file N's scope */
    SeenNames seen;        /* once the inputs have ended */
} SharedState;
