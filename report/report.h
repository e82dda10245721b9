/* A finished analysis, as the writers in formats/ take it. The same input gives the same
 * bytes: no writer reads a clock or the locale. */
#pragma once

#include "driver/results.h"
#include "report/timeline.h"
#include "triggers/actions.h"

typedef struct {
    Str key, value;
} Label;
typedef VEC(Label) Labels;
void labels_write_json(JsonOut *json, Labels labels);

typedef struct {
    const Results *results;
    const Actions *actions;
    CauseGroups causes;       /* of both, the largest total first; it borrows */
    const Timeline *timeline; /* only HTML needs it */
    Labels labels;
    Status status; /* the exit status that goes with it */
    bool warnings_fail;
    bool colour;
    size_t screen_width; /* 0 unless it goes to a terminal */
} Report;

/* Call it once, when the analysis and the actions have finished. */
Report report_of(const Results *results, Actions *actions);

/* NULL if its interval has none. */
static inline const Cause *report_cause_of(const Report *report, const Row *row) {
    return row->cause ? row->cause : actions_find_cause(report->actions, row->interval_id);
}

/* Whether the run gives no answer that can be trusted, whatever --fail-on never makes of that. */
static inline bool report_is_unsure(const Report *report) {
    return report->status == STATUS_ERROR || report->results->status == STATUS_UNKNOWN;
}
