#include "analyzer/import/xctrace/sampling.h"

#include "analyzer/base/number.h"

#define USUAL_PERIOD_NS NS_PER_MS
#define LONGEST_PERIOD_NS (10 * NS_PER_MS)
#define GAP_STEP_NS (100 * NS_PER_US)
enum {
    GAP_STEPS = 106, /* the last takes every gap that is longer than a period can be */
    FEWEST_GAPS = 20,
    MOST_WEIGHTS = 1000,
    PERIODS_IN_A_WAIT = 3,
    PERIODS_OF_SLACK = 2
};

typedef struct {
    uint64_t weight, rows;
} WeightCount;

typedef struct {
    bool is_in_cycles;
    bool has_blocked_row;
    uint64_t most_weight;
    Places weight_places;
    VEC(WeightCount) weights;
    uint64_t gaps[GAP_STEPS], gap_count; /* between a thread's rows */
    int64_t weight_ns, period_ns;        /* of an ordinary row */
} TableFacts;

/* One thread's rows in one table. */
typedef struct {
    size_t table;
    int64_t first_ns, last_ns, previous_ns;
    uint64_t weight;
    bool is_used;
} Share;

typedef struct {
    SampledThread *timed;
    VEC(Share) shares;
    uint64_t name_hash; /* of its process, in its latest row */
    bool is_kept;
    /* A row is held until the next, since a wait may lie on either side of its stamp. */
    bool holds_row;
    TimedSample held;
    const TableFacts *held_table;
    int64_t free_from_ns; /* where the sample before the held one ends, or the run starts */
} Lane;

struct Sampling {
    SampleSet *run;
    const StrList *wanted;
    Places wanted_pids;
    int64_t origin_ns;
    Places table_places, lane_places;
    VEC(TableFacts) tables;
    VEC(Lane) lanes;
};

Sampling *sampling_new(StackStore *store, const StrList *wanted) {
    Sampling *sampling = NEW(Sampling);
    sampling->run = sample_set_new(store, true);
    sampling->wanted = wanted;
    return sampling;
}

void sampling_free(Sampling *sampling) {
    if (!sampling)
        return;
    VEC_EACH (TableFacts, table, sampling->tables) {
        places_free(&table->weight_places);
        free(table->weights.at);
    }
    VEC_EACH (Lane, lane, sampling->lanes)
        free(lane->shares.at);
    if (sampling->run)
        sample_set_free(sampling->run);
    places_free(&sampling->wanted_pids);
    places_free(&sampling->table_places);
    places_free(&sampling->lane_places);
    free(sampling->tables.at);
    free(sampling->lanes.at);
    free(sampling);
}

static Lane *lane_of(Sampling *sampling, const SampleRow *row) {
    const uint64_t key[] = {(uint64_t)row->process.pid, row->thread_id};
    size_t place = places_put(&sampling->lane_places, str_hash(KEY_OF(key), 0));
    Lane *lane = VEC_SLOT(sampling->lanes, place);
    if (!lane->timed)
        lane->timed =
            sample_set_thread(sampling->run, &row->process, row->thread_id, row->thread_title);
    return lane;
}

static Share *share_of(Sampling *sampling, Lane *lane, const SampleRow *row) {
    size_t table = places_put(&sampling->table_places, row->table);
    for (size_t i = lane->shares.n; i--;)
        if (lane->shares.at[i].table == table)
            return &lane->shares.at[i];
    VEC_SLOT(sampling->tables, table)->is_in_cycles = row->is_in_cycles;
    VEC_PUSH(lane->shares, (Share){.table = table,
                                   .first_ns = row->time_ns,
                                   .last_ns = row->time_ns,
                                   .previous_ns = row->time_ns});
    return &lane->shares.at[lane->shares.n - 1];
}

static void count_weight(TableFacts *table, uint64_t weight) {
    if (table->is_in_cycles || !weight || weight > LONGEST_PERIOD_NS ||
        table->weights.n == MOST_WEIGHTS)
        return;
    size_t place = places_put(&table->weight_places, weight);
    WeightCount *count = VEC_SLOT(table->weights, place);
    count->weight = weight;
    count->rows++;
}

/* By each row, since a process takes a new name when it calls exec. */
static void note_if_wanted(Sampling *sampling, Lane *lane, const Process *process) {
    uint64_t name_hash = str_hash(process->name, 0) | 1;
    if (name_hash == lane->name_hash)
        return;
    lane->name_hash = name_hash;
    if (sampling->wanted && process_is_among(process, sampling->wanted))
        places_put(&sampling->wanted_pids, (uint64_t)process->pid);
}

/* A log may know a process by a name that the samples do not give. */
static bool may_be_wanted(const Sampling *sampling, const Process *process) {
    return !sampling->wanted_pids.keys.n || !process->name.n ||
           places_find(&sampling->wanted_pids, (uint64_t)process->pid) != NO_PLACE;
}

void sampling_survey(Sampling *sampling, const SampleRow *row) {
    Lane *lane = lane_of(sampling, row);
    Share *share = share_of(sampling, lane, row);
    TableFacts *table = &sampling->tables.at[share->table];
    note_if_wanted(sampling, lane, &row->process);
    count_weight(table, row->weight);
    table->has_blocked_row |= row->is_blocked;
    table->most_weight = MAX_OF(table->most_weight, row->weight);
    if (row->time_ns > share->previous_ns) {
        int64_t step = (row->time_ns - share->previous_ns + GAP_STEP_NS / 2) / GAP_STEP_NS;
        table->gaps[MIN_OF(step, GAP_STEPS - 1)]++;
        table->gap_count++;
    }
    share->previous_ns = row->time_ns;
    share->first_ns = MIN_OF(share->first_ns, row->time_ns);
    share->last_ns = MAX_OF(share->last_ns, row->time_ns);
    share->weight = saturating_sum(share->weight, row->weight);
    if (str_starts(row->thread_title, "Main Thread") || stack_is_rooted_at_start(row->stack))
        lane->timed->thread->is_main = true;
}

/* The usual gap between a thread's rows if hardly any is shorter, and else 0. */
static int64_t steady_gap_ns(const TableFacts *table) {
    int64_t median = 0;
    for (uint64_t seen = table->gaps[0]; seen * 2 < table->gap_count;)
        seen += table->gaps[++median];
    uint64_t shorter = 0;
    for (int64_t step = 0; step * 5 < median * 4; step++)
        shorter += table->gaps[step];
    bool is_steady = table->gap_count >= FEWEST_GAPS && shorter * 50 < table->gap_count;
    return is_steady && median < GAP_STEPS - 1 ? median * GAP_STEP_NS : 0;
}

/* Where waits have rows of their own, a gap is time that the thread ran. In any other table it is
 * time that the thread was idle, however steady: a timer or an animation wakes it like that. */
static bool records_waits(const TableFacts *table, int64_t gap_ns) {
    return table->has_blocked_row || table->most_weight > (uint64_t)(PERIODS_IN_A_WAIT * gap_ns);
}

static void settle_period(TableFacts *table) {
    WeightCount commonest = {.weight = USUAL_PERIOD_NS};
    VEC_EACH (const WeightCount, count, table->weights)
        if (count->rows > commonest.rows ||
            (count->rows == commonest.rows && count->weight < commonest.weight))
            commonest = *count;
    table->weight_ns = (int64_t)commonest.weight;
    int64_t gap_ns = table->is_in_cycles ? 0 : steady_gap_ns(table);
    bool is_underweight = gap_ns >= 2 * table->weight_ns && records_waits(table, gap_ns);
    table->period_ns = is_underweight ? gap_ns : table->weight_ns;
}

static int heavier_first(const void *left, const void *right) {
    const Share *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->table, b->table);
}

static bool overlaps_a_used_share(const Lane *lane, const Share *share) {
    for (const Share *other = lane->shares.at; other != share; other++)
        if (other->is_used && other->first_ns <= share->last_ns &&
            share->first_ns <= other->last_ns)
            return true;
    return false;
}

/* Two tables that cover the same time of a thread are two accounts of it, so only one may count. */
static void choose_shares(Sampling *sampling, Lane *lane) {
    SampleSet *run = sampling->run;
    VEC_SORT(lane->shares, heavier_first);
    VEC_EACH (Share, share, lane->shares) {
        const TableFacts *table = &sampling->tables.at[share->table];
        share->is_used =
            table->is_in_cycles == run->is_in_cycles && !overlaps_a_used_share(lane, share);
        if (!share->is_used)
            continue;
        if (!lane->timed->period_ns)
            lane->timed->period_ns = table->period_ns;
        run->period_ns = MIN_OF(run->period_ns, table->period_ns);
    }
}

void sampling_settle(Sampling *sampling, int64_t origin_ns) {
    SampleSet *run = sampling->run;
    sampling->origin_ns = origin_ns;
    run->is_in_cycles = true;
    run->period_ns = LONGEST_PERIOD_NS;
    run->first_ns = INT64_MAX;
    run->last_ns = INT64_MIN;
    VEC_EACH (TableFacts, table, sampling->tables) {
        settle_period(table);
        run->is_in_cycles &= table->is_in_cycles;
    }
    VEC_EACH (Lane, lane, sampling->lanes) {
        choose_shares(sampling, lane);
        lane->free_from_ns = origin_ns;
        lane->is_kept = may_be_wanted(sampling, lane->timed->thread->process);
    }
}

/* Puts a wait in the gap before or after its stamp, whichever it fits more closely. */
static void place_wait(TimedSample *wait, int64_t free_from_ns, int64_t next_ns, int64_t slack_ns) {
    int64_t before_ns = MAX_OF(wait->time_ns - free_from_ns, 0), after_ns = next_ns - wait->time_ns;
    bool fits_before = before_ns + slack_ns >= wait->length_ns;
    bool fits_after = after_ns + slack_ns >= wait->length_ns;
    bool is_before = fits_before && fits_after ? before_ns <= after_ns : before_ns > after_ns;
    wait->length_ns = MIN_OF(wait->length_ns, is_before ? before_ns : after_ns);
    if (is_before)
        wait->time_ns -= wait->length_ns;
    wait->is_spread = true;
    wait->is_blocked = true;
}

static void release_row(SampleSet *run, Lane *lane, int64_t next_ns) {
    const TableFacts *table = lane->held_table;
    TimedSample sample = lane->held;
    if (table->is_in_cycles) {
        sample.length_ns = MIN_OF(next_ns - sample.time_ns, table->period_ns);
    } else if (sample.length_ns > PERIODS_IN_A_WAIT * table->period_ns) {
        place_wait(&sample, lane->free_from_ns, next_ns, PERIODS_OF_SLACK * table->period_ns);
    } else if (sample.length_ns == table->weight_ns) {
        sample.length_ns = table->period_ns;
        sample.weight = (uint64_t)table->period_ns;
    }
    if (lane->is_kept)
        sample_set_add(run, lane->timed, sample);
    run->run.has_waits |= sample.is_blocked;
    lane->free_from_ns = sample.time_ns + (sample.is_spread ? sample.length_ns : 0);
    run->first_ns = MIN_OF(run->first_ns, sample.time_ns - table->period_ns);
    run->last_ns = MAX_OF(run->last_ns, lane->free_from_ns + table->period_ns);
}

void sampling_add(Sampling *sampling, const SampleRow *row) {
    Lane *lane = lane_of(sampling, row);
    const Share *share = share_of(sampling, lane, row);
    int64_t time_ns = sampling->origin_ns + row->time_ns;
    if (!share->is_used)
        return;
    if (lane->holds_row)
        release_row(sampling->run, lane, time_ns);
    lane->holds_row = true;
    lane->held_table = &sampling->tables.at[share->table];
    lane->held = (TimedSample){.time_ns = time_ns,
                               .length_ns = (int64_t)row->weight,
                               .weight = row->weight,
                               .stack = row->stack->index,
                               .is_blocked = row->is_blocked};
}

SampleSet *sampling_finish(Sampling *sampling) {
    SampleSet *run = sampling->run;
    VEC_EACH (Lane, lane, sampling->lanes)
        if (lane->holds_row)
            release_row(run, lane, lane->held.time_ns + 2 * LONGEST_NS);
    sample_set_seal(run);
    sampling->run = NULL;
    return run;
}
