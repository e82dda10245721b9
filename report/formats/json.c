/* The JSON report. Scripts and stored reports depend on it: add keys, but never rename, retype or
 * remove one, and keep schemas/report.schema.json in step. What was not measured is null. */
#include "report/formats/formats.h"
#include "rules/engine/name_glob.h"

static void write_health(JsonOut *json, const Report *report) {
    const Results *results = report->results;
    const Evidence *evidence = &results->evidence;
    const uint64_t *counts = evidence->problems.counts;
    json_open(json, "health", '{');
    json_count(json, "records", evidence_records(evidence));
    json_count(json, "signposts", evidence->signposts);
    json_count(json, "malformed", counts[PROBLEM_MALFORMED]);
    json_count(json, "lossNotices", counts[PROBLEM_LOSS]);
    json_number(json, "lost",
                counts[PROBLEM_LOSS] && !evidence->lost ? NAN : (double)evidence->lost);
    json_count(json, "private", counts[PROBLEM_PRIVATE]);
    json_count(json, "late", counts[PROBLEM_LATE]);
    json_count(json, "unpaired", tables_unpaired(&results->tables));
    json_number(json, "samplingShare", report_sampled_share(report));
    json_bool(json, "complete", results_are_complete(results));
    json_open(json, "hangsFrom", '[');
    for (HangEvidence kind = 0; hang_evidence_names[kind]; kind++)
        if (evidence_shows_hangs(evidence, kind))
            json_string(json, NULL, hang_evidence_names[kind]);
    json_close(json, ']');
    problems_write_json(json, evidence->problems.all);
    json_strings(json, "hints", &results->hints);
    json_close(json, '}');
}

static void open_topic(JsonOut *json, const Topic *topic, uint64_t count) {
    json_open(json, NULL, '{');
    json_text(json, "subsystem", topic->subsystem);
    json_text(json, "category", topic->category);
    json_text(json, "name", topic->name);
    json_count(json, "count", count);
}

static void write_percentiles(JsonOut *json, Series *series) {
    json_number(json, "p50Ms", series_percentile(series, 50));
    json_number(json, "p95Ms", series_percentile(series, 95));
    json_number(json, "p99Ms", series_percentile(series, 99));
    json_number(json, "maxMs", series->count ? series->max : NAN);
}

static void write_spread(JsonOut *json, Series *series) {
    json_open(json, "decilesMs", '[');
    for (unsigned percent = 10; series->count && percent < 100; percent += 10)
        json_number(json, NULL, series_percentile(series, percent));
    json_close(json, ']');
}

static void write_occurrence(JsonOut *json, const char *key, const Report *report,
                             Occurrence interval) {
    Buf source = {0};
    evidence_write_line(&source, &report->results->evidence, interval.input, interval.line);
    json_open(json, key, '{');
    json_number(json, "durationMs",
                interval.is_report && interval.end_ns == interval.start_ns
                    ? NAN
                    : occurrence_ms(&interval));
    json_stamp(json, "time", interval.stamp);
    json_string(json, "source", source.n ? buf_cstr(&source) : NULL);
    json_close(json, '}');
    buf_free(&source);
}

static void write_slowest(JsonOut *json, const Report *report, const Tally *tally) {
    json_open(json, "slowest", '[');
    for (size_t i = 0; i < SLOWEST_KEPT && tally->slowest[i]; i++)
        write_occurrence(json, NULL, report, occurrence_of(tally->slowest[i]));
    json_close(json, ']');
}

static void write_app_versions(JsonOut *json, const CauseGroup *group) {
    json_open(json, "appVersions", '[');
    VEC_EACH (MapEntry *const, entry, group->app_versions.entries) {
        json_open(json, NULL, '{');
        json_tagged(json, "version", TEXT_VERSION, (*entry)->key);
        json_count(json, "count", (uint64_t)(*entry)->number);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_causes(JsonOut *json, const Report *report) {
    CauseGroups groups = report->causes;
    json_open(json, "causes", '[');
    VEC_EACH (const CauseGroup, group, groups) {
        const Occurrence *worst = &group->worst;
        open_topic(json,
                   &(Topic){.subsystem = worst->subsystem,
                            .category = worst->category,
                            .name = worst->name},
                   group->count);
        json_number(json, "totalMs",
                    group->worst.is_report && !group->total_ns ? NAN : ns_to_ms(group->total_ns));
        cause_write_json(json, &group->cause);
        write_occurrence(json, "worst", report, group->worst);
        if (group->worst.is_report)
            write_app_versions(json, group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_launch(JsonOut *json, const Launch *launch) {
    json_open(json, NULL, '{');
    json_text(json, "process", launch->process.name);
    json_number(json, "durationMs", ns_to_ms(launch->end_ns - launch->start_ns));
    json_number(json, "beforeMainMs",
                launch->before_main_ns ? ns_to_ms(launch->before_main_ns) : NAN);
    json_open(json, "phases", '[');
    VEC_EACH (const LaunchPhase, phase, launch->phases) {
        json_open(json, NULL, '{');
        json_text(json, "name", phase->name);
        json_number(json, "durationMs", ns_to_ms(phase->duration_ns));
        json_close(json, '}');
    }
    json_close(json, ']');
    cause_write_member(json, launch->cause);
    json_close(json, '}');
}

static void write_launches(JsonOut *json, Launches launches) {
    if (!launches.n)
        return;
    json_open(json, "launches", '[');
    VEC_EACH (Launch *const, launch, launches)
        write_launch(json, *launch);
    json_close(json, ']');
}

static void write_hitches(JsonOut *json, const HitchTime *hitches) {
    if (!hitches->is_recorded) {
        json_raw(json, "hitches", "null");
        return;
    }
    json_open(json, "hitches", '{');
    json_count(json, "count", hitches->count);
    json_number(json, "totalMs", hitches->total_ms);
    json_number(json, "msPerSecond", hitches->total_ms / hitches->span_ms * 1000);
    json_close(json, '}');
}

static void write_next_step(JsonOut *json, const Report *report) {
    Buf step = {0};
    json_string(json, "next", report_write_next_step(&step, report).p ? buf_cstr(&step) : NULL);
    buf_free(&step);
}

static bool may_stay_open(const RuleSet *rules, const Topic *topic) {
    VEC_EACH (Rule *const, rule, rules->rules)
        if ((*rule)->unfinished_passes && (*rule)->from.n &&
            globs_match(&(*rule)->from, topic->name))
            return true;
    return false;
}

static void write_interval(JsonOut *json, const Report *report, Tally *tally) {
    static const PairingState unpaired[] = {PAIRING_OPEN, PAIRING_ORPHAN, PAIRING_RESTARTED,
                                            PAIRING_EVICTED};
    Series *series = &tally->durations_ms;
    const NameProfiles *profiles = &report->results->causes.by_name;
    open_topic(json, tally->topic, tally->pairings[PAIRING_PAIRED]);
    if (subsystem_is_apples(tally->topic->subsystem))
        json_bool(json, "named", !tally->topic->is_apples);
    for (size_t i = 0; i < COUNT_OF(unpaired); i++)
        json_count(json, pairing_names[unpaired[i]], tally->pairings[unpaired[i]]);
    if (tally_unended(tally)) {
        json_number(json, "longestUnendedMs", ns_to_ms(tally->longest_unended_ns));
        json_bool(json, "neverEnds",
                  tally_never_ends(tally) && !may_stay_open(report->results->rules, tally->topic));
    }
    json_number(json, "resolutionMs", tally->resolution_ns ? ns_to_ms(tally->resolution_ns) : NAN);
    json_number(json, "sumMs", series->count ? round(series->sum * 1e6) / 1e6 : NAN);
    json_number(json, "minMs", series->count ? series->min : NAN);
    write_percentiles(json, series);
    json_open(json, "outcomes", '{');
    for (size_t i = 0; tally_has_outcomes(tally) && i < tally->outcomes.n; i++) {
        Outcome *outcome = &tally->outcomes.at[i];
        json_key(json, redact(json->redactor, TEXT_WORD, outcome->name));
        json_open(json, NULL, '{');
        json_count(json, "count", outcome->count);
        json_count(json, "orphan", outcome->orphans);
        write_percentiles(json, &outcome->durations_ms);
        name_profile_write_json(json, profiles, tally->topic, outcome->name);
        json_close(json, '}');
    }
    json_close(json, '}');
    write_slowest(json, report, tally);
    write_spread(json, series);
    name_profile_write_json(json, profiles, tally->topic, STR(""));
    json_close(json, '}');
}

static void write_regress(JsonOut *json, const RuleResult *result) {
    const Rule *rule = result->rule;
    json_open(json, "regress", '{');
    VEC_EACH (const Regress, regress, rule->regress) {
        json_key(json, rule->show.at[regress->label].name);
        json_string(json, NULL, regress->is_up ? "up" : "down");
    }
    json_close(json, '}');
    json_open(json, "ranges", '{');
    VEC_EACH (const Regress, regress, rule->regress) {
        json_key(json, rule->show.at[regress->label].name);
        json_open(json, NULL, '{');
        json_number(json, "min", result->smallest[regress->label]);
        json_number(json, "max", result->largest[regress->label]);
        json_bool(json, "total", regress->is_total);
        json_bool(json, "duration", rule->show.at[regress->label].expr->time_power == 1);
        json_bool(json, "timed", regress->is_timed);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_rule(JsonOut *json, const Report *report, const RuleResult *result) {
    static const Verdict counted[] = {VERDICT_PASS, VERDICT_WARN, VERDICT_FAIL, VERDICT_UNKNOWN};
    json_open(json, NULL, '{');
    json_text(json, "id", result->rule->id);
    json_string(json, "verdict", verdict_names[result->verdict]);
    json_string(json, "message", result_reason(result));
    json_bool(json, "skipped", result_is_skipped(result));
    json_bool(json, "gates", rule_gates(result->rule));
    Buf unjudged = {0};
    result_write_unjudged(&unjudged, result);
    json_string(json, "unjudged", unjudged.n ? buf_cstr(&unjudged) : NULL);
    buf_free(&unjudged);
    json_open(json, "counts", '{');
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        json_count(json, verdict_names[counted[i]], result->counts[counted[i]]);
    json_close(json, '}');
    if (result->rule->regress.n)
        write_regress(json, result);
    json_open(json, "rows", '[');
    VEC_EACH (Row *const, row, result->rows) {
        json_open(json, NULL, '{');
        row_write_json(json, *row, report_cause_of(report, *row));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_actions(JsonOut *json, const Actions *actions) {
    json_open(json, "actions", '[');
    VEC_EACH (const ActionResult, action, actions->kept) {
        json_open(json, NULL, '{');
        action_write_json(json, action);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "actionCounts", '{');
    for (size_t i = 0; i < ACTION_STATUS_COUNT; i++)
        json_count(json, action_status_names[i], actions->counts[i]);
    json_close(json, '}');
}

static void write_report(JsonOut *json, const Report *report) {
    const Results *results = report->results;
    json_count(json, "version", 1);
    bool is_unsure = results->verdict == VERDICT_PASS && report_is_unsure(report);
    json_string(json, "verdict", verdict_names[is_unsure ? VERDICT_UNKNOWN : results->verdict]);
    labels_write_json(json, report->labels);
    write_health(json, report);
    write_causes(json, report);
    write_launches(json, report->results->evidence.profiles.launches);
    write_next_step(json, report);
    write_hitches(json, &results->hitches);
    json_open(json, "intervals", '[');
    VEC_EACH (Tally *const, tally, results->tables.all)
        if (tally_intervals(*tally))
            write_interval(json, report, *tally);
    json_close(json, ']');
    json_open(json, "events", '[');
    VEC_EACH (Tally *const, tally, results->tables.all) {
        if (!(*tally)->events)
            continue;
        open_topic(json, (*tally)->topic, (*tally)->events);
        json_close(json, '}');
    }
    json_close(json, ']');
    test_metrics_write_json(json, &results->tables.test_metrics);
    json_open(json, "rules", '[');
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        write_rule(json, report, *result);
    json_close(json, ']');
    write_actions(json, report->actions);
    json_close(json, '}');
}

void report_write_json(Buf *out, Redactor *redactor, const Report *report) {
    JsonOut json = {.out = out, .redactor = redactor, .indented_depth = 4};
    json_open(&json, NULL, '{');
    write_report(&json, report);
}

void report_write_json_line(Buf *out, Redactor *redactor, const Report *report) {
    JsonOut json = {.out = out, .redactor = redactor};
    json_open(&json, NULL, '{');
    json_string(&json, "type", "report");
    write_report(&json, report);
}
