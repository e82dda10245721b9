#include "report/formats/starter_nesting.h"

enum { MOST_PLACED = 1000000, MOST_OVERLAPPING = 200 };

typedef VEC(const Placed *) Begun;

void nesting_add(void *nesting, Record *record) {
    Nesting *kept = nesting;
    bool is_placed = record->kind != RECORD_INTERVAL || record_has_duration(record);
    if (!is_placed || record->is_hang || str_is(record->topic->name, TEST_METRIC) ||
        kept->records.n == MOST_PLACED)
        return;
    VEC_PUSH(kept->records, (Placed){.topic = record->topic,
                                     .start_ns = record->start_ns,
                                     .end_ns = record->time_ns,
                                     .first_line = (record->begin ? record->begin : record)->line,
                                     .last_line = (record->end ? record->end : record)->line,
                                     .pid = record->pid,
                                     .input = record->input,
                                     .can_enclose = record->kind == RECORD_INTERVAL &&
                                                    record_is_of_signposts(record)});
}

static int outermost_first(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    if (a->end_ns != b->end_ns)
        return COMPARE(b->end_ns, a->end_ns);
    return COMPARE(a->topic->index, b->topic->index);
}

static int64_t length_ns(const Placed *placed) {
    return placed->end_ns - placed->start_ns;
}

/* A count inside such an interval is a total under another name. */
static bool fills_most_of_its_capture(const Placed *interval, const Evidence *evidence) {
    const Input *input = evidence->inputs.at[interval->input];
    return length_ns(interval) > (input->last_ns - input->first_ns) / 2;
}

/* `outer` starts no later. Within one step of a coarse clock, the order of the lines decides. */
static bool encloses(const Placed *outer, const Placed *inner) {
    bool shares_process = outer->pid == inner->pid || outer->pid == NO_PID || inner->pid == NO_PID;
    bool is_just_before =
        inner->start_ns == outer->start_ns && inner->first_line < outer->first_line;
    bool is_just_after = inner->end_ns == outer->end_ns && inner->last_line > outer->last_line;
    if (!shares_process || (inner->input == outer->input && (is_just_before || is_just_after)))
        return false;
    return outer->end_ns >= inner->end_ns && length_ns(outer) > length_ns(inner) &&
           !str_eq(outer->topic->name, inner->topic->name);
}

/* NULL if none encloses it. Forgets the latest intervals, if they are over. */
static const Placed *innermost_around(Begun *begun, const Placed *inner) {
    while (begun->n && begun->at[begun->n - 1]->end_ns < inner->start_ns)
        begun->n--;
    for (size_t back = 1; back <= MIN_OF(begun->n, (size_t)MOST_OVERLAPPING); back++) {
        const Placed *outer = begun->at[begun->n - back];
        if (encloses(outer, inner))
            return outer;
    }
    return NULL;
}

/* A row for each name: how often each name enclosed it, and then how often none did. */
static size_t *count_enclosers(Nesting *nesting, const Results *results, size_t names) {
    size_t *counts = mem_zeroed(names * (names + 1), sizeof *counts);
    VEC(size_t) ranks = {0}; /* by topic, from 1 */
    Begun begun = {0};
    for (size_t i = 0; i < names; i++)
        *VEC_SLOT(ranks, results->tables.sorted.at[i]->topic->index) = i + 1;
    VEC_SORT(nesting->records, outermost_first);
    VEC_EACH (const Placed, placed, nesting->records) {
        size_t rank = *VEC_SLOT(ranks, placed->topic->index);
        if (!rank)
            continue;
        const Placed *outer = innermost_around(&begun, placed);
        size_t column = outer ? ranks.at[outer->topic->index] - 1 : names;
        counts[(rank - 1) * (names + 1) + column]++;
        if (placed->can_enclose && !fills_most_of_its_capture(placed, &results->evidence))
            VEC_PUSH(begun, placed);
    }
    free(begun.at);
    free(ranks.at);
    return counts;
}

/* What runs by itself, such as a timer, falls inside an interval now and then. So most records of
 * a name must be enclosed, and a tenth of them by each interval that is taken. */
Enclosures nesting_enclosures(Nesting *nesting, const Results *results, size_t names) {
    Enclosures found = {0};
    size_t *counts = count_enclosers(nesting, results, names);
    for (size_t inner = 0; inner < names; inner++) {
        const size_t *row = counts + inner * (names + 1);
        size_t enclosed = 0;
        for (size_t outer = 0; outer < names; outer++)
            enclosed += row[outer];
        if (enclosed <= row[names])
            continue;
        for (size_t outer = 0; outer < names; outer++)
            if (row[outer] * 10 >= enclosed)
                VEC_PUSH(found, (Enclosure){inner, outer});
    }
    free(counts);
    return found;
}

void nesting_free(Nesting *nesting) {
    free(nesting->records.at);
}
