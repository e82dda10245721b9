#include "analyzer/pipeline/ends.h"

/* Inputs that lie closer than this are parts of one capture, as a rotated log's are. */
#define LARGEST_GAP_NS NS_PER_S

static int64_t stamped_ns(const Capture *capture, int64_t stamp_ns) {
    return capture->last_ns + (stamp_ns - capture->last_stamp.ns);
}

/* Of the trace during which the log's first record came; INT64_MIN if there is none. */
static int64_t end_of_trace_ns(const Capture *log, const Inputs *inputs) {
    VEC_EACH (Input *const, input, *inputs) {
        const Capture *trace = &(*input)->capture;
        if (FORMAT_HAS(*input, is_export) && log->first_ns >= trace->first_ns &&
            log->first_ns <= trace->last_ns)
            return trace->last_ns;
    }
    return INT64_MIN;
}

/* INT64_MIN if it is not known. */
static int64_t known_end_ns(const Input *input, const Clocks *clocks, const PipelinePlan *plan) {
    const Slice *slice = &plan->filter->slice;
    int64_t span_ns = plan->import->span_ns;
    const Capture *capture = &input->capture;
    if (input->is_refused)
        return INT64_MIN;
    if (input->known_end.kind == END_ON_LOG_CLOCK)
        return clocks_joined_ns(clocks, input->known_end.ns);
    if (input->known_end.kind == END_AS_STAMPED)
        return stamped_ns(capture, input->known_end.ns);
    if (input->known_end.kind == END_WITH_TRACE)
        return end_of_trace_ns(capture, &plan->evidence->inputs);
    if (slice->has_end && stamp_has_date(capture->last_stamp))
        return stamped_ns(capture, slice->end_ns);
    return span_ns ? (input->has_time ? input->first_ns : capture->first_ns) + span_ns : INT64_MIN;
}

static bool is_timed_log(const Input *input) {
    return input->capture.has_time && !FORMAT_HAS(input, is_export);
}

static int latest_end_first(const void *left, const void *right) {
    return COMPARE((*(Capture *const *)right)->last_ns, (*(Capture *const *)left)->last_ns);
}

/* A log goes on in any that overlaps its end or follows it. */
static void join_captures(const Inputs *inputs) {
    VEC(Capture *) captures = {0};
    VEC_EACH (Input *const, input, *inputs)
        if (is_timed_log(*input))
            VEC_PUSH(captures, &(*input)->capture);
    VEC_SORT(captures, latest_end_first);
    for (size_t i = 0; i < captures.n; i++) {
        Capture *capture = captures.at[i];
        for (size_t later = 0; later < i; later++) {
            if (captures.at[later]->first_ns > capture->last_ns + LARGEST_GAP_NS)
                continue;
            capture->last_ns = captures.at[later]->last_ns;
            capture->reach = captures.at[later]->reach;
            break;
        }
    }
    free(captures.at);
}

void ends_settle(const Intake *intake, const Clocks *clocks) {
    const Inputs *inputs = &intake->plan.evidence->inputs;
    VEC_EACH (Input *const, input, *inputs) {
        if (!is_timed_log(*input))
            continue;
        Capture *capture = &(*input)->capture;
        int64_t end_ns = known_end_ns(*input, clocks, &intake->plan);
        capture->reach = end_ns == INT64_MIN ? REACH_OUTERMOST_RECORD : REACH_EDGE;
        if (end_ns <= capture->last_ns)
            continue;
        if ((*input)->known_end.kind == END_ON_LOG_CLOCK)
            capture->watched_ns = MIN_OF(end_ns - capture->last_ns, intake->plan.reorder_ns);
        capture->last_ns = end_ns - capture->watched_ns;
    }
    join_captures(inputs);
}

int64_t ends_reach(const Evidence *evidence, Record *interval) {
    const Capture *capture = &evidence->inputs.at[interval->input]->capture;
    /* Another process can end an interval whose id is the whole system's. */
    int64_t death_ns =
        lives_end_ns(&evidence->lives, interval->scope == SCOPE_SYSTEM ? 0 : interval->life);
    bool has_died = death_ns != INT64_MAX && death_ns <= capture->last_ns;
    interval->reach = (uint8_t)(has_died ? REACH_PROCESS_END : capture->reach);
    return has_died ? death_ns : capture->last_ns;
}
