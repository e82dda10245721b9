/* A profile: how much each thread was seen in each stack, with no time order. */
#pragma once

#include "analyzer/model/stack.h"

typedef struct {
    Str name;           /* empty if it is not known */
    int32_t pid;        /* NO_PID if it is not known */
    bool is_subject;    /* its report says that it is about this one */
    bool has_full_pool; /* its report says that dispatch may start no more threads */
} Process;

typedef struct {
    const Process *process;
    Str title;   /* tagged */
    Str queue;   /* the label of its dispatch queue, tagged; empty if it is not known */
    uint64_t id; /* 0 if it is not known */
    bool is_main;
    uint64_t bytes_per_sample; /* written to disk, where its samples count that and not time */
} Thread;

/* Shares go by weight, since one sample may stand for more time than another. */
typedef struct {
    uint64_t samples;
    uint64_t weight; /* nanoseconds, or the cycles of a `cpu-profile` */
} Amount;

static inline uint64_t saturating_sum(uint64_t a, uint64_t b) {
    return MIN_OF(a + b, UINT64_C(1) << 58);
}
static inline void amount_add(Amount *sum, Amount more) {
    sum->samples = saturating_sum(sum->samples, more.samples);
    sum->weight = saturating_sum(sum->weight, more.weight);
}

/* What the kernel says that a thread waits for. */
typedef struct {
    Str words;          /* a spindump's own, tagged */
    Str process;        /* the owner's name; empty if they name none */
    int32_t pid;        /* NO_PID if they name none */
    uint64_t thread_id; /* 0 if they name none */
} Blocker;

typedef struct {
    const Thread *thread;
    const Stack *stack;
    bool is_blocked;        /* the input says so; a stack may show it too */
    const Blocker *blocker; /* NULL if there is none; equal ones are the same pointer */
    Amount amount;
} Sighting;

/* Zeroed is empty. */
typedef struct {
    VEC(Sighting) sightings; /* each distinct one, in the order first seen */
    Places places;
    Amount total;
} Profile;

void profile_add(Profile *profile, const Sighting *sighting);
void profile_add_all(Profile *profile, const Profile *other);

/* Moves the sightings that are in the function, or all if that is NULL, to a profile of their own.
 */
Profile profile_take_out(Profile *profile, const Function *function);

/* What its samples stand for in a report of disk writes; 0 in any other. */
uint64_t profile_written_bytes(const Profile *profile);

/* Leaves it empty. */
void profile_free(Profile *profile);

/* Both live in the store. */
Process *process_new(StackStore *store, Str name, int32_t pid);
Thread *thread_new(StackStore *store, const Process *process, Str title);

/* Whether one of `names` is its name or pid. */
bool process_is_among(const Process *process, const StrList *names);
