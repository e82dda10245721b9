#include "report/page/thinning.h"

#include "analyzer/base/queue.h"

enum { MOST_LANES = 150, MOST_NEAR = 30000, MOST_IN_LANES = 60000, MOST_IN_FINDING_LANES = 40000 };

typedef enum { LANE_NONE, LANE_PLAIN, LANE_OF_FINDING } LaneKind;

/* Of its share of items, up to half go to the stretches, and the rest to the slowest. */
typedef struct {
    LaneKind lane;
    uint64_t count, share;
    Heap slowest;
    KeptItem *worst; /* by stretch; a serial of 0 marks an empty one */
} Sieve;
typedef VEC(Sieve) Sieves;

/* Equal lengths go by a hash, so that neither end of the capture is favoured. */
static bool is_shorter(const void *left, const void *right) {
    const KeptItem *a = left;
    const KeptItem *b = right;
    if (a->item.length_ns != b->item.length_ns)
        return a->item.length_ns < b->item.length_ns;
    return str_hash(KEY_OF(a->serial), 0) < str_hash(KEY_OF(b->serial), 0);
}

static int severity_of(const KeptItem *each) {
    return each->verdict ? each->verdict->severity : 0;
}

static bool is_milder(const KeptItem *a, const KeptItem *b) {
    return severity_of(a) != severity_of(b) ? severity_of(a) < severity_of(b) : is_shorter(a, b);
}

/* What a series has to say for getting a lane. */
typedef struct {
    const TimelineSeries *series;
    int severity; /* the worst verdict in its topic */
} Claim;

static int strongest_first(const void *left, const void *right) {
    const Claim *a = left;
    const Claim *b = right;
    if (a->severity != b->severity)
        return COMPARE(b->severity, a->severity);
    if (a->series->longest_ns != b->series->longest_ns)
        return COMPARE(b->series->longest_ns, a->series->longest_ns);
    return COMPARE(a->series, b->series);
}

typedef VEC(LaneKind) LaneKinds; /* by topic */

/* Lanes go to the names that have findings, then to those with the longest intervals. */
static LaneKinds choose_lanes(const Timeline *timeline, const Pins *pins) {
    VEC(int) severities = {0};
    VEC_EACH (const Pin, pin, pins->all) {
        if (!pin_is_finding(pin) || !pin->row->topic)
            continue;
        int *severity = VEC_SLOT(severities, pin->row->topic->index);
        *severity = MAX_OF(*severity, verdict_severity(pin->row->verdict));
    }
    VEC(Claim) claims = {0};
    VEC_EACH (const TimelineSeries, series, timeline->series) {
        int severity = *VEC_SLOT(severities, series->topic->index);
        VEC_PUSH(claims, (Claim){.series = series, .severity = severity});
    }
    VEC_SORT(claims, strongest_first);
    LaneKinds by_topic = {0};
    size_t lanes = 0;
    VEC_EACH (const Claim, claim, claims) {
        LaneKind *lane = VEC_SLOT(by_topic, claim->series->topic->index);
        if (claim->series->topic->owner == OWNER_SPWATCH) {
            *lane = LANE_PLAIN; /* it is drawn behind the others */
        } else if (*lane == LANE_NONE && lanes < MOST_LANES) {
            *lane = claim->severity ? LANE_OF_FINDING : LANE_PLAIN;
            lanes++;
        }
    }
    free(claims.at);
    free(severities.at);
    return by_topic;
}

static Sieves sieves_with_lanes(const Timeline *timeline, const Pins *pins) {
    LaneKinds by_topic = choose_lanes(timeline, pins);
    Sieves sieves = {0};
    VEC_EACH (const TimelineSeries, series, timeline->series) {
        const LaneKind *lane = VEC_SLOT(by_topic, series->topic->index);
        VEC_PUSH(sieves, (Sieve){.lane = *lane,
                                 .count = series->count,
                                 .slowest = {.size = sizeof(KeptItem), .before = is_shorter}});
    }
    free(by_topic.at);
    return sieves;
}

/* Gives each series of that kind up to `share`, and says how much they take. */
static uint64_t give_each(Sieves *sieves, LaneKind lane, uint64_t share) {
    uint64_t total = 0;
    VEC_EACH (Sieve, sieve, *sieves) {
        if (sieve->lane != lane)
            continue;
        sieve->share = MIN_OF(sieve->count, share);
        total += sieve->share;
    }
    return total;
}

/* Gives them the largest share at which all fit. */
static uint64_t share_out(Sieves *sieves, LaneKind lane, uint64_t room) {
    uint64_t fits = 0;
    uint64_t too_much = room + 1;
    while (fits + 1 < too_much) {
        uint64_t middle = (fits + too_much) / 2;
        if (give_each(sieves, lane, middle) <= room)
            fits = middle;
        else
            too_much = middle;
    }
    return give_each(sieves, lane, fits);
}

static void set_shares(Sieves *sieves) {
    uint64_t plain = give_each(sieves, LANE_PLAIN, UINT64_MAX);
    uint64_t for_plain = MIN_OF(plain, (uint64_t)(MOST_IN_LANES - MOST_IN_FINDING_LANES));
    uint64_t taken = share_out(sieves, LANE_OF_FINDING, MOST_IN_LANES - for_plain);
    share_out(sieves, LANE_PLAIN, MOST_IN_LANES - taken);
}

static void offer_to_stretch(Sieve *sieve, const KeptItem *offered, const Thinned *thinned) {
    size_t stretches = sieve->share / 2;
    if (!stretches)
        return;
    if (!sieve->worst)
        sieve->worst = mem_zeroed(stretches, sizeof *sieve->worst);
    int64_t stretch_ns = axis_length_ns(&thinned->axis) / (int64_t)stretches + 1;
    int64_t place_ns = axis_place_ns(&thinned->axis, offered->part, offered->item.start_ns);
    size_t stretch = (size_t)(MAX_OF(place_ns, 0) / stretch_ns);
    KeptItem *slot = &sieve->worst[MIN_OF(stretch, stretches - 1)];
    if (!slot->serial || is_milder(slot, offered))
        *slot = *offered;
}

static void offer_to_slowest(Sieve *sieve, const KeptItem *offered) {
    Heap *slowest = &sieve->slowest;
    if (slowest->n == sieve->share) {
        if (!slowest->n || !is_shorter(&HEAP_AT(KeptItem, slowest, 0), offered))
            return;
        heap_pop(slowest);
    }
    heap_push(slowest, offered);
}

static void keep(Thinned *thinned, bool *is_kept, const KeptItem *each) {
    VEC_PUSH(thinned->kept, *each);
    is_kept[each->serial] = true;
}

static void empty_into(Thinned *thinned, bool *is_kept, Sieve *sieve) {
    size_t full = thinned->kept.n + sieve->share;
    for (size_t i = 0; sieve->worst && i < sieve->share / 2; i++)
        if (sieve->worst[i].serial)
            keep(thinned, is_kept, &sieve->worst[i]);
    size_t wanted = thinned->kept.n;
    for (size_t i = 0; i < sieve->slowest.n; i++)
        if (!is_kept[HEAP_AT(KeptItem, &sieve->slowest, i).serial])
            wanted++;
    for (; sieve->slowest.n; heap_pop(&sieve->slowest)) {
        const KeptItem *shortest = &HEAP_AT(KeptItem, &sieve->slowest, 0);
        if (is_kept[shortest->serial])
            continue;
        if (wanted > full)
            wanted--;
        else
            keep(thinned, is_kept, shortest);
    }
    heap_free(&sieve->slowest);
    free(sieve->worst);
}

static int most_wanted_first(const void *left, const void *right) {
    const KeptItem *a = left;
    const KeptItem *b = right;
    if (a->pin != b->pin)
        return COMPARE(a->pin, b->pin);
    if (a->is_near != b->is_near)
        return a->is_near ? -1 : 1;
    if (a->item.length_ns != b->item.length_ns)
        return COMPARE(b->item.length_ns, a->item.length_ns);
    return COMPARE(a->serial, b->serial);
}

/* Records that a pin cannot tell apart leave it to the first of them. */
static size_t take_pin(const Pins *pins, bool *is_taken, Str name, const TimelineItem *item) {
    size_t pin = pins_find(pins, name, item->start_ns, item->line);
    if (pin == NO_PIN || is_taken[pin])
        return NO_PIN;
    is_taken[pin] = true;
    return pin;
}

typedef struct {
    const Timeline *timeline;
    const Evidence *evidence;
    const Map *verdicts;
    const Axis *axis;
} Source;

static KeptItem read_item(const Source *source, uint64_t serial) {
    TimelineItem item = timeline_item(source->timeline, serial - 1);
    const Topic *topic = source->timeline->series.at[item.series].topic;
    size_t part = topic->owner == OWNER_SPWATCH
                      ? 0
                      : axis_part_of_input(source->axis, source->evidence->inputs.at[item.input]);
    return (KeptItem){.item = item,
                      .serial = serial,
                      .pin = NO_PIN,
                      .part = part,
                      .verdict = bar_verdicts_find(source->verdicts, topic, &item)};
}

static void sift(Thinned *thinned, bool *is_kept, Sieves *sieves, const Source *source,
                 const Pins *pins) {
    bool *is_taken = mem_zeroed(pins->all.n + 1, sizeof *is_taken);
    for (uint64_t serial = 1; sieves->n && serial <= source->timeline->count; serial++) {
        KeptItem each = read_item(source, serial);
        const TimelineSeries *series = &source->timeline->series.at[each.item.series];
        Sieve *sieve = &sieves->at[each.item.series];
        each.pin = take_pin(pins, is_taken, series->topic->name, &each.item);
        each.is_near = !series->is_sample && surroundings_touch(&thinned->whole, &each.item);
        if (each.pin != NO_PIN || each.is_near || sieve->share == sieve->count) {
            keep(thinned, is_kept, &each);
        } else {
            offer_to_stretch(sieve, &each, thinned);
            offer_to_slowest(sieve, &each);
        }
    }
    free(is_taken);
}

/* The room that the surroundings left goes to the inside of findings that were too crowded. */
static void fill_findings(Thinned *thinned, bool *is_kept, const Source *source, const Pins *pins) {
    Ranges insides = surroundings_inside(pins);
    Sieve sieve = {.share = MOST_NEAR, .slowest = {.size = sizeof(KeptItem), .before = is_shorter}};
    VEC_EACH (const KeptItem, each, thinned->kept)
        if (each->is_near && sieve.share)
            sieve.share--;
    for (uint64_t serial = 1; insides.n && serial <= source->timeline->count; serial++) {
        KeptItem each = read_item(source, serial);
        if (is_kept[serial] || source->timeline->series.at[each.item.series].is_sample ||
            !surroundings_touch(&insides, &each.item))
            continue;
        each.is_near = true;
        sieve.count++;
        offer_to_slowest(&sieve, &each);
    }
    for (size_t i = 0; sieve.count <= sieve.share && i < insides.n; i++)
        VEC_PUSH(thinned->whole, insides.at[i]);
    empty_into(thinned, is_kept, &sieve);
    free(insides.at);
}

Thinned thinned_of(const Timeline *timeline, const Evidence *evidence, const Pins *pins,
                   const Map *verdicts) {
    Thinned thinned = {.whole = surroundings_choose(timeline, pins, MOST_NEAR),
                       .has_lane = mem_zeroed(timeline->series.n + 1, sizeof(bool)),
                       .axis = axis_of(evidence)};
    Source source = {
        .timeline = timeline, .evidence = evidence, .verdicts = verdicts, .axis = &thinned.axis};
    bool *is_kept = mem_zeroed(timeline->count + 1, sizeof *is_kept); /* by serial */
    Sieves sieves = sieves_with_lanes(timeline, pins);
    set_shares(&sieves);
    sift(&thinned, is_kept, &sieves, &source, pins);
    for (size_t i = 0; i < sieves.n; i++) {
        thinned.has_lane[i] = sieves.at[i].lane != LANE_NONE;
        empty_into(&thinned, is_kept, &sieves.at[i]);
    }
    fill_findings(&thinned, is_kept, &source, pins);
    free(sieves.at);
    free(is_kept);
    VEC_SORT(thinned.kept, most_wanted_first);
    return thinned;
}

void thinned_free(Thinned *thinned) {
    free(thinned->kept.at);
    free(thinned->whole.at);
    free(thinned->has_lane);
}
