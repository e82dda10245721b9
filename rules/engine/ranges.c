#include "rules/engine/ranges.h"

#include <string.h>

/* Puts `count` new ranges in place of those from `first` up to `last`. */
static void splice(Ranges *ranges, size_t first, size_t last, const Range *with, size_t count) {
    size_t tail = ranges->n - last;
    ranges->n = first + count + tail;
    ranges->at = vec_room(ranges->at, ranges->n, &ranges->cap, sizeof(Range));
    memmove(ranges->at + first + count, ranges->at + last, tail * sizeof(Range));
    memcpy(ranges->at + first, with, count * sizeof(Range));
}

/* Finds the ranges that meet the given one. It looks from the end, where most changes are. */
static size_t find(const Ranges *ranges, int64_t from_ns, int64_t to_ns, size_t *last) {
    size_t first = ranges->n;
    while (first && ranges->at[first - 1].from_ns > to_ns)
        first--;
    *last = first;
    while (first && ranges->at[first - 1].to_ns >= from_ns)
        first--;
    return first;
}

void ranges_add(Ranges *ranges, int64_t from_ns, int64_t to_ns) {
    if (from_ns >= to_ns)
        return;
    size_t last;
    size_t first = find(ranges, from_ns, to_ns, &last);
    Range merged = {from_ns, to_ns};
    if (ranges->at && first < last)
        merged = (Range){MIN_OF(from_ns, ranges->at[first].from_ns),
                         MAX_OF(to_ns, ranges->at[last - 1].to_ns)};
    splice(ranges, first, last, &merged, 1);
}

void ranges_remove(Ranges *ranges, int64_t from_ns, int64_t to_ns) {
    size_t last;
    size_t first = find(ranges, from_ns, to_ns, &last);
    if (from_ns >= to_ns || first == last)
        return;
    Range rest[2];
    size_t count = 0;
    if (ranges->at[first].from_ns < from_ns)
        rest[count++] = (Range){ranges->at[first].from_ns, from_ns};
    if (ranges->at[last - 1].to_ns > to_ns)
        rest[count++] = (Range){to_ns, ranges->at[last - 1].to_ns};
    splice(ranges, first, last, rest, count);
}

Ranges ranges_shared(const Ranges *a, const Ranges *b) {
    Ranges both = {0};
    for (size_t i = 0, j = 0; i < a->n && j < b->n;) {
        ranges_add(&both, MAX_OF(a->at[i].from_ns, b->at[j].from_ns),
                   MIN_OF(a->at[i].to_ns, b->at[j].to_ns));
        if (a->at[i].to_ns < b->at[j].to_ns)
            i++;
        else
            j++;
    }
    return both;
}

int64_t ranges_total_ns(const Ranges *ranges) {
    int64_t total_ns = 0;
    VEC_EACH (const Range, range, *ranges)
        total_ns += range->to_ns - range->from_ns;
    return total_ns;
}
