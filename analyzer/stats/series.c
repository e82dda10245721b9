#include "analyzer/stats/series.h"

#include <math.h>
#include <string.h>

/* A double's sign and exponent pick an octave, and its top ten fraction bits a bucket, so the
 * values of a bucket differ by under one part in 1024. */
enum { OCTAVES = 1 << 12, BUCKETS = 1 << 10 };

typedef struct {
    uint64_t count;
    double value; /* a real one, so that whole milliseconds stay whole */
} Bucket;

struct Octave {
    Bucket buckets[BUCKETS];
};

/* A key that sorts as the value does. */
static uint64_t key_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static void add_to_bucket(Series *series, double value, uint64_t count) {
    uint64_t key = key_of(value);
    struct Octave **octave = &series->octaves[key >> 52];
    if (!*octave)
        *octave = NEW(struct Octave);
    (*octave)->buckets[key >> 42 & (BUCKETS - 1)].count += count;
    (*octave)->buckets[key >> 42 & (BUCKETS - 1)].value = value;
}

static void store(Series *series, double value, uint64_t count) {
    if (!series->octaves && series->values.n + count > SERIES_EXACT) {
        series->octaves = mem_zeroed(OCTAVES, sizeof(struct Octave *));
        VEC_EACH (double, each, series->values)
            add_to_bucket(series, *each, 1);
        free(series->values.at);
        memset(&series->values, 0, sizeof series->values);
    }
    if (series->octaves)
        add_to_bucket(series, value, count);
    while (!series->octaves && count--)
        VEC_PUSH(series->values, value);
    series->sorted = false;
}

/* Steps through the values from a `place` of 0. Buckets come in rising order, and exact values as
 * they are stored. */
static inline bool next_bucket(const Series *series, size_t *place, Bucket *bucket) {
    if (*place < series->values.n) {
        *bucket = (Bucket){.count = 1, .value = series->values.at[(*place)++]};
        return true;
    }
    while (series->octaves && *place / BUCKETS < OCTAVES) {
        const struct Octave *octave = series->octaves[*place / BUCKETS];
        *bucket = octave ? octave->buckets[*place % BUCKETS] : (Bucket){0};
        *place += octave ? 1 : BUCKETS;
        if (bucket->count)
            return true;
    }
    return false;
}

static void widen(Series *series, double min, double max) {
    if (!series->count || min < series->min)
        series->min = min;
    if (!series->count || max > series->max)
        series->max = max;
}

void series_add(Series *series, double value) {
    widen(series, value, value);
    series->count++;
    series->sum += value;
    store(series, value, 1);
}

void series_merge(Series *series, const Series *other) {
    if (!other->count)
        return;
    widen(series, other->min, other->max);
    series->count += other->count;
    series->sum += other->sum;
    Bucket bucket;
    for (size_t place = 0; next_bucket(other, &place, &bucket);)
        store(series, bucket.value, bucket.count);
}

void series_free(Series *series) {
    for (size_t i = 0; series->octaves && i < OCTAVES; i++)
        free(series->octaves[i]);
    free(series->octaves);
    free(series->values.at);
    *series = (Series){0};
}

static int compare_doubles(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void sort_by_byte(const double *from, double *to, size_t count, unsigned shift) {
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(uint8_t)(key_of(from[i]) >> shift) + 1]++;
    for (size_t byte = 1; byte < COUNT_OF(starts); byte++)
        starts[byte] += starts[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(uint8_t)(key_of(from[i]) >> shift)]++] = from[i];
}

/* With qsort, a long series took 7 % of a report's time, while the other threads were idle. */
static void sort_values(double *values, size_t count) {
    enum { FEW = 256 };
    if (count < FEW) {
        mem_sort(values, count, sizeof *values, compare_doubles);
        return;
    }
    double *spare = mem_zeroed(count, sizeof *spare);
    for (unsigned shift = 0; shift < 64; shift += 16) {
        sort_by_byte(values, spare, count, shift);
        sort_by_byte(spare, values, count, shift + 8);
    }
    free(spare);
}

double series_percentile(Series *series, double percent) {
    /* The rank is worked out in whole numbers, since 0.07 * 100 is a little over 7. */
    const uint64_t whole = 100000000;
    if (!series->count)
        return NAN;
    uint64_t parts = (uint64_t)llround(percent / 100 * (double)whole);
    uint64_t rank = MAX_OF((series->count * parts + whole - 1) / whole, 1);
    if (series->octaves) {
        Bucket bucket = {0};
        size_t place = 0;
        for (uint64_t below = 0; below < rank && next_bucket(series, &place, &bucket);)
            below += bucket.count;
        return bucket.value;
    }
    if (!series->sorted)
        sort_values(series->values.at, series->values.n);
    series->sorted = true;
    return series->values.at[rank - 1];
}

void series_histogram(const Series *series, double low, double high, uint64_t *bins,
                      size_t bin_count) {
    memset(bins, 0, bin_count * sizeof *bins);
    double bins_per_log = high > low ? (double)bin_count / log(high / low) : 0;
    Bucket bucket;
    for (size_t place = 0; next_bucket(series, &place, &bucket);) {
        double bin = bucket.value > low ? log(bucket.value / low) * bins_per_log : 0;
        bins[(size_t)fmin(bin, (double)bin_count - 1)] += bucket.count;
    }
}
