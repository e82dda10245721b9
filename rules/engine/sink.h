/* Where judged rows go: report_sink.h keeps them for a report, and alert_sink.h raises alerts. */
#pragma once

#include "rules/engine/ruleset.h"

struct RuleState;
struct Judgement;

typedef struct {
    /* A rule that the sink does not want is not run at all. */
    bool (*wants)(const Rule *rule);
    /* Borrows the judgement. */
    void (*take)(struct RuleState *state, struct Judgement *judgement);
} RowSink;
