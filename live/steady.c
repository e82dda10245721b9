#include "live/steady.h"

/* Stamps that differ by less are only early or late. */
#define SLACK_NS NS_PER_S

void steady_free(Steady *steady) {
    arena_free(&steady->arena);
}

static int64_t stamp_ns(const Draft *draft) {
    return record_end_stamp(&draft->record).ns;
}

static bool tells_time(const Draft *draft) {
    const Record *record = &draft->record;
    return stamp_has_date(record->stamp) && record->kind != RECORD_LOSS &&
           record->event_type != EVENT_TIMESYNC;
}

static int64_t clock_ns(const Steady *steady) {
    return steady->latest_ns + (monotonic_now_ns() - steady->arrived_ns);
}

static void note_time(Steady *steady, int64_t time_ns) {
    int64_t shifted_ns = time_ns + steady->shift_ns;
    if (steady->arrived_ns && shifted_ns <= steady->latest_ns)
        return;
    int64_t wall_ns = wall_now_ns();
    steady->latest_ns = shifted_ns;
    steady->arrived_ns = monotonic_now_ns();
    steady->is_live = MAX_OF(time_ns, shifted_ns) > wall_ns - OLD_NS;
    steady->is_punctual = steady->is_live && MIN_OF(time_ns, shifted_ns) <= wall_ns + SLACK_NS;
}

static void pass_on(Steady *steady, Draft *draft) {
    Record *record = &draft->record;
    if (record->edge == EDGE_BEGIN)
        steady->open_intervals++;
    if (record->edge == EDGE_END && steady->open_intervals)
        steady->open_intervals--;
    if (tells_time(draft))
        note_time(steady, stamp_ns(draft));
    if (stamp_has_date(record->stamp)) {
        record->time_ns += steady->shift_ns;
        record->start_ns += steady->shift_ns;
    }
    steady->sink.take(steady->sink.context, draft);
}

static void release(Steady *steady) {
    steady->doubt = STAMP_IN_STEP;
    pass_on(steady, &steady->held);
    arena_clear(&steady->arena);
}

/* The clock has stepped: the held draft, and those after it, go on from where it was. */
static void follow_step(Steady *steady) {
    steady->shift_ns = steady->expected_ns - stamp_ns(&steady->held);
}

/* The held draft is a stray. It belongs where it came, and not after the draft that followed it. */
static void correct_stray(Steady *steady, int64_t next_ns) {
    Record *record = &steady->held.record;
    int64_t true_ns = MIN_OF(steady->expected_ns - steady->shift_ns, next_ns);
    int64_t error_ns = stamp_ns(&steady->held) - true_ns;
    record->stamp = stamp_plus(record->stamp, -error_ns);
    record->time_ns -= error_ns;
    record->start_ns -= error_ns;
}

static bool is_behind(const Steady *steady, int64_t time_ns) {
    return steady->is_live && time_ns + steady->shift_ns < steady->latest_ns - SLACK_NS;
}

static bool is_ahead(const Steady *steady, int64_t time_ns) {
    return steady->is_punctual && time_ns + steady->shift_ns > clock_ns(steady) + SLACK_NS &&
           time_ns > wall_now_ns() + SLACK_NS;
}

static void decide_by_next(Steady *steady, int64_t next_ns) {
    bool comes_back = next_ns < stamp_ns(&steady->held) - SLACK_NS || !is_ahead(steady, next_ns);
    if (steady->doubt == STAMP_AHEAD && comes_back)
        correct_stray(steady, next_ns);
    if (steady->doubt == STAMP_BEHIND && is_behind(steady, next_ns))
        follow_step(steady);
    release(steady);
}

/* A step is undone as soon as the stamps fit the clock better without it. */
static void undo_step(Steady *steady, int64_t time_ns) {
    int64_t error_ns = time_ns - clock_ns(steady);
    if (llabs(error_ns) <= SLACK_NS && llabs(error_ns + steady->shift_ns) > llabs(error_ns))
        steady->shift_ns = 0;
}

static void hold(Steady *steady, const Draft *draft, bool ahead) {
    steady->doubt = ahead ? STAMP_AHEAD : STAMP_BEHIND;
    steady->expected_ns = clock_ns(steady);
    steady->held = *draft;
    draft_move_to(&steady->held, &steady->arena);
}

void steady_take(Steady *steady, Draft *draft) {
    if (!tells_time(draft)) {
        pass_on(steady, draft);
        return;
    }
    int64_t time_ns = stamp_ns(draft);
    if (steady_is_holding(steady))
        decide_by_next(steady, time_ns);
    if (steady->shift_ns)
        undo_step(steady, time_ns);
    bool ahead = is_ahead(steady, time_ns);
    if (ahead || is_behind(steady, time_ns))
        hold(steady, draft, ahead);
    else
        pass_on(steady, draft);
}

/* A stamp is believed wherever it can run out no timer but its own interval's. */
void steady_settle(Steady *steady) {
    if (!steady_is_holding(steady))
        return;
    Edge edge = steady->held.record.edge;
    bool is_harmless = steady->doubt == STAMP_AHEAD
                           ? edge == EDGE_END && steady->open_intervals <= 1
                           : edge != EDGE_BEGIN;
    if (!is_harmless)
        follow_step(steady);
    release(steady);
}
