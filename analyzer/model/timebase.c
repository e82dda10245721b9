#include "analyzer/model/timebase.h"

#include "analyzer/base/number.h"

enum { MOST_BOOTS = 1000 };

static const Timebase candidates[] = {{125, 3}, {1, 1}};

int64_t timebase_ns(Timebase timebase, uint64_t from_ticks, uint64_t to_ticks) {
    uint64_t ticks = to_ticks >= from_ticks ? to_ticks - from_ticks : from_ticks - to_ticks;
    uint64_t scaled;
    if (__builtin_mul_overflow(ticks, timebase.numer, &scaled))
        scaled = UINT64_MAX;
    int64_t ns = (int64_t)MIN_OF(scaled / timebase.denom, (uint64_t)TIME_LIMIT_NS / 16);
    return to_ticks >= from_ticks ? ns : -ns;
}

int32_t timebase_resolution_ns(Timebase timebase) {
    return (int32_t)((timebase.numer + timebase.denom - 1) / timebase.denom);
}

void boots_free(Boots *boots) {
    map_free(&boots->by_uuid, free);
}

/* Stamps have microseconds, and the wall clock is slewed by far less than 2 %. */
static bool fits(Timebase timebase, uint64_t from_ticks, uint64_t to_ticks, int64_t wall_step_ns) {
    int64_t step_ns = timebase_ns(timebase, from_ticks, to_ticks);
    return llabs(step_ns - wall_step_ns) <= llabs(step_ns) / 50 + 1500;
}

static void start_boot(Boots *boots, Boot *boot) {
    *boot = (Boot){.index = boots->count++, .timebase = boots->given};
}

Boot *boots_observe(Boots *boots, Str uuid, uint64_t ticks, int64_t wall_ns) {
    if (!boots->latest || !str_eq(boots->latest->key, uuid)) {
        /* The nameless boot stands in for any beyond the cap. */
        bool is_extra = boots->by_uuid.entries.n >= MOST_BOOTS && !map_find(&boots->by_uuid, uuid);
        boots->latest = map_put(&boots->by_uuid, is_extra ? STR("") : uuid);
        if (!boots->latest->value) {
            boots->latest->value = NEW(Boot);
            start_boot(boots, boots->latest->value);
        }
    }
    Boot *boot = boots->latest->value;
    int64_t wall_step_ns = wall_ns - boot->last_wall_ns;
    /* The simulator names no boot: there, ticks that fall while time goes on are a reboot. */
    if (!uuid.n && boot->anchored && ticks < boot->last_ticks && wall_step_ns > 10 * NS_PER_S)
        start_boot(boots, boot);
    if (!boot->anchored) {
        boot->anchored = true;
        boot->anchor_ticks = ticks;
        boot->anchor_ns = wall_ns;
    } else if (!boot->timebase.numer) {
        bool first = fits(candidates[0], boot->last_ticks, ticks, wall_step_ns);
        if (first != fits(candidates[1], boot->last_ticks, ticks, wall_step_ns))
            boot->timebase = candidates[first ? 0 : 1];
        else if (!first)
            boot->misfits++;
    }
    boot->last_ticks = ticks;
    boot->last_wall_ns = wall_ns;
    return boot;
}

bool boot_assume_timebase(Boot *boot) {
    if (boot->timebase.numer || boot->misfits != 1 || boot->last_ticks <= boot->anchor_ticks)
        return false;
    boot->timebase = TIMEBASE_APPLE_SILICON;
    return true;
}

bool boot_place(Boot *boot, uint64_t ticks, int64_t wall_ns, bool force, int64_t *time_ns) {
    Timebase timebase = boot->timebase;
    for (size_t i = 0; i < COUNT_OF(candidates) && !timebase.numer; i++)
        if (fits(candidates[i], boot->anchor_ticks, ticks, wall_ns - boot->anchor_ns))
            timebase = candidates[i];
    if (timebase.numer) {
        *time_ns = boot->anchor_ns + timebase_ns(timebase, boot->anchor_ticks, ticks);
        return true;
    }
    if (!force && !boot->gave_up)
        return false;
    boot->gave_up = true;
    boot->anchor_ticks = ticks;
    *time_ns = boot->anchor_ns = wall_ns;
    return true;
}
