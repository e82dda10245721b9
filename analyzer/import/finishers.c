#include "analyzer/import/finishers.h"

static OUT_OF_LINE void switch_to(Finishing *finishing, const Finisher *finisher) {
    finishers_flush(finishing);
    finishing->finisher = finisher;
    arena_clear(&finishing->arena);
    finishing->state = arena_alloc(&finishing->arena, finisher->state_size);
}

void finishers_take(void *context, Draft *draft) {
    Finishing *finishing = context;
    draft->record.input = finishing->input->index;
    if (FORMAT_HAS(&draft->record, finisher)) {
        if (draft->record.format->finisher != finishing->finisher)
            switch_to(finishing, draft->record.format->finisher);
        finishing->finisher->take(finishing, draft);
        return;
    }
    if (finishing->held.drafts.n && finishing->finisher->keeps_order &&
        draft->delivery != DELIVERY_PREVIEW)
        finishers_flush(finishing);
    finishing->sink.take(finishing->sink.context, draft);
}

void finishers_flush(Finishing *finishing) {
    if (finishing->held.drafts.n)
        finishing->finisher->flush(finishing);
}
