#include "analyzer/import/finishers.h"

static OUT_OF_LINE Finishing *start(Finishers *finishers, const Finisher *finisher) {
    VEC_PUSH(finishers->started, finishers->plan);
    Finishing *finishing = &finishers->started.at[finishers->started.n - 1];
    finishing->finisher = finisher;
    finishing->state = arena_alloc(&finishing->arena, finisher->state_size);
    return finishing;
}

static Finishing *finishing_of(Finishers *finishers, const Finisher *finisher) {
    VEC_EACH (Finishing, each, finishers->started)
        if (each->finisher == finisher)
            return each;
    return start(finishers, finisher);
}

void finishers_take(void *context, Draft *draft) {
    Finishers *finishers = context;
    draft->record.input = finishers->plan.input->index;
    if (FORMAT_HAS(&draft->record, finisher)) {
        const Finisher *finisher = draft->record.format->finisher;
        finisher->take(finishing_of(finishers, finisher), draft);
        return;
    }
    VEC_EACH (Finishing, each, finishers->started)
        if (each->finisher->keeps_order && draft->delivery != DELIVERY_PREVIEW)
            each->finisher->flush(each);
    finishers->plan.sink.take(finishers->plan.sink.context, draft);
}

void finishers_preview(Finishers *finishers) {
    VEC_EACH (Finishing, each, finishers->started)
        each->finisher->preview(each);
}

void finishers_flush(Finishers *finishers) {
    VEC_EACH (Finishing, each, finishers->started)
        each->finisher->flush(each);
}

void finishers_free(Finishers *finishers) {
    VEC_EACH (Finishing, each, finishers->started) {
        held_free(&each->held);
        arena_free(&each->arena);
    }
    free(finishers->started.at);
}
