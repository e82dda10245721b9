#include "analyzer/stats/tables.h"

#include "analyzer/expr/gap.h"
#include "analyzer/model/fields.h"

static Outcome *outcome_named(Arena *arena, Tally *tally, Str name) {
    VEC_EACH (Outcome, outcome, tally->outcomes)
        if (str_eq(outcome->name, name))
            return outcome;
    if (tally->outcomes.n >= MOST_OUTCOMES && !str_is(name, OTHER_OUTCOMES) &&
        !str_is(name, NO_OUTCOME))
        return outcome_named(arena, tally, STR(OTHER_OUTCOMES));
    ARENA_PUSH(arena, tally->outcomes, (Outcome){.name = str_keep(arena, name)});
    return &tally->outcomes.at[tally->outcomes.n - 1];
}

static bool is_slower(const Record *a, const Record *b) {
    return !b || a->time_ns - a->start_ns > b->time_ns - b->start_ns;
}

static void rank(Record *slowest[SLOWEST_KEPT], Record *interval) {
    size_t place = SLOWEST_KEPT - 1;
    if (!is_slower(interval, slowest[place]))
        return;
    record_unref(slowest[place]);
    for (; place && is_slower(interval, slowest[place - 1]); place--)
        slowest[place] = slowest[place - 1];
    slowest[place] = record_ref(interval);
}

static void add_unended(Tally *tally, Record *interval) {
    rank(tally->unended, interval);
    bool is_open = interval->pairing == PAIRING_OPEN;
    tally->longest_unended_ns =
        MAX_OF(tally->longest_unended_ns, interval->time_ns - interval->start_ns);
    if (!record_is_of_signposts(interval) || (is_open && interval->reach == REACH_NOTHING))
        return;
    tally->has_unended_signpost = true;
    tally->has_uncut_signpost |= !is_open || interval->reach != REACH_EDGE;
}

void tables_add(Tables *tables, Record *record) {
    Tally **slot = VEC_SLOT(tables->by_topic, record->topic->index);
    if (!*slot) {
        *slot = ARENA_NEW(&tables->arena, Tally);
        (*slot)->topic = record->topic;
    }
    Tally *tally = *slot;
    if (record->kind != RECORD_INTERVAL) {
        tally->events++;
        test_metrics_add(&tables->test_metrics, record);
        return;
    }
    if (record->is_hang &&
        (!tables->longest_hang ||
         record_duration_ms(record) > record_duration_ms(tables->longest_hang))) {
        record_unref(tables->longest_hang);
        tables->longest_hang = record_ref(record);
    }
    tally->pairings[record->pairing]++;
    tally->resolution_ns = MAX_OF(tally->resolution_ns, record->resolution_ns);
    if (record->pairing != PAIRING_PAIRED && record->pairing != PAIRING_ORPHAN) {
        add_unended(tally, record);
        return;
    }
    Str name = str_head(record_outcome(record), LONGEST_OUTCOME);
    Outcome *outcome = outcome_named(&tables->arena, tally, name.n ? name : STR(NO_OUTCOME));
    if (record->pairing == PAIRING_ORPHAN)
        outcome->orphans++;
    else
        outcome->count++;
    if (!record_has_duration(record))
        return;
    series_add(&outcome->durations_ms, record_duration_ms(record));
    if (FORMAT_HAS(record, has_only_milliseconds) && record->time_ns == record->start_ns &&
        record->topic->owner == OWNER_INPUT)
        tables->too_brief++;
    rank(tally->slowest, record);
}

static int compare_outcomes(const void *left, const void *right) {
    const Outcome *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : str_compare(a->name, b->name);
}

static int compare_tallies(const void *left, const void *right) {
    const Topic *a = (*(Tally *const *)left)->topic, *b = (*(Tally *const *)right)->topic;
    int order = str_compare(a->name, b->name);
    if (!order)
        order = str_compare(a->subsystem, b->subsystem);
    if (!order)
        order = str_compare(a->category, b->category);
    return order ? order : COMPARE(a->index, b->index);
}

void tables_finish(Tables *tables, bool shows_apples) {
    VEC_EACH (Tally *, tally, tables->by_topic) {
        if (!*tally)
            continue;
        VEC_SORT((*tally)->outcomes, compare_outcomes);
        VEC_EACH (Outcome, outcome, (*tally)->outcomes)
            series_merge(&(*tally)->durations_ms, &outcome->durations_ms);
        ARENA_PUSH(&tables->arena, tables->all, *tally);
    }
    VEC_SORT(tables->all, compare_tallies);
    VEC_EACH (Tally *, tally, tables->all)
        if (shows_apples || !(*tally)->topic->is_apples)
            ARENA_PUSH(&tables->arena, tables->sorted, *tally);
}

void tables_free(Tables *tables) {
    record_unref(tables->longest_hang);
    VEC_EACH (Tally *, each, tables->by_topic) {
        Tally *tally = *each;
        if (!tally)
            continue;
        VEC_EACH (Outcome, outcome, tally->outcomes)
            series_free(&outcome->durations_ms);
        for (size_t i = 0; i < SLOWEST_KEPT; i++) {
            record_unref(tally->slowest[i]);
            record_unref(tally->unended[i]);
        }
        series_free(&tally->durations_ms);
    }
    free(tables->by_topic.at);
    arena_free(&tables->arena);
    test_metrics_free(&tables->test_metrics);
}

void busy_change(Busy *busy, bool opens, int64_t time_ns) {
    if (opens) {
        if (!busy->open)
            busy->since_ns = time_ns;
        busy->open++;
    } else if (busy->open) {
        busy->open--;
        if (!busy->open)
            busy->total_ns += MAX_OF(time_ns - busy->since_ns, 0);
    }
}

Record *tables_slowest(const Tables *tables, const Topic *topic) {
    const Tally *tally =
        topic->index < tables->by_topic.n ? tables->by_topic.at[topic->index] : NULL;
    return tally ? tally->slowest[0] : NULL;
}

uint64_t tally_intervals(const Tally *tally) {
    uint64_t total = 0;
    for (size_t i = 0; i < PAIRING_COUNT; i++)
        total += tally->pairings[i];
    return total;
}

uint64_t tally_unended(const Tally *tally) {
    return tally->pairings[PAIRING_OPEN] + tally->pairings[PAIRING_RESTARTED] +
           tally->pairings[PAIRING_EVICTED];
}

bool tally_never_ends(const Tally *tally) {
    const Record *longest = tally->slowest[0];
    int64_t excused_ns = MAX_OF(EDGE_GRACE_NS, longest ? longest->time_ns - longest->start_ns : 0);
    return tally->has_uncut_signpost ||
           (tally->has_unended_signpost && tally->longest_unended_ns >= excused_ns);
}

bool tally_has_outcomes(const Tally *tally) {
    return tally->outcomes.n > 1 ||
           (tally->outcomes.n && !str_is(tally->outcomes.at[0].name, NO_OUTCOME));
}

bool tables_name_repeats(const Tables *tables, size_t index) {
    Tally *const *tallies = tables->sorted.at;
    Str name = tallies[index]->topic->name;
    return (index && str_eq(tallies[index - 1]->topic->name, name)) ||
           (index + 1 < tables->sorted.n && str_eq(tallies[index + 1]->topic->name, name));
}

bool tables_have_signposts(const Tables *tables) {
    VEC_EACH (Tally *const, tally, tables->sorted)
        if ((*tally)->slowest[0] && record_is_of_signposts((*tally)->slowest[0]))
            return true;
    return tables_unpaired(tables) > 0;
}

uint64_t tables_count_hangs(const Tables *tables) {
    uint64_t count = 0;
    VEC_EACH (Tally *const, tally, tables->sorted)
        if (str_is((*tally)->topic->name, HANG))
            count += tally_intervals(*tally);
    return count;
}

uint64_t tables_unpaired(const Tables *tables) {
    uint64_t total = 0;
    VEC_EACH (Tally *const, tally, tables->sorted)
        if ((*tally)->topic->owner == OWNER_INPUT)
            total += tally_intervals(*tally) - (*tally)->pairings[PAIRING_PAIRED];
    return total;
}
