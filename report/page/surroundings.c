#include "report/page/surroundings.h"

#define LEAST_MARGIN_NS (100 * NS_PER_MS)

typedef VEC(int64_t) Moments;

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
static Surrounding around(const Occurrence *finding) {
    int64_t length_ns = MIN_OF(finding->end_ns - finding->start_ns, LONGEST_NS);
    int64_t margin_ns = MAX_OF(length_ns, LEAST_MARGIN_NS);
    return (Surrounding){finding->start_ns - margin_ns, finding->end_ns + margin_ns};
}

static void drop_crowded(Surroundings *wanted, const Timeline *timeline, uint64_t room) {
    Moments moments = {0};
    VEC_EACH (const Surrounding, each, *wanted) {
        VEC_PUSH(moments, each->to_ns + 1);
        VEC_PUSH(moments, each->from_ns);
    }
    VEC_SORT(moments, by_time);
    Census *census = take_census(timeline, &moments);
    size_t kept = 0;
    VEC_EACH (const Surrounding, each, *wanted) {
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

static int by_start(const void *a, const void *b) {
    return COMPARE(((const Surrounding *)a)->from_ns, ((const Surrounding *)b)->from_ns);
}

static void merge(Surroundings *all) {
    VEC_SORT(*all, by_start);
    size_t kept = 0;
    VEC_EACH (const Surrounding, each, *all) {
        if (kept && each->from_ns <= all->at[kept - 1].to_ns)
            all->at[kept - 1].to_ns = MAX_OF(all->at[kept - 1].to_ns, each->to_ns);
        else
            all->at[kept++] = *each;
    }
    all->n = kept;
}

Surroundings surroundings_choose(const Timeline *timeline, const Pins *pins, uint64_t most_items) {
    Surroundings wanted = {0};
    VEC_EACH (const Pin, pin, pins->all)
        if (pin->is_listed)
            VEC_PUSH(wanted, around(&pin->occurrence));
    if (timeline->count > most_items)
        drop_crowded(&wanted, timeline, most_items);
    merge(&wanted);
    return wanted;
}

Surroundings surroundings_inside(const Pins *pins) {
    Surroundings insides = {0};
    VEC_EACH (const Pin, pin, pins->all)
        if (pin->is_listed)
            VEC_PUSH(insides, (Surrounding){pin->occurrence.start_ns, pin->occurrence.end_ns});
    merge(&insides);
    return insides;
}

static int compare_with_item(const void *key, const void *element) {
    const TimelineItem *item = key;
    const Surrounding *surrounding = element;
    if (item->start_ns > surrounding->to_ns)
        return 1;
    return item->start_ns + item->length_ns < surrounding->from_ns ? -1 : 0;
}

bool surroundings_touch(const Surroundings *surroundings, const TimelineItem *item) {
    return surroundings->n && bsearch(item, surroundings->at, surroundings->n,
                                      sizeof *surroundings->at, compare_with_item);
}
