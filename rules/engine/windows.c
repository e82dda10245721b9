#include "rules/engine/windows.h"

#include "rules/engine/closing.h"
#include "rules/engine/period.h"

enum { MOST_EMPTY_WINDOWS = 100000 };

static void open_window(RuleState *state, int64_t start_ns) {
    static const Topic no_topic = {0};
    Draft draft;
    draft_reset(&draft, RECORD_INTERVAL, NULL, 0);
    draft.record.stamp = stamp_plus(state->shared->stamp, start_ns - state->shared->stamp_ns);
    draft.record.start_ns = start_ns;
    draft.record.time_ns = start_ns + state->rule->window_ns;
    state->next_window_ns = draft.record.time_ns;
    Record *window = record_keep(&draft, &no_topic);
    Span *span = track_open(&state->per, window);
    closing_add_span(state, span);
    track_close(&state->per, window);
    span->end_ns--; /* its end is the next window's */
    record_unref(window);
}

void windows_open(RuleState *state) {
    const SharedState *shared = state->shared;
    int64_t window_ns = state->rule->window_ns;
    for (size_t opened = 0; state->next_window_ns <= shared->now_ns; opened++) {
        int64_t next_ns = INT64_MAX; /* the next moment that some input covers */
        VEC_EACH (Input *const, input, shared->evidence->inputs)
            if ((*input)->has_time && input_reach_ns(shared, *input) >= state->next_window_ns)
                next_ns = MIN_OF(next_ns, MAX_OF((*input)->first_ns, state->next_window_ns));
        if (next_ns > shared->now_ns)
            return;
        if (opened == MOST_EMPTY_WINDOWS) {
            state_count_capped(state, PROBLEM_TOO_MANY_WINDOWS);
            next_ns = shared->now_ns;
        }
        open_window(state, next_ns - (next_ns % window_ns + window_ns) % window_ns);
    }
}
