/* What stands under a finding: its condition, its cause and the next step. */
#include "analyzer/base/number.h"
#include "analyzer/base/quantity.h"
#include "report/summary.h"

/* Otherwise its message is "still open after", and the limit. */
static bool hides_its_timer(const Rule *rule) {
    return rule->has_timer && !rule->grouped && (rule->say.n || rule->unfinished_passes);
}

void summary_condition(Buf *out, const Finding *finding) {
    const Row *row = finding->row;
    if (row && !row->compared_values && hides_its_timer(row->rule)) {
        buf_adds(out, "the limit is ");
        write_duration(out, ns_to_ms(row->rule->delay_ns));
    }
    if (!row || !row->compared_values)
        return;
    /* With no `say`, the message quotes the condition. */
    if (row->rule->say.n)
        buf_printf(out, "%.*s%s", STR_ARG(row->condition), *row->compared_values ? ": " : "");
    buf_adds(out, row->compared_values);
}

static const char *cure_of(const Cause *cause) {
    static const struct {
        const char *class, *cure;
    } cures[] = {
        {"file-io", "move the file work off the main thread"},
        {"database", "move the query off the main thread"},
        {"images", "decode the image off the main thread"},
        {"locks", "find who holds the lock, and for how long"},
        {"ipc", "make the call asynchronous"},
        {"sleep", "replace the sleep with a timer"},
        {"subprocess", "wait for the process off the main thread"},
    };
    for (size_t i = 0; i < COUNT_OF(cures) && cause->thread == CAUSE_MAIN; i++)
        if (str_is(cause->class_name, cures[i].class))
            return cures[i].cure;
    return NULL;
}

static void advise_on_cause(Buf *out, const Cause *cause, Str name) {
    if (cause->thread == CAUSE_NO_THREAD) {
        buf_adds(out,
                 "its thread was not running; `spwatch live --slow 250ms` sees what it waited in");
    } else if (cause_is_partial(cause) || cause->is_presumed) {
        buf_adds(out, "confirm it with `spwatch trace`, which samples all of the interval");
    } else if (cause->blame.lacks_names) {
        buf_adds(out, "build with debug symbols, so that the functions have names");
    } else if (blame_has_culprit(&cause->blame)) {
        buf_adds(out, "look at ");
        suspect_describe(out, &cause->blame.culprit);
        if (cure_of(cause) && !cause->class_is_elsewhere)
            buf_printf(out, ", and %s", cure_of(cause));
    } else {
        buf_printf(out,
                   "the time is spread over many functions; see the flame graph of %.*s in the "
                   "HTML report",
                   STR_ARG(name));
    }
}

/* The rule's worst finding of that name that has a cause, or NULL. */
static const Row *worst_explained(const RuleResult *result, const Topic *topic) {
    const Row *worst = NULL;
    VEC_EACH (Row *const, row, result->rows)
        if (row_is_finding(*row) && (*row)->cause && (*row)->topic == topic &&
            (!worst || row_is_worse(*row, worst)))
            worst = *row;
    return worst;
}

void summary_next_step(Buf *out, const Report *report, const Finding *finding) {
    const Row *row = finding->row;
    if (!row)
        return;
    const Row *explained = row->cause ? NULL : worst_explained(finding->result, row->topic);
    if (row->cause) {
        advise_on_cause(out, row->cause, row->topic->name);
    } else if (explained) {
        buf_adds(out, "the worst has no known cause; for the one at ");
        stamp_write_clock(out, explained->stamp);
        buf_adds(out, ", ");
        advise_on_cause(out, explained->cause, explained->topic->name);
    } else if (row->has_length && !report->results->evidence.profiles.timed_count) {
        buf_adds(out, "to see whose code it was, reproduce it under `spwatch trace --process APP`");
    } else if (row->file && !row->rule->context_ns) {
        buf_adds(out, "read the log at ");
        row_write_source(out, row);
        buf_adds(out, ", or give the rule `context: 2s`");
    }
}

void summary_hitch_ratio(Buf *out, const Report *report) {
    const HitchTime *hitches = &report->results->hitches;
    if (!hitches->is_recorded)
        return;
    if (hitches->span_ms > 0) {
        write_rounded(out, hitches->total_ms / hitches->span_ms * 1000);
        buf_adds(out, " ms/s of hitches: ");
    }
    write_count(out, hitches->count);
    buf_adds(out, hitches->count == 1 ? " hitch, " : " hitches, ");
    write_duration(out, hitches->total_ms);
    if (hitches->span_ms > 0) {
        buf_adds(out, " in ");
        write_duration(out, hitches->span_ms);
    } else {
        buf_adds(out, "; for a ratio, add the trace's table of contents, or give --span");
    }
    if (!report->results->rules->rules.n)
        buf_adds(out, "; `-r apple` judges it by Apple's bands");
}
