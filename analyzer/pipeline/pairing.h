/* Pairs begins with ends. Every interval is announced when it opens (an orphan never does) and
 * once more when it closes, in whichever state. The callbacks may open and close others. */
#pragma once

#include "analyzer/model/evidence.h"

enum { MOST_OPEN = 200000, MOST_OPEN_BYTES = 128 << 20 };

typedef struct {
    void (*opened)(void *context, Record *interval);
    void (*closed)(void *context, Record *interval);
    void *context;
} PairingSink;

typedef struct Pairing Pairing;

/* With `unsorted`, a begin may come after its own end; the interval is then announced twice,
 * as an orphan and as paired. */
Pairing *pairing_new(Evidence *evidence, bool unsorted, PairingSink sink);
void pairing_free(Pairing *pairing);

/* A signpost's begin or end. */
void pairing_edge(Pairing *pairing, Record *signpost);
/* For intervals that rules define. An end with nothing open is ignored. */
void pairing_begin(Pairing *pairing, const Topic *topic, uint64_t key, Record *begin,
                   bool is_chain_link);
void pairing_end(Pairing *pairing, const Topic *topic, uint64_t key, Record *end);
/* Opens an interval whose end is known already; it closes when the clock gets there. */
void pairing_schedule(Pairing *pairing, Record *interval);
void pairing_note_loss(Pairing *pairing);

/* When the next scheduled interval ends, or INT64_MAX. */
int64_t pairing_next_ns(const Pairing *pairing);
/* Closes the scheduled intervals that end at or before `now_ns`. */
void pairing_advance(Pairing *pairing, int64_t now_ns);
/* Closes everything. What has no end stays `open`, and reaches as far as ends.h says; with
 * `unsorted` it reaches nowhere, since its end may be on its way. */
void pairing_close_all(Pairing *pairing);
/* `visit` must not open or close any. */
void pairing_visit_open(Pairing *pairing, void (*visit)(void *, Record *), void *context);

/* The earliest start, at or after `from_ns`, of an open interval of that topic; or INT64_MAX. */
int64_t pairing_earliest_open(Pairing *pairing, const Topic *topic, int64_t from_ns);
