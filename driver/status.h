/* The exit status that a run's verdicts and problems give. */
#pragma once

#include "rules/engine/result.h"

typedef enum { STATUS_OK, STATUS_FAILED, STATUS_ERROR, STATUS_UNKNOWN } Status;

typedef enum { FAIL_ON_DEFAULT, FAIL_ON_FAIL, FAIL_ON_WARN, FAIL_ON_NEVER } FailOn;

/* What --fail-on and --strict ask for. */
typedef struct {
    FailOn fail_on;
    bool is_strict;
} Strictness;

/* The status before --fail-on never. Where problems make it STATUS_UNKNOWN, it marks those as
 * refusals. */
Status status_decide(Strictness strictness, Verdict verdict, const RuleSet *rules,
                     Problems *problems);
