#include "analyzer/pipeline/freezes.h"

#include "analyzer/model/hang.h"

/* How far two sources may disagree. A report's date can have whole seconds, and a line with no
 * duration is logged at no fixed point of its hang. */
#define SLACK_NS (250 * NS_PER_MS)
#define COARSE_SLACK_NS NS_PER_S
#define STILL_OPEN_NS TIME_LIMIT_NS

enum { MOST_WAITING = 10000 };

static void pass_on(const Freezes *freezes, Record *hang) {
    freezes->sink.take(freezes->sink.context, hang);
}

/* False if it cannot wait. */
static bool hold(const Freezes *freezes, Hangs *list, Record *hang) {
    if (!freezes->may_wait || list->n == MOST_WAITING)
        return false;
    VEC_PUSH(*list, record_ref(hang));
    return true;
}

static void release(Hangs *list) {
    VEC_EACH (Record *, hang, *list)
        record_unref(*hang);
    free(list->at);
    *list = (Hangs){0};
}

/* A report is dated from its first sample. */
static Freeze freeze_of(const Record *hang) {
    int64_t unsampled_ns = hang->samples ? hang->samples->incident.unsampled_ns : 0;
    return (Freeze){.pid = hang->pid,
                    .input = hang->input,
                    .is_watchdogs = record_is_edge(hang),
                    .is_traced = FORMAT_HAS(hang, is_export),
                    .start_ns = hang->start_ns - unsampled_ns,
                    .end_ns = hang->time_ns};
}

/* Negative if they lie apart by more than the slack. */
static int64_t shared_ns(Freeze known, Freeze told, int64_t slack_ns) {
    if (known.pid != told.pid)
        return -1;
    return MIN_OF(known.end_ns + slack_ns, told.end_ns) -
           MAX_OF(known.start_ns - slack_ns, told.start_ns);
}

static size_t recent_count(const Freezes *freezes) {
    return MIN_OF(freezes->count, COUNT_OF(freezes->recent));
}

/* One that is far longer than the known one is kept too, so that no length is lost. */
static const Freeze *find_recent(const Freezes *freezes, Freeze told) {
    for (size_t i = 0; i < recent_count(freezes); i++) {
        const Freeze *known = &freezes->recent[i];
        bool is_same_source =
            known->input == told.input && known->is_watchdogs == told.is_watchdogs;
        if (shared_ns(*known, told, is_same_source ? 0 : SLACK_NS) >=
            (told.end_ns - told.start_ns) / 2)
            return known;
    }
    return NULL;
}

static Record *find_report(const Freezes *freezes, Freeze told) {
    Record *best = NULL;
    int64_t most_ns = MIN_OF(told.end_ns - told.start_ns, COARSE_SLACK_NS) / 2 - 1;
    VEC_EACH (Record *const, report, freezes->reports) {
        int64_t common_ns = shared_ns(freeze_of(*report), told, COARSE_SLACK_NS);
        if (common_ns > most_ns) {
            best = *report;
            most_ns = common_ns;
        }
    }
    return best;
}

/* A report has the stacks, but its sampling may have stopped before the freeze did. */
static bool is_told_already(const Freezes *freezes, Freeze told) {
    Record *report = find_report(freezes, told);
    if (report && told.end_ns - told.start_ns > report->time_ns - report->start_ns) {
        report->stamp = stamp_plus(report->stamp, told.start_ns - report->start_ns);
        report->start_ns = told.start_ns;
        report->time_ns = told.end_ns;
        report->states_duration = true;
        hang_update_tier(report);
    }
    return report || find_recent(freezes, told);
}

static void remember(Freezes *freezes, Freeze freeze) {
    size_t kept = 0;
    VEC_EACH (Record *, line, freezes->untimed) {
        if (shared_ns(freeze, freeze_of(*line), COARSE_SLACK_NS) >= 0)
            record_unref(*line);
        else
            freezes->untimed.at[kept++] = *line;
    }
    freezes->untimed.n = kept;
    freezes->recent[freezes->count++ % COUNT_OF(freezes->recent)] = freeze;
}

static void end_open_freeze(Freezes *freezes, const Record *edge) {
    for (size_t i = 0; i < recent_count(freezes); i++)
        if (freezes->recent[i].pid == edge->pid && freezes->recent[i].end_ns == STILL_OPEN_NS)
            freezes->recent[i].end_ns = edge->time_ns;
}

static void take_begin(Freezes *freezes, Record *begin) {
    Freeze freeze = freeze_of(begin);
    end_open_freeze(freezes, begin);
    const Freeze *known = find_recent(freezes, freeze);
    if (((known && known->is_traced) || find_report(freezes, freeze)) &&
        hold(freezes, &freezes->begins, begin))
        return;
    freeze.end_ns = STILL_OPEN_NS;
    remember(freezes, freeze);
    pass_on(freezes, begin);
}

static void take_end(Freezes *freezes, Record *end) {
    end_open_freeze(freezes, end);
    size_t place = freezes->begins.n;
    while (place && freezes->begins.at[place - 1]->pid != end->pid)
        place--;
    if (!place) {
        pass_on(freezes, end);
        return;
    }
    Record *begin = freezes->begins.at[place - 1];
    freezes->begins.at[place - 1] = freezes->begins.at[--freezes->begins.n];
    Freeze freeze = freeze_of(begin);
    freeze.end_ns = end->time_ns;
    if (!is_told_already(freezes, freeze)) {
        remember(freezes, freeze);
        pass_on(freezes, begin);
        pass_on(freezes, end);
    }
    record_unref(begin);
}

/* The watchdog's begin may have been passed on a moment before. */
static void take_traced(Freezes *freezes, Record *hang) {
    Freeze freeze = freeze_of(hang);
    const Freeze *known = find_recent(freezes, freeze);
    if (known && known->is_watchdogs)
        return;
    remember(freezes, freeze);
    pass_on(freezes, hang);
}

static void take_logged(Freezes *freezes, Record *hang) {
    Freeze freeze = freeze_of(hang);
    if (hang->edge == EDGE_BEGIN) {
        take_begin(freezes, hang);
    } else if (hang->edge == EDGE_END) {
        take_end(freezes, hang);
    } else if (is_told_already(freezes, freeze)) {
        return;
    } else if (!hang->is_untimed) {
        remember(freezes, freeze);
        pass_on(freezes, hang);
    } else if (!hold(freezes, &freezes->untimed, hang)) {
        pass_on(freezes, hang);
    }
}

static bool has_reports(Freezes *freezes) {
    if (freezes->reports_given != REPORTS_UNASKED)
        return freezes->reports_given == REPORTS_SOME;
    freezes->reports_given = REPORTS_NONE;
    VEC_EACH (SampleSet *const, set, freezes->evidence->profiles.sets)
        if ((*set)->incident.kind == INCIDENT_HANG)
            freezes->reports_given = REPORTS_SOME;
    return freezes->reports_given == REPORTS_SOME;
}

static bool is_spin_report(const Freezes *freezes, const Record *report) {
    return str_ends(str_of(freezes->evidence->inputs.at[report->input]->name), ".spin");
}

/* macOS saves a .spin while an app is frozen, and then a .hang if it is force-quit. */
static void take_report(Freezes *freezes, Record *report) {
    VEC_EACH (Record *, known, freezes->reports) {
        if (shared_ns(freeze_of(*known), freeze_of(report), 0) <= 0 ||
            is_spin_report(freezes, *known) == is_spin_report(freezes, report))
            continue;
        if (record_duration_ms(report) > record_duration_ms(*known)) {
            record_unref(*known);
            *known = record_ref(report);
        }
        return;
    }
    if (!hold(freezes, &freezes->reports, report))
        pass_on(freezes, report);
}

void freezes_take(Freezes *freezes, Record *hang) {
    if (hang->stamp.kind == STAMP_NONE) {
        pass_on(freezes, hang);
    } else if (hang->samples) {
        take_report(freezes, hang);
    } else if (FORMAT_HAS(hang, is_export) && !record_is_edge(hang)) {
        take_traced(freezes, hang);
    } else if (!has_reports(freezes) || !hold(freezes, &freezes->after_reports, hang)) {
        take_logged(freezes, hang);
    }
}

/* A hang that never ended is as long as its log, unless a report tells of it. */
static bool outlasts_what_is_known(const Freezes *freezes, const Record *begin) {
    Freeze freeze = freeze_of(begin);
    if (find_report(freezes, freeze))
        return false;
    freeze.end_ns = freezes->evidence->inputs.at[begin->input]->capture.last_ns;
    return !find_recent(freezes, freeze);
}

void freezes_finish(Freezes *freezes) {
    VEC_EACH (Record *, hang, freezes->after_reports)
        take_logged(freezes, *hang);
    VEC_EACH (Record *, begin, freezes->begins)
        if (outlasts_what_is_known(freezes, *begin))
            pass_on(freezes, *begin);
    VEC_EACH (Record *, line, freezes->untimed)
        pass_on(freezes, *line);
    VEC_EACH (Record *, report, freezes->reports)
        pass_on(freezes, *report);
    freezes_free(freezes);
}

void freezes_free(Freezes *freezes) {
    release(&freezes->reports);
    release(&freezes->after_reports);
    release(&freezes->untimed);
    release(&freezes->begins);
}
