/* What a plan worked out for one record. Rules that hold the record keep these with it. */
#pragma once

#include "analyzer/base/mem.h"

typedef struct Answers {
    struct AnswerStore *store;
    struct Answers *next_spare;
    unsigned refs;
    double at[]; /* by register */
} Answers;

/* Those of one plan, which are all of one size and keep their constants. Zeroed is empty. */
typedef struct AnswerStore {
    Answers *spare;
    size_t bytes; /* of all that it has made */
} AnswerStore;

enum { MOST_ANSWER_BYTES = 4 << 20 };

/* NULL while too many are held. */
static inline Answers *answers_new(AnswerStore *store, const double *constants, size_t count) {
    Answers *answers = store->spare;
    if (answers) {
        store->spare = answers->next_spare;
    } else if (store->bytes >= MOST_ANSWER_BYTES) {
        return NULL;
    } else {
        size_t size = sizeof *answers + count * sizeof *constants;
        store->bytes += size;
        answers = mem_alloc(size);
        answers->store = store;
        for (size_t i = 0; i < count; i++)
            answers->at[i] = constants[i];
    }
    answers->refs = 1;
    return answers;
}

static inline void answers_release(Answers *answers) {
    if (--answers->refs)
        return;
    answers->next_spare = answers->store->spare;
    answers->store->spare = answers;
}

/* All must have been released. */
static inline void answer_store_free(AnswerStore *store) {
    while (store->spare) {
        Answers *answers = store->spare;
        store->spare = answers->next_spare;
        free(answers);
    }
}
