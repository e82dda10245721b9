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

/* For a span that is about to join the queue. */
static void link_by_start(Track *track, Span *span) {
    uint64_t number = track->forgotten_count + track->closed.n + 1;
    uint64_t before = number - 1;
    while (before > track->forgotten_count &&
           closed_span(track, before)->start_ns > span->start_ns) {
        closed_span(track, before)->next_earlier = number;
        before = closed_span(track, before)->previous_earlier;
    }
    span->previous_earlier = before;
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

    Queue *closed = &track->closed;
    span->end_ns = interval->time_ns;
    span->filed_ns = span->end_ns;
    if (closed->n)
        span->filed_ns = MAX_OF(span->end_ns, QUEUE_AT(Span *, closed, closed->n - 1)->filed_ns);
    link_by_start(track, span);
    QUEUE_PUSH(Span *, closed) = span;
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

static size_t first_filed_from(const Queue *closed, int64_t time_ns) {
    size_t low = 0, high = closed->n;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (QUEUE_AT(Span *, closed, middle)->filed_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool stops_at(const Probe *probe, Span *span) {
    return fits(probe, span) && (!probe->visit || probe->visit(probe->context, span));
}

static bool find_closed(const Track *track, const Probe *probe) {
    uint64_t last = track->forgotten_count + track->closed.n;
    uint64_t number = track->forgotten_count + first_filed_from(&track->closed, probe->from_ns) + 1;
    while (number && number <= last) {
        Span *span = closed_span(track, number);
        if (stops_at(probe, span))
            return true;
        number = span->start_ns > probe->to_ns ? span->next_earlier : number + 1;
    }
    return false;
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
    if (find_closed(track, &probe))
        return true;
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
