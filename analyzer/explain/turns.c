#include "analyzer/explain/turns.h"

#include "analyzer/explain/doing.h"

#define SHORTEST_HANG_NS (250 * NS_PER_MS)
enum { PERIODS_IN_A_GAP = 5, MOST_STEPS = 16 };

/* Where a stack is in its outermost loop. */
typedef struct {
    bool is_known;
    bool is_at_rest; /* it waits for an event */
    bool is_in_loop; /* a stack that was cut short may be neither in it nor outside it */
    bool is_outside_loop;
    bool is_turning;      /* the loop has been set up, and runs */
    const Function *step; /* what the loop called; may be NULL */
} LoopPlace;

typedef struct {
    Classifier *classifier;
    const SampledThread *main;
    VEC(LoopPlace) by_stack;
    Turns turns;

    bool has_turned, is_in_turn;
    int64_t start_ns, end_ns;
    const Function *steps[MOST_STEPS], *latest_step; /* of this turn */
    size_t step_count;
} TurnFinder;

/* NULL if that is the leaf, since a sample can lack its leaf's caller. */
static const Function *step_of(Classifier *classifier, const Stack *stack) {
    size_t step = stack->depth;
    for (size_t depth = 0; depth < stack->depth; depth++) {
        FrameFacts frame = classifier_frame(classifier, stack, depth);
        if (frame_has_role(frame, ROLE_CALLOUT))
            break;
        if (frame_has_role(frame, ROLE_LOOP))
            step = depth + 1;
        if (frame_has_role(frame, ROLE_LOOP_TURN))
            break;
    }
    return step + 1 < stack->depth ? stack_function(stack, step) : NULL;
}

static bool has_turning_loop(Classifier *classifier, const Stack *stack) {
    for (size_t depth = 0; depth < stack->depth; depth++)
        if (frame_has_role(classifier_frame(classifier, stack, depth), ROLE_LOOP_TURN))
            return true;
    return false;
}

/* An open alert or menu waits in a nested loop, and answers the user all the while. */
static bool waits_for_user(Classifier *classifier, const Sighting *sighting) {
    size_t depth;
    const Known *activity = classifier_activity(classifier, sighting, NULL, &depth);
    return activity && activity->words.n;
}

static LoopPlace place_of(TurnFinder *finder, const Sighting *sighting) {
    const Stack *stack = sighting->stack;
    LoopPlace *place = VEC_SLOT(finder->by_stack, stack->index);
    if (place->is_known)
        return *place;
    StackFacts facts = *classifier_stack(finder->classifier, stack);
    *place =
        (LoopPlace){.is_known = true,
                    .is_at_rest = facts.is_idle || (facts.is_loop_wait &&
                                                    waits_for_user(finder->classifier, sighting)),
                    .is_in_loop = facts.is_in_loop,
                    .is_outside_loop = !facts.is_in_loop && stack_is_rooted_at_start(stack),
                    .is_turning = facts.is_in_loop && has_turning_loop(finder->classifier, stack),
                    .step = facts.is_in_loop ? step_of(finder->classifier, stack) : NULL};
    return *place;
}

static void end_turn(TurnFinder *finder) {
    Turns *turns = &finder->turns;
    if (finder->is_in_turn && finder->end_ns - finder->start_ns >= SHORTEST_HANG_NS)
        VEC_PUSH(turns->hangs, (ProfileHang){.thread = finder->main->thread,
                                             .start_ns = finder->start_ns,
                                             .end_ns = finder->end_ns});
    if (finder->has_turned && turns->first_end_ns == INT64_MIN)
        turns->first_end_ns = finder->end_ns;
    finder->is_in_turn = false;
    finder->step_count = 0;
    finder->latest_step = NULL;
}

static bool has_taken_step(const TurnFinder *finder, const Function *step) {
    for (size_t i = 0; i < finder->step_count; i++)
        if (finder->steps[i] == step)
            return true;
    return false;
}

/* A loop that comes back to a step that it had left has gone round. */
static void take_step(TurnFinder *finder, const Function *step) {
    if (!step || step == finder->latest_step)
        return;
    if (has_taken_step(finder, step) &&
        !knowledge_says(classifier_knowledge(finder->classifier), ROLE_LOOP_CHORE, step))
        end_turn(finder);
    if (finder->step_count < MOST_STEPS && !has_taken_step(finder, step))
        finder->steps[finder->step_count++] = step;
    finder->latest_step = step;
}

static void take_sample(TurnFinder *finder, const SampleWalk *sample) {
    LoopPlace place = place_of(finder, &sample->sighting);
    int64_t period_ns = finder->main->period_ns;
    if (sample->time_ns - finder->end_ns + period_ns / 2 > PERIODS_IN_A_GAP * period_ns)
        end_turn(finder);
    finder->turns.reaches_loop |= place.is_in_loop;
    finder->has_turned |= place.is_turning;
    if (place.is_at_rest || (place.is_outside_loop && finder->turns.reaches_loop)) {
        end_turn(finder);
        return;
    }
    take_step(finder, place.step);
    if (!finder->is_in_turn)
        finder->start_ns = sample->time_ns;
    finder->is_in_turn = true;
    finder->end_ns = sample->time_ns + sample->length_ns;
}

Turns turns_of(Classifier *classifier, const SampledThread *main) {
    TurnFinder finder = {.classifier = classifier,
                         .main = main,
                         .turns.first_end_ns = INT64_MIN,
                         .end_ns = main->first_ns};
    for (SampleWalk walk = sample_walk(main, main->first_ns, INT64_MAX); sample_walk_next(&walk);)
        if (walk.sighting.stack->depth > 1) /* less does not tell a wait from a rest */
            take_sample(&finder, &walk);
    finder.has_turned = true;
    end_turn(&finder);
    free(finder.by_stack.at);
    return finder.turns;
}
