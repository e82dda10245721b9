#include "rules/engine/track.h"

uint64_t value_hash(Value value, uint64_t seed) {
    if (value.kind == VALUE_TEXT)
        return str_hash(value.text, seed);
    IdDigits digits;
    if (value.kind == VALUE_ID)
        return str_hash(value_spell_id(value, &digits).text, seed);
    if (!value_is_known(value))
        return hash_mix(seed, UINT64_MAX);
    Buf text = {0};
    value_write(&text, value);
    uint64_t hash = str_hash(buf_str(&text), seed);
    buf_free(&text);
    return hash;
}

bool derived_key(const Derived *derived, Env *env, uint64_t *key) {
    *key = derived->key.n ? 0 : (uint64_t)env->record->pid;
    VEC_EACH (const Named, part, derived->key) {
        Value value = expr_eval(part->expr, env);
        if (!value_is_known(value))
            return false;
        *key = value_hash(value, *key);
    }
    return true;
}

static bool is_keyed(const Track *track) {
    return track->derived && track->derived->key.n;
}

static bool key_in(const Track *track, Record *record, uint64_t *key) {
    return derived_key(track->derived,
                       &(Env){.inputs = track->inputs, .record = record, .previous = no_previous},
                       key);
}

Track track_new(Str name, const Derived *derived, const Inputs *inputs) {
    return (Track){.name = name,
                   .derived = derived,
                   .inputs = inputs,
                   .closed = QUEUE_OF(Span *),
                   .filed_ns = INT64_MIN,
                   .forgotten_ns = INT64_MIN};
}

static void span_free(Span *span) {
    record_unref(span->interval);
    free(span);
}

void track_free(Track *track) {
    VEC_EACH (Span *, span, track->open)
        span_free(*span);
    while (track->closed.n)
        track_forget_oldest(track);
    free(track->open.at);
    queue_free(&track->closed);
    table_free(&track->open_by_key);
    table_free(&track->open_by_interval);
}

/* Records lie at least 64 bytes apart, so no two have the same. */
static uint64_t hash_of(const Record *interval) {
    return (uintptr_t)interval / 64;
}

Span *track_open(Track *track, Record *interval) {
    track->occurred = true;
    if (track->open.n == MOST_OPEN_SPANS)
        return NULL;
    Span *span = NEW(Span);
    *span = (Span){.interval = record_ref(interval),
                   .start_ns = interval->start_ns,
                   .end_ns = STILL_OPEN,
                   .key = (uint64_t)interval->pid,
                   .index = track->open.n};
    if (is_keyed(track))
        key_in(track, interval->begin, &span->key);
    table_add(&track->open_by_interval, &span->interval_link, hash_of(interval));
    table_add(&track->open_by_key, &span->link, span->key);
    VEC_PUSH(track->open, span);
    return span;
}

static Span *closed_span(const Track *track, uint64_t number) {
    return QUEUE_AT(Span *, &track->closed, number - 1 - track->forgotten_count);
}

static uint64_t lowest_bit(uint64_t number) {
    return number & -number;
}

/* For a span that is about to join the queue. */
static void set_bounds(const Track *track, Span *span) {
    uint64_t number = track->forgotten_count + track->closed.n + 1;
    span->least_start_ns = span->start_ns;
    span->most_end_ns = span->end_ns;
    for (uint64_t step = 1; step < lowest_bit(number) && step <= track->closed.n; step *= 2) {
        const Span *below = closed_span(track, number - step);
        span->least_start_ns = MIN_OF(span->least_start_ns, below->least_start_ns);
        span->most_end_ns = MAX_OF(span->most_end_ns, below->most_end_ns);
    }
}

void track_close(Track *track, Record *interval) {
    char *link = table_first(&track->open_by_interval, hash_of(interval));
    if (!link)
        return;
    Span *span = (Span *)(void *)(link - offsetof(Span, interval_link));
    table_remove(&track->open_by_interval, &span->interval_link);
    table_remove(&track->open_by_key, &span->link);
    Span *moved = track->open.at[--track->open.n];
    track->open.at[span->index] = moved;
    moved->index = span->index;

    span->end_ns = interval->time_ns;
    span->filed_ns = track->closed.n ? MAX_OF(span->end_ns, track->filed_ns) : span->end_ns;
    track->filed_ns = span->filed_ns;
    set_bounds(track, span);
    QUEUE_PUSH(Span *, &track->closed) = span;
}

void track_forget_oldest(Track *track) {
    Span *span = QUEUE_POP(Span *, &track->closed);
    track->forgotten_count++;
    track->forgotten_ns = MAX_OF(track->forgotten_ns, span->end_ns);
    span_free(span);
}

typedef struct {
    int64_t from_ns, to_ns;
    bool has_key;
    uint64_t key;
    int32_t pid;
    SpanVisit *visit;
    void *context;
} Probe;

static bool fits(const Probe *probe, const Span *span) {
    if (span->start_ns > probe->to_ns || span->end_ns < probe->from_ns)
        return false;
    if (probe->has_key)
        return span->key == probe->key;
    return probe->pid == NO_PID || span->interval->pid == NO_PID ||
           probe->pid == span->interval->pid;
}

static bool stops_at(const Probe *probe, Span *span) {
    return fits(probe, span) && (!probe->visit || probe->visit(probe->context, span));
}

/* Whether neither that span nor any before it is kept and ends late enough. */
static bool all_end_before(const Track *track, uint64_t number, const Probe *probe) {
    return number <= track->forgotten_count ||
           closed_span(track, number)->filed_ns < probe->from_ns;
}

/* Among a span and those whose bounds it knows, in the order that they closed. */
static bool find_under(const Track *track, uint64_t number, const Probe *probe) {
    if (all_end_before(track, number, probe))
        return false;
    Span *span = closed_span(track, number);
    if (span->least_start_ns > probe->to_ns || span->most_end_ns < probe->from_ns)
        return false;
    for (uint64_t step = lowest_bit(number) / 2; step; step /= 2)
        if (find_under(track, number - step, probe))
            return true;
    return stops_at(probe, span);
}

/* Among those up to that number. */
static bool find_closed(const Track *track, uint64_t number, const Probe *probe) {
    return !all_end_before(track, number, probe) &&
           (find_closed(track, number - lowest_bit(number), probe) ||
            find_under(track, number, probe));
}

static bool find_open(const Track *track, const Probe *probe, uint64_t key) {
    for (Span *span = table_first(&track->open_by_key, key); span; span = table_next(&span->link))
        if (stops_at(probe, span))
            return true;
    return false;
}

bool track_find(Track *track, Record *record, int64_t from_ns, int64_t to_ns, SpanVisit *visit,
                void *context) {
    Probe probe = {.from_ns = from_ns,
                   .to_ns = to_ns,
                   .has_key = record && is_keyed(track),
                   .pid = record ? record->pid : NO_PID,
                   .visit = visit,
                   .context = context};
    if (probe.has_key && !key_in(track, record, &probe.key))
        return false;
    if (track->filed_ns >= from_ns &&
        find_closed(track, track->forgotten_count + track->closed.n, &probe))
        return true;
    if (track->open.n <= 1)
        return track->open.n && stops_at(&probe, track->open.at[0]);
    if (probe.has_key)
        return find_open(track, &probe, probe.key);
    if (probe.pid != NO_PID)
        return find_open(track, &probe, (uint64_t)probe.pid) ||
               find_open(track, &probe, (uint64_t)NO_PID);
    VEC_EACH (Span *, span, track->open)
        if (stops_at(&probe, *span))
            return true;
    return false;
}
