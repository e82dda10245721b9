/* Takes records in time order, pairs them, and hands each to the rules that name it. */
#pragma once

#include "analyzer/explain/causes.h"
#include "analyzer/model/evidence.h"
#include "analyzer/stats/tables.h"
#include "rules/engine/result.h"

typedef struct {
    const RuleSet *rules;
    Evidence *evidence;
    Topics *topics;
    Tables *tables;
    Causes *causes;
    /* With an `alert` function, rows go to it as soon as they can be known, and none is kept. */
    Observer observer;
    int64_t horizon_ns, span_ns;
    bool keeps_passing_rows; /* of one-record rules too, for tests of their values */
} EnginePlan;

typedef VEC(const RuleResult *) RuleResults;
typedef struct Engine Engine;

Engine *engine_new(EnginePlan plan);
void engine_free(Engine *engine);

void engine_take(Engine *engine, Record *record);
/* Moves the log's clock with no record, and gives the moment after which there is more to do. */
int64_t engine_advance(Engine *engine, int64_t now_ns);

/* The results last as long as the engine; `hints` gets those about derived intervals. */
void engine_finish(Engine *engine, RuleResults *results, TextList *hints);
