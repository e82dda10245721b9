#include "analyzer/import/finishers.h"

static OUT_OF_LINE void *start(Finishers *finishers, const Finisher *finisher) {
    void *state = finisher->create(finishers->plan);
    VEC_PUSH(finishers->started, (struct StartedFinisher){finisher, state});
    return state;
}

static void *state_of(Finishers *finishers, const Finisher *finisher) {
    VEC_EACH (struct StartedFinisher, each, finishers->started)
        if (each->finisher == finisher)
            return each->state;
    return start(finishers, finisher);
}

void finishers_take(void *context, Draft *draft) {
    Finishers *finishers = context;
    draft->record.input = finishers->plan.input->index;
    if (FORMAT_HAS(&draft->record, finisher)) {
        const Finisher *finisher = draft->record.format->finisher;
        finisher->take(state_of(finishers, finisher), draft);
        return;
    }
    VEC_EACH (struct StartedFinisher, each, finishers->started)
        if (each->finisher->keeps_order && draft->delivery != DELIVERY_PREVIEW)
            each->finisher->flush(each->state);
    finishers->plan.sink.take(finishers->plan.sink.context, draft);
}

void finishers_preview(Finishers *finishers) {
    VEC_EACH (struct StartedFinisher, each, finishers->started)
        each->finisher->preview(each->state);
}

void finishers_flush(Finishers *finishers) {
    VEC_EACH (struct StartedFinisher, each, finishers->started)
        each->finisher->flush(each->state);
}

void finishers_free(Finishers *finishers) {
    VEC_EACH (struct StartedFinisher, each, finishers->started)
        each->finisher->destroy(each->state);
    free(finishers->started.at);
}
