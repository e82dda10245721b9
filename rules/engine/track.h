/* The open and recent intervals of one name, for a rule's `per`, `during` or `outside`. */
#pragma once

#include "analyzer/base/queue.h"
#include "rules/engine/ruleset.h"

enum { MOST_OPEN_SPANS = 10000, MOST_CLOSED_SPANS = 200000 };
#define STILL_OPEN INT64_MAX

typedef struct {
    Link link; /* by its key, or by its pid where there are no keys */
    Link interval_link;
    Record *interval;
    int64_t start_ns, end_ns;
    int64_t filed_ns; /* its end, or more where it came late: these only rise along the queue */
    uint64_t key;
    size_t index; /* among the open ones */
    /* Closed spans are numbered from 1, and form a Fenwick tree: each knows the bounds of itself
     * and of those just before it, as many in all as its number's lowest bit says. */
    int64_t least_start_ns, most_end_ns;
    struct Period *period; /* its rows, under `per` */
} Span;

typedef struct {
    Str name;
    const Derived *derived; /* NULL unless a rule file defines it */
    const Inputs *inputs;
    bool occurred;

    Table open_by_key, open_by_interval;
    VEC(Span *) open;
    Queue closed;
    int64_t filed_ns; /* that of the last closed span */
    uint64_t forgotten_count;
    int64_t forgotten_ns; /* the latest end that it no longer has */
} Track;

Track track_new(Str name, const Derived *derived, const Inputs *inputs);
void track_free(Track *track);

/* NULL if too many are open. */
Span *track_open(Track *track, Record *interval);
void track_close(Track *track, Record *interval);

/* The closed span that ended first, or NULL; and forgetting it. */
static inline Span *track_oldest(const Track *track) {
    return track->closed.n ? QUEUE_AT(Span *, &track->closed, 0) : NULL;
}
void track_forget_oldest(Track *track);
static inline size_t track_size(const Track *track) {
    return track->open.n + track->closed.n;
}

/* False if no span reaches that far. */
static inline bool track_may_meet(const Track *track, int64_t from_ns) {
    return track->open.n || track->filed_ns >= from_ns;
}

/* Visits the spans that meet the stretch, ends included, and that belong with `record`: by the
 * interval's key, else by pid. NULL belongs with all. Stops, with true, when `visit` returns true,
 * or at the first span if `visit` is NULL. */
typedef bool SpanVisit(void *context, Span *span);
bool track_find(Track *track, Record *record, int64_t from_ns, int64_t to_ns, SpanVisit *visit,
                void *context);

/* The hash of a derived interval's key in env->record; false if a part of it is unknown. */
bool derived_key(const Derived *derived, Env *env, uint64_t *key);
/* Mixes in a value's text. */
uint64_t value_hash(Value value, uint64_t seed);
