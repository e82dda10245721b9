#include "report/page/surroundings.h"

#define LEAST_MARGIN_NS (100 * NS_PER_MS)

typedef VEC(int64_t) Moments;
typedef VEC(Range) Wanted; /* the most wanted first; they may overlap */

/* How many items started, and how many ended, before a moment. */
typedef struct {
    uint64_t started, ended;
} Census;

static int by_time(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static size_t moments_up_to(const Moments *moments, int64_t time_ns) {
    size_t low = 0;
    size_t high = moments->n;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (moments->at[middle] <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* One for each of the sorted moments, after one of zeroes. */
static Census *take_census(const Timeline *timeline, const Moments *moments) {
    Census *census = mem_zeroed(moments->n + 2, sizeof *census);
    for (uint64_t i = 0; moments->n && i < timeline->count; i++) {
        TimelineItem item = timeline_item(timeline, i);
        if (timeline->series.at[item.series].is_sample)
            continue;
        census[moments_up_to(moments, item.start_ns) + 1].started++;
        census[moments_up_to(moments, item.start_ns + item.length_ns) + 1].ended++;
    }
    for (size_t i = 1; i <= moments->n; i++) {
        census[i].started += census[i - 1].started;
        census[i].ended += census[i - 1].ended;
    }
    return census;
}

/* As much on either side as the page shows when the finding is selected. */
static Range around(const Occurrence *finding) {
    int64_t length_ns = MIN_OF(finding->end_ns - finding->start_ns, LONGEST_NS);
    int64_t margin_ns = MAX_OF(length_ns, LEAST_MARGIN_NS);
    return (Range){finding->start_ns - margin_ns, finding->end_ns + margin_ns};
}

static void drop_crowded(Wanted *wanted, const Timeline *timeline, uint64_t room) {
    Moments moments = {0};
    VEC_EACH (const Range, each, *wanted) {
        VEC_PUSH(moments, each->to_ns + 1);
        VEC_PUSH(moments, each->from_ns);
    }
    VEC_SORT(moments, by_time);
    Census *census = take_census(timeline, &moments);
    size_t kept = 0;
    VEC_EACH (const Range, each, *wanted) {
        uint64_t inside = census[moments_up_to(&moments, each->to_ns + 1)].started -
                          census[moments_up_to(&moments, each->from_ns)].ended;
        if (inside > room)
            continue;
        room -= inside;
        wanted->at[kept++] = *each;
    }
    wanted->n = kept;
    free(moments.at);
    free(census);
}

Ranges surroundings_choose(const Timeline *timeline, const Pins *pins, uint64_t most_items) {
    Wanted wanted = {0};
    Ranges chosen = {0};
    VEC_EACH (const Pin, pin, pins->all)
        if (pin->is_listed)
            VEC_PUSH(wanted, around(&pin->occurrence));
    if (timeline->count > most_items)
        drop_crowded(&wanted, timeline, most_items);
    VEC_EACH (const Range, each, wanted)
        ranges_add(&chosen, each->from_ns, each->to_ns);
    free(wanted.at);
    return chosen;
}

Ranges surroundings_inside(const Pins *pins) {
    Ranges insides = {0};
    VEC_EACH (const Pin, pin, pins->all)
        if (pin->is_listed) /* an event has no length, and a range needs one */
            ranges_add(&insides, pin->occurrence.start_ns,
                       MAX_OF(pin->occurrence.end_ns, pin->occurrence.start_ns + 1));
    return insides;
}

static int compare_with_item(const void *key, const void *element) {
    const TimelineItem *item = key;
    const Range *surrounding = element;
    if (item->start_ns > surrounding->to_ns)
        return 1;
    return item->start_ns + item->length_ns < surrounding->from_ns ? -1 : 0;
}

bool surroundings_touch(const Ranges *surroundings, const TimelineItem *item) {
    return surroundings->n && bsearch(item, surroundings->at, surroundings->n,
                                      sizeof *surroundings->at, compare_with_item);
}
