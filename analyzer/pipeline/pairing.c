#include "analyzer/pipeline/pairing.h"

#include "analyzer/base/queue.h"
#include "analyzer/base/table.h"
#include "analyzer/model/hang.h"
#include "analyzer/pipeline/ends.h"

enum { RECENT_ORPHANS = 64, NEAR_IDS = 256 };

typedef struct {
    const Topic *topic;
    uint64_t id, thread, life;
    int32_t pid;
    uint32_t boot;
} Key;

/* Each open interval is on its topic's list and, unless its end is known, on the list of all. */
enum { BY_TOPIC, BY_AGE, LIST_COUNT };

typedef struct Open {
    Link link;
    Key key; /* no topic if it is not in the table */
    Record *interval;
    uint64_t losses;
    size_t bytes;
    struct Open *older[LIST_COUNT], *newer[LIST_COUNT];
} Open;

typedef struct {
    Open *oldest, *newest;
    Open *bookmark; /* where the last search ended, since the next is for a start near it */
    bool has_opened;
} List;

typedef struct {
    int64_t end_ns;
    uint64_t serial;
    Open *open;
} Due;

struct Pairing {
    Evidence *evidence;
    PairingSink sink;
    Table table;
    List by_age;
    VEC(List) by_topic;
    Heap scheduled;
    Open *spare;
    size_t count, bytes;
    uint64_t losses, serial;
    bool unsorted;
    Record *orphans[RECENT_ORPHANS];
    size_t orphan_count;
    uint64_t orphan_line; /* of the latest */
};

static bool due_before(const void *left, const void *right) {
    const Due *a = left, *b = right;
    return a->end_ns != b->end_ns ? a->end_ns < b->end_ns : a->serial < b->serial;
}

Pairing *pairing_new(Evidence *evidence, bool unsorted, PairingSink sink) {
    Pairing *pairing = NEW(Pairing);
    *pairing = (Pairing){.evidence = evidence,
                         .sink = sink,
                         .unsorted = unsorted,
                         .scheduled = {.size = sizeof(Due), .before = due_before}};
    return pairing;
}

static void free_chain(Open *open) {
    for (Open *next; open; open = next) {
        next = open->newer[BY_TOPIC];
        record_unref(open->interval);
        free(open);
    }
}

void pairing_free(Pairing *pairing) {
    VEC_EACH (List, list, pairing->by_topic)
        free_chain(list->oldest);
    free_chain(pairing->spare);
    for (size_t i = 0; i < RECENT_ORPHANS; i++)
        record_unref(pairing->orphans[i]);
    table_free(&pairing->table);
    heap_free(&pairing->scheduled);
    free(pairing->by_topic.at);
    free(pairing);
}

static void list_add(List *list, Open *open, int which) {
    open->older[which] = list->newest;
    open->newer[which] = NULL;
    if (list->newest)
        list->newest->newer[which] = open;
    else
        list->oldest = open;
    list->newest = open;
    list->has_opened = true;
}

static void list_remove(List *list, Open *open, int which) {
    Open *older = open->older[which];
    Open *newer = open->newer[which];
    if (list->bookmark == open)
        list->bookmark = older;
    if (older)
        older->newer[which] = newer;
    else
        list->oldest = newer;
    if (newer)
        newer->older[which] = older;
    else
        list->newest = older;
}

/* Most ids come from a counter, so near ones get near buckets, which the cache already holds. */
static uint64_t hash_of(const Key *key) {
    uint64_t place = key->thread + ((uint64_t)key->pid << 32) + key->boot;
    return hash_mix(key->id / NEAR_IDS, place) + key->id % NEAR_IDS + key->topic->index;
}

static Open *find(const Pairing *pairing, const Key *key) {
    Open *open = table_first(&pairing->table, hash_of(key));
    while (open && memcmp(&open->key, key, sizeof *key) != 0)
        open = table_next(&open->link);
    return open;
}

/* Takes over the reference. */
static Open *track(Pairing *pairing, Record *interval, const Key *key) {
    Open *open = pairing->spare ? pairing->spare : NEW(Open);
    pairing->spare = open->newer[BY_TOPIC];
    open->key = key ? *key : (Key){0};
    open->interval = interval;
    open->losses = pairing->losses;
    open->bytes = record_bytes(interval) + (interval->begin ? record_bytes(interval->begin) : 0) +
                  sizeof *open;
    if (key)
        table_add(&pairing->table, &open->link, hash_of(key));
    list_add(VEC_SLOT(pairing->by_topic, interval->topic->index), open, BY_TOPIC);
    if (interval->pairing == PAIRING_OPEN)
        list_add(&pairing->by_age, open, BY_AGE);
    pairing->count++;
    pairing->bytes += open->bytes;
    return open;
}

static void finish(Pairing *pairing, Open *open, PairingState state, Record *end, int64_t time_ns) {
    Record *interval = open->interval;
    if (open->key.topic)
        table_remove(&pairing->table, &open->link);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a finished one has left every list */
    list_remove(&pairing->by_topic.at[interval->topic->index], open, BY_TOPIC);
    if (interval->pairing == PAIRING_OPEN)
        list_remove(&pairing->by_age, open, BY_AGE);
    pairing->count--;
    pairing->bytes -= open->bytes;
    if (state == PAIRING_EVICTED)
        evidence_note(pairing->evidence, PROBLEM_EVICTED);
    interval->spans_loss = open->losses != pairing->losses;
    open->interval = NULL;
    open->newer[BY_TOPIC] = pairing->spare;
    pairing->spare = open;

    interval_close(interval, state, end, time_ns);
    if (interval->is_hang)
        hang_update_tier(interval);
    pairing->sink.closed(pairing->sink.context, interval);
    record_unref(interval);
}

static bool is_full(const Pairing *pairing) {
    return pairing->count >= MOST_OPEN || pairing->bytes > MOST_OPEN_BYTES;
}

static void make_room(Pairing *pairing, int64_t now_ns) {
    while (is_full(pairing) && pairing->by_age.oldest)
        finish(pairing, pairing->by_age.oldest, PAIRING_EVICTED, NULL, now_ns);
}

static void begin_keyed(Pairing *pairing, const Key *key, Record *begin, bool is_chain_link) {
    Open *earlier = find(pairing, key);
    if (earlier)
        finish(pairing, earlier, PAIRING_RESTARTED, NULL, begin->time_ns);
    make_room(pairing, begin->time_ns);
    Record *interval = interval_new(key->topic, begin, NULL);
    interval->is_chain_link = is_chain_link;
    track(pairing, interval, key);
    pairing->sink.opened(pairing->sink.context, interval);
}

/* An end from before the begin is not its end, unless the clock has stepped. */
static bool end_keyed(Pairing *pairing, const Key *key, Record *end) {
    Open *open = find(pairing, key);
    if (!open || end->time_ns < open->interval->start_ns)
        return false;
    finish(pairing, open, PAIRING_PAIRED, end, end->time_ns);
    return true;
}

static Key key_of(const Record *signpost) {
    return (Key){.topic = signpost->topic,
                 .id = signpost->id,
                 .thread = signpost->scope == SCOPE_THREAD ? signpost->thread : 0,
                 .pid = signpost->scope == SCOPE_SYSTEM ? NO_PID : signpost->pid,
                 .life = signpost->scope == SCOPE_SYSTEM ? 0 : signpost->life,
                 .boot = signpost->boot};
}

/* For an end that is stamped before the open interval's begin, and was written after it. */
static void close_if_stepped(Pairing *pairing, Open *open, const Record *end) {
    const Record *interval = open->interval;
    if (pairing->unsorted || FORMAT_HAS(end, is_export) || end->input != interval->input ||
        end->line <= interval->line)
        return;
    input_note(pairing->evidence->inputs.at[end->input], PROBLEM_CLOCK_STEPPED, end->line, NULL);
    finish(pairing, open, PAIRING_OPEN, NULL, interval->start_ns);
}

static void claim_early_end(Pairing *pairing, const Key *key) {
    for (size_t i = 0; i < MIN_OF(pairing->orphan_count, (size_t)RECENT_ORPHANS); i++) {
        Record *end = pairing->orphans[i];
        Key other = end ? key_of(end) : (Key){0};
        Open *open = memcmp(&other, key, sizeof other) ? NULL : find(pairing, key);
        if (!open || !end)
            continue;
        if (end->time_ns <= open->interval->start_ns) {
            close_if_stepped(pairing, open, end);
        } else if (pairing->unsorted) {
            pairing->orphans[i] = NULL;
            end_keyed(pairing, key, end);
            record_unref(end);
        }
    }
}

static void take_orphan(Pairing *pairing, const Key *key, Record *end) {
    Open *open = find(pairing, key);
    if (open)
        close_if_stepped(pairing, open, end);
    Record *orphan = interval_new(end->topic, NULL, end);

    bool is_first = !VEC_SLOT(pairing->by_topic, end->topic->index)->has_opened;
    orphan->reach = is_first ? REACH_EDGE : REACH_NOTHING;
    pairing->sink.closed(pairing->sink.context, orphan);
    record_unref(orphan);
    Record **slot = &pairing->orphans[pairing->orphan_count++ % RECENT_ORPHANS];
    record_unref(*slot);
    *slot = record_ref(end);
    pairing->orphan_line = end->line;
}

void pairing_edge(Pairing *pairing, Record *signpost) {
    Key key = key_of(signpost);
    if (signpost->edge == EDGE_BEGIN) {
        begin_keyed(pairing, &key, signpost, false);
        if (pairing->unsorted || signpost->line < pairing->orphan_line)
            claim_early_end(pairing, &key);
    } else if (!end_keyed(pairing, &key, signpost)) {
        take_orphan(pairing, &key, signpost);
    }
}

void pairing_begin(Pairing *pairing, const Topic *topic, uint64_t key, Record *begin,
                   bool is_chain_link) {
    begin_keyed(pairing, &(Key){.topic = topic, .id = key}, begin, is_chain_link);
}

void pairing_end(Pairing *pairing, const Topic *topic, uint64_t key, Record *end) {
    end_keyed(pairing, &(Key){.topic = topic, .id = key}, end);
}

void pairing_schedule(Pairing *pairing, Record *interval) {
    make_room(pairing, interval->start_ns);
    bool fits = !is_full(pairing);
    Open *open = track(pairing, record_ref(interval), NULL);
    if (fits && interval->pairing == PAIRING_PAIRED)
        heap_push(&pairing->scheduled,
                  &(Due){.end_ns = interval->time_ns, .serial = pairing->serial++, .open = open});
    pairing->sink.opened(pairing->sink.context, interval);
    if (!fits && interval->pairing == PAIRING_PAIRED)
        finish(pairing, open, PAIRING_EVICTED, NULL, interval->start_ns);
}

void pairing_note_loss(Pairing *pairing) {
    pairing->losses++;
}

int64_t pairing_next_ns(const Pairing *pairing) {
    return pairing->scheduled.n ? HEAP_AT(Due, &pairing->scheduled, 0).end_ns : INT64_MAX;
}

void pairing_advance(Pairing *pairing, int64_t now_ns) {
    while (pairing->scheduled.n && pairing_next_ns(pairing) <= now_ns) {
        Due due = HEAP_AT(Due, &pairing->scheduled, 0);
        heap_pop(&pairing->scheduled);
        finish(pairing, due.open, PAIRING_PAIRED, NULL, due.end_ns);
    }
}

void pairing_close_all(Pairing *pairing) {
    while (pairing->count) {
        Open *open = pairing->by_age.oldest;
        if (!open) {
            pairing_advance(pairing, INT64_MAX);
            continue;
        }
        int64_t end_ns = ends_reach(pairing->evidence, open->interval);
        if (pairing_next_ns(pairing) <= end_ns) {
            pairing_advance(pairing, end_ns);
            continue;
        }
        if (pairing->unsorted)
            open->interval->reach = REACH_NOTHING;
        finish(pairing, open, PAIRING_OPEN, NULL, end_ns);
    }
}

void pairing_visit_open(Pairing *pairing, void (*visit)(void *, Record *), void *context) {
    for (Open *open = pairing->by_age.oldest; open; open = open->newer[BY_AGE])
        visit(context, open->interval);
    for (size_t i = 0; i < pairing->scheduled.n; i++)
        visit(context, HEAP_AT(Due, &pairing->scheduled, i).open->interval);
}

int64_t pairing_earliest_open(Pairing *pairing, const Topic *topic, int64_t from_ns) {
    List *list = VEC_SLOT(pairing->by_topic, topic->index);
    if (!list->oldest || list->oldest->interval->start_ns >= from_ns)
        return list->oldest ? list->oldest->interval->start_ns : INT64_MAX;
    Open *before = list->bookmark ? list->bookmark : list->oldest;
    while (before->interval->start_ns >= from_ns)
        before = before->older[BY_TOPIC];
    while (before->newer[BY_TOPIC] && before->newer[BY_TOPIC]->interval->start_ns < from_ns)
        before = before->newer[BY_TOPIC];
    list->bookmark = before;
    return before->newer[BY_TOPIC] ? before->newer[BY_TOPIC]->interval->start_ns : INT64_MAX;
}
