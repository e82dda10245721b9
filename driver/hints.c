#include "driver/hints.h"

#include <inttypes.h>

#include "analyzer/model/cause_text.h"
#include "analyzer/model/record_text.h"
#include "rules/load/option_rules.h"

#define HINT(results, ...) VEC_PUSH((results)->hints, format_new(__VA_ARGS__))

static bool has_generic_input(const Evidence *evidence) {
    VEC_EACH (Input *const, input, evidence->inputs)
        if (FORMAT_HAS(*input, needs_mapping))
            return true;
    return false;
}

static bool reads_log_itself(const Evidence *evidence) {
    VEC_EACH (Input *const, input, evidence->inputs)
        if (!strcmp((*input)->name, LOG_STREAM_INPUT) || !strcmp((*input)->name, LOG_SHOW_INPUT))
            return true;
    return false;
}

static bool process_leaves_nothing(const Evidence *evidence) {
    return evidence->other_process && !evidence->kept;
}

void hints_write_silence(Buf *out, const Evidence *evidence, const Scope *scope) {
    const StrList *subsystems = &scope->subsystems;
    if (evidence->sliced && evidence->sliced == evidence_records(evidence)) {
        buf_adds(out, "no record lies between --start and --end");
    } else if (evidence->filtered && !evidence->signposts) {
        buf_printf(out,
                   "--predicate kept %" PRIu64
                   " records and no signpost; check its field names and quotes",
                   evidence->kept);
    } else if (evidence->other_subsystem) {
        buf_printf(out,
                   "every signpost is out of scope, such as one from %s; change --subsystem, "
                   "--category or --process",
                   evidence->other_subsystem);
    } else if (process_leaves_nothing(evidence)) {
        buf_printf(out, "--process left out every record, such as one from %s",
                   evidence->other_process);
    } else if (evidence->sliced && evidence->unified) {
        buf_adds(out, "no signpost lies in the time that was asked for; widen --start, --end or "
                      "--last, and check that the log was captured with --signpost");
    } else if (evidence->problems.counts[PROBLEM_CRASH_IS_NO_HANG] && !evidence->unified) {
        buf_adds(out, "no report states a hang");
    } else if (!subsystems->n && reads_log_itself(evidence)) {
        buf_adds(out, "no hang was logged, and no signpost. That does not prove the app healthy: "
                      "macOS logs a hang only if a click was waiting. The file that `spwatch init "
                      "watchdog` prints reports them all");
    } else if (!evidence->unified && has_generic_input(evidence)) {
        buf_adds(out, "this is not `log` output, and no record has a name; a rule file's `input` "
                      "names them (`name` for JSON lines, `patterns` for text)");
    } else if (!evidence->unified && evidence_records(evidence)) {
        buf_adds(out, "this kind of log holds no signposts; capture with /usr/bin/log stream "
                      "--signpost, or name its lines with `patterns`");
    } else {
        buf_adds(out, evidence->unified
                          ? "no signposts: `log` prints them only with --signpost"
                          : "no records: check that the app ran. If you run `log` yourself, write "
                            "/usr/bin/log (zsh has a `log` of its own), with --signpost");
        buf_printf(
            out,
            ". A release build may have none, and `log show` misses those that were not persisted: "
            "sudo log config --subsystem %.*s --mode signpost-persisted:on",
            STR_ARG(subsystems->n ? subsystems->at[0] : STR("SUBSYSTEM")));
        if (!subsystems->n)
            buf_adds(out, ". For an app that has none, see `spwatch init watchdog`");
    }
}

static void hint_clocks(Results *results) {
    const Input *clockless = NULL, *other = NULL;
    VEC_EACH (Input *const, input, results->evidence.inputs) {
        if ((*input)->lacks_clock)
            clockless = *input;
        else if ((*input)->has_time)
            other = *input;
    }
    if (clockless && other)
        HINT(results,
             "%s shares no clock with %s; add the trace's table of contents: xcrun xctrace export "
             "--input App.trace --toc",
             clockless->name, other->name);
}

void hints_write_hangs_left_out(Buf *out, const Evidence *evidence) {
    const Record *worst = evidence->hangs_left_out.at[0];
    VEC_EACH (Record *const, hang, evidence->hangs_left_out)
        if (record_duration_ms(*hang) > record_duration_ms(worst))
            worst = *hang;
    uint64_t count = evidence->hangs_left_out.n + evidence->hangs_forgotten;
    if (count > 1)
        buf_printf(out, "%" PRIu64 " hangs were left out, such as one of ", count);
    else
        buf_adds(out, "left out a hang of ");
    write_duration(out, record_duration_ms(worst));
    buf_adds(out, " in ");
    record_write_process(out, worst);
    buf_adds(out, " (");
    evidence_write_source(out, evidence, worst);
    buf_printf(out, "), since %s; to count its hangs, name it with --process",
               evidence->has_process_in_scope ? "that process logged nothing in scope"
                                              : "no record has matched the scope");
}

static void hint_hangs(Results *results) {
    if (!results->evidence.hangs_left_out.n)
        return;
    Buf hint = {0};
    hints_write_hangs_left_out(&hint, &results->evidence);
    VEC_PUSH(results->hints, buf_take(&hint));
}

/* No rule may have read it, and a table's row is easy to miss. */
static void hint_longest_open(Results *results) {
    const Tally *longest = NULL;
    VEC_EACH (Tally *const, tally, results->tables.sorted)
        if ((*tally)->topic->owner == OWNER_INPUT && (*tally)->pairings[PAIRING_OPEN] &&
            (!longest || (*tally)->longest_unended_ns > longest->longest_unended_ns))
            longest = *tally;
    if (!longest || longest->longest_unended_ns < 2 * EDGE_GRACE_NS ||
        results->status != STATUS_OK || results->verdict != VERDICT_PASS)
        return;
    Buf hint = {0};
    buf_printf(&hint, "%.*s has not ended after ", STR_ARG(longest->topic->name));
    write_duration(&hint, ns_to_ms(longest->longest_unended_ns));
    buf_adds(&hint, "; to fail a freeze in any interval, add -r apple");
    VEC_PUSH(results->hints, buf_take(&hint));
}

/* It is no cure for a freeze, so the problems themselves do not offer it. */
static void hint_unfinished(Results *results) {
    const uint64_t *counts = results->evidence.problems.counts;
    if (results->verdict != VERDICT_FAIL &&
        counts[PROBLEM_OPEN_AT_LAST_RECORD] + counts[PROBLEM_NO_END])
        HINT(results, "if an interval is meant to stay open, give its rule `unfinished: pass`");
}

static void hint_tables(Results *results) {
    const Tables *tables = &results->tables;
    if (tables->too_brief)
        HINT(results, "compact style has only milliseconds, so shorter intervals show as <1 ms; "
                      "capture with --style ndjson");
    if (tables_unpaired(tables))
        HINT(results, "unpaired signposts have no duration: a capture's edges cut pairs, but one "
                      "in the middle was never ended or was lost");
    VEC_EACH (Tally *const, tally, tables->sorted)
        if ((*tally)->outcomes.n > MOST_OUTCOMES)
            HINT(results, "%.*s has more than %d outcomes; the rest are counted as " OTHER_OUTCOMES,
                 STR_ARG((*tally)->topic->name), MOST_OUTCOMES);
}

static void hint_causes(Results *results) {
    bool some_waited = false;
    Blames blames = {0};
    VEC_EACH (const CauseGroup, group, results->causes.tally.groups) {
        some_waited |= group->cause.thread == CAUSE_NO_THREAD;
        VEC_PUSH(blames, &group->cause.blame);
    }
    if (some_waited)
        HINT(results, "Instruments samples only running threads; to see what a blocked one waited "
                      "in, record waiting threads too, or catch it with `spwatch live`");
    symbols_add_hints(&results->hints, &results->builds, &results->evidence.profiles, blames);
    free(blames.at);

    if (results->causes.finder.hitch_lacks_app)
        HINT(results, "hitches have no cause, since it is not clear which process is the app; name "
                      "it with --process");
}

static void hint_rule(Results *results, const Settings *settings, const RuleResult *result) {
    const Rule *rule = result->rule;
    VEC_EACH (char *const, hint, result->hints)
        if (!result->lacks_input)
            HINT(results, "%.*s: %s", STR_ARG(rule->id), *hint);
    bool is_option = !strcmp(results->rules->files.at[rule->file]->path, OPTION_RULES);
    if (is_option && !rule_judges(rule) && !result_row_count(result) && !result->hints.n &&
        result->why_unknown)
        HINT(results, "--sample sampled nothing: %s", result->why_unknown);
    bool spans_all =
        rule->needs.span && !rule_has_per(rule) && !rule->during.n && !settings->import.span_ns;
    if (spans_all && result->verdict != VERDICT_UNKNOWN)
        HINT(results,
             "%.*s: span() is the whole capture, which includes idle time; --span sets another "
             "length",
             STR_ARG(rule->id));
}

/* A predicate on anything that a begin and its end do not share can keep one and drop the other. */
static void hint_predicate(Results *results, const Settings *settings) {
    VEC_EACH (const FieldUse, use, settings->filter.needs.fields) {
        if (builtin_is_same_at_both_ends((Builtin)use->field->detail))
            continue;
        HINT(results,
             "--predicate reads %.*s before pairing, so it can split pairs; a rule's `where` sees "
             "whole intervals",
             STR_ARG(use->field->name));
        return;
    }
}

static bool expects_signposts(const Results *results, bool has_mappings) {
    const Evidence *evidence = &results->evidence;
    if (evidence->problems.counts[PROBLEM_INPUT_REFUSED] ||
        evidence->problems.counts[PROBLEM_ZSH_BUILTIN])
        return false;
    if (evidence->unified)
        return !evidence->named || !has_mappings || results_count(results, VERDICT_UNKNOWN) ||
               results_are_empty(results);
    return evidence->other_subsystem || process_leaves_nothing(evidence) ||
           (!evidence->named && !evidence_has_export(evidence) &&
            results->verdict == VERDICT_UNKNOWN);
}

/* What a rule could not judge is among the findings already. */
static void hint_problems(Results *results, bool of_refusals) {
    VEC_EACH (Problem *const, problem, results->evidence.problems.all) {
        Str rule = (*problem)->place.rule;
        Buf hint = {0};
        if ((*problem)->is_refusal != of_refusals ||
            (rule.n && problem_severity(*problem) < SEVERITY_INCOMPLETE))
            continue;
        if (rule.n)
            buf_printf(&hint, "%.*s finds the evidence incomplete: ", STR_ARG(rule));
        problem_write(&hint, *problem);
        VEC_PUSH(results->hints, buf_take(&hint));
    }
}

void hints_add(Results *results, const Settings *settings, const Scope *scope, bool has_mappings) {
    hint_problems(results, true);
    results->refusal_hints = results->hints.n;
    bool has_enough = tables_count_hangs(&results->tables) &&
                      !results->evidence.problems.counts[PROBLEM_NO_RECORDS];
    if (!results->evidence.signposts && !tables_have_signposts(&results->tables) && !has_enough &&
        expects_signposts(results, has_mappings)) {
        Buf hint = {0};
        hints_write_silence(&hint, &results->evidence, scope);
        VEC_PUSH(results->hints, buf_take(&hint));
    }
    hint_problems(results, false);
    hint_hangs(results);
    hint_clocks(results);
    hint_predicate(results, settings);
    hint_tables(results);
    hint_longest_open(results);
    hint_unfinished(results);
    hint_causes(results);
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        hint_rule(results, settings, *result);
}
