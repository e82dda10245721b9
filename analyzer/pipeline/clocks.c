#include "analyzer/pipeline/clocks.h"

#include "analyzer/model/draft_queues.h"
#include "analyzer/pipeline/repeated_hour.h"

typedef struct {
    Mapper mapper;
    Mapper scout; /* reads ahead of it while drafts wait, only to find the join */
    RepeatedHour hour;
} InputClock;

struct Clocks {
    const Mappings *mappings;
    const Inputs *inputs;
    ClockOffset offset;
    Recent sent;
    VEC(InputClock) by_input;
    Input scouted; /* takes what the scouts would say of an input */
    bool may_wait, has_two_clocks, is_waiting;
    DraftQueues queues;
};

/* Each input has a queue for each thing that its drafts may wait for. */
typedef enum { FOR_JOIN, FOR_HOUR, WAIT_COUNT } Wait;

static size_t queue_of(size_t input, Wait wait) {
    return input * WAIT_COUNT + wait;
}

Clocks *clocks_new(const Mappings *mappings, const Inputs *inputs, bool may_wait) {
    Clocks *clocks = NEW(Clocks);
    clocks->mappings = mappings;
    clocks->inputs = inputs;
    clocks->may_wait = may_wait;
    clocks->has_two_clocks = may_wait && mappings_have_two_clocks(mappings);
    clocks->is_waiting = clocks->has_two_clocks;
    return clocks;
}

void clocks_free(Clocks *clocks) {
    VEC_EACH (InputClock, clock, clocks->by_input) {
        mapper_free(&clock->mapper);
        mapper_free(&clock->scout);
    }
    draft_queues_free(&clocks->queues);
    recent_free(&clocks->sent);
    free(clocks->by_input.at);
    free(clocks);
}

static OUT_OF_LINE void start_clock(Clocks *clocks, InputClock *clock, size_t index) {
    Input *input = clocks->inputs->at[index];
    clock->scout = (Mapper){.mappings = clocks->mappings,
                            .offset = &clocks->offset,
                            .input = &clocks->scouted,
                            .stamps.zone = input->zone};
    clock->mapper = clock->scout;
    clock->mapper.input = input;
    clock->mapper.sent = &clocks->sent;
}

static inline InputClock *clock_of(Clocks *clocks, size_t index) {
    InputClock *clock = VEC_SLOT(clocks->by_input, index);
    if (!clock->mapper.input)
        start_clock(clocks, clock, index);
    return clock;
}

static inline bool has_queued(const Clocks *clocks, size_t input, Wait wait) {
    return !draft_queues_is_empty(&clocks->queues, queue_of(input, wait));
}

static void place(Clocks *clocks, Draft *draft, DraftSink sink) {
    size_t input = draft->record.input;
    InputClock *clock = clock_of(clocks, input);
    if (!mapper_apply(&clock->mapper, draft)) {
        clock->mapper.input->records++;
        return;
    }
    if (clocks->may_wait && (!clock->hour.has_begun || clock->hour.is_unsure))
        repeated_hour_observe(&clock->hour, clock->mapper.input->zone, draft);
    if (clock->hour.is_unsure || has_queued(clocks, input, FOR_HOUR))
        draft_queues_push(&clocks->queues, queue_of(input, FOR_HOUR), draft);
    else
        sink.take(sink.context, draft);
}

void clocks_take_exported(Clocks *clocks, Draft *draft, DraftSink sink) {
    if (draft->scoped && clocks->mappings->n)
        place(clocks, draft, sink);
    else
        sink.take(sink.context, draft);
}

void clocks_take(Clocks *clocks, Draft *draft, DraftSink sink) {
    size_t input = draft->record.input;
    if (!clocks->is_waiting && !has_queued(clocks, input, FOR_JOIN)) {
        place(clocks, draft, sink);
        return;
    }
    draft_queues_push(&clocks->queues, queue_of(input, FOR_JOIN), draft);
    if (!clocks->is_waiting)
        return;
    mapper_apply(&clock_of(clocks, input)->scout, draft);
    clocks->is_waiting = !clocks->offset.known;
}

bool clocks_are_waiting(const Clocks *clocks) {
    return clocks->is_waiting;
}

void clocks_stop_waiting(Clocks *clocks) {
    clocks->is_waiting = false;
}

static bool pop(Clocks *clocks, size_t input, Wait wait, Draft *draft) {
    if (!has_queued(clocks, input, wait))
        return false;
    if (draft_queues_pop(&clocks->queues, queue_of(input, wait), draft))
        return true;
    input_refuse(clocks->inputs->at[input], 0, "%s", spill_error(clocks->queues.spill));
    return false;
}

bool clocks_release(Clocks *clocks, size_t input, bool has_ended, DraftSink sink) {
    if (!clocks->queues.count)
        return false;
    Draft draft;
    RepeatedHour *hour = &clock_of(clocks, input)->hour;
    if (has_ended && !has_queued(clocks, input, FOR_JOIN))
        hour->is_unsure = false;
    if (!hour->is_unsure && pop(clocks, input, FOR_HOUR, &draft)) {
        repeated_hour_correct(hour, &draft);
        sink.take(sink.context, &draft);
        return true;
    }
    if (clocks->is_waiting || !pop(clocks, input, FOR_JOIN, &draft))
        return false;
    place(clocks, &draft, sink);
    return true;
}

int64_t clocks_joined_ns(const Clocks *clocks, int64_t time_ns) {
    bool is_uptime = ns_to_ms(time_ns) <= EARLIEST_EPOCH_MS;
    return clocks->has_two_clocks && clocks->offset.known && is_uptime ? time_ns + clocks->offset.ns
                                                                       : time_ns;
}
