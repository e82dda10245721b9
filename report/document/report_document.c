/* The document of `report`, `trace` and `live`: its headline, its notes, and the order of it all.
 */
#include "report/document/report_parts.h"

/* "1 failed, 1 warned, 9 passed" */
static void write_counts(Buf *list, const Results *results) {
    list_add_count(list, results_count(results, VERDICT_FAIL), "failed");
    list_add_count(list, results_count(results, VERDICT_WARN), "warned");
    list_add_count(list, results_count(results, VERDICT_UNKNOWN), "unknown");
    list_add_count(list, results_count(results, VERDICT_PASS), "passed");
    if (!list->n) {
        if (tables_count_hangs(&results->tables))
            write_counted(list, tables_count_hangs(&results->tables), "hang");
        buf_separate(list, "; ");
        buf_adds(list, results_are_empty(results) ? "nothing to judge"
                       : results->rules->rules.n  ? "no rule warns or fails"
                                                  : "no rules to judge by");
    }
    const Evidence *evidence = &results->evidence;
    if (evidence->hangs_left_out.n)
        buf_adds(list, evidence->hangs_left_out.n == 1 ? "; a hang was left out"
                                                       : "; hangs were left out");
    if (!results_are_complete(results))
        buf_adds(list, "; evidence incomplete");
    else if (results_have_doubts(results) && !results_count(results, VERDICT_UNKNOWN) &&
             results->verdict != VERDICT_FAIL)
        buf_adds(list, "; not all was judged");
}

/* What the inputs cover together, less the gaps between them; 0 if it is not known. */
static int64_t capture_length_ns(const Evidence *evidence) {
    int64_t first_ns, last_ns, total_ns = 0;
    bool has_clock = false;
    VEC_EACH (Input *const, input, evidence->inputs) {
        if (!(*input)->has_time || (*input)->lacks_clock)
            continue;
        has_clock = true;
        total_ns = MIN_OF(total_ns, TIME_LIMIT_NS / 8) + (*input)->last_ns - (*input)->first_ns;
    }
    return has_clock && evidence_extent(evidence, &first_ns, &last_ns)
               ? MIN_OF(last_ns - first_ns, total_ns)
               : 0;
}

/* "drag.ndjson: 48,211 records in 94.2 s" */
static void write_inputs(Buf *out, const Report *report) {
    const Evidence *evidence = &report->results->evidence;
    write_input_line(out, evidence->inputs.at[0]->name, 0);
    if (evidence->inputs.n > 1)
        buf_printf(out, " and %zu more", evidence->inputs.n - 1);
    buf_adds(out, ": ");
    write_counted(out, evidence_records(evidence), "record");
    if (!capture_length_ns(evidence))
        return;
    buf_adds(out, " in ");
    write_duration(out, ns_to_ms(capture_length_ns(evidence)));
}

static Headline headline_of(Document *document, const Report *report) {
    const Results *results = report->results;
    Verdict verdict = results->status == STATUS_UNKNOWN ? VERDICT_UNKNOWN : results->verdict;
    if (verdict == VERDICT_PASS && !results_count(results, VERDICT_PASS))
        verdict = VERDICT_INFO;
    Headline headline = {.verdict = verdict, .word = str_of(verdict_shout(verdict))};
    if (report->status == STATUS_ERROR)
        headline = (Headline){.verdict = VERDICT_FAIL, .word = STR("ERROR")};
    Buf text = {0};
    write_counts(&text, results);
    headline.text = document_keep(document, &text);
    write_inputs(&text, report);
    headline.aside = document_keep(document, &text);
    return headline;
}

static Soundness soundness_of(const Results *results) {
    if (!results_are_complete(results) || results_are_empty(results))
        return EVIDENCE_INCOMPLETE;
    return tables_unpaired(&results->tables) ? EVIDENCE_UNPAIRED : EVIDENCE_SOUND;
}

/* A warning fails only if the exit status says so too. */
static Check check_of(const Report *report, const RuleResult *result) {
    Check check = {.group = report->results->rules->files.at[result->rule->file]->name,
                   .name = result->rule->id,
                   .reason = str_of(result->why_unknown)};
    if (result->verdict == VERDICT_FAIL ||
        (result->verdict == VERDICT_WARN && report->warnings_fail))
        check.state = CHECK_FAILED;
    else if (result->verdict == VERDICT_UNKNOWN)
        check.state = CHECK_SKIPPED;
    return check;
}

/* Like a cause, it stands beside the name of its interval. */
static void add_next_step(Document *document, const Report *report) {
    Buf text = {0};
    Str name = report_write_next_step(&text, report);
    if (name.p)
        document_add(document, (Entry){.kind = ENTRY_STEP,
                                       .verdict = VERDICT_INFO,
                                       .label = STR("NEXT"),
                                       .name = name,
                                       .text = document_keep(document, &text)});
}

/* As in the `apple` pack. */
static const char *band_of(double ms_per_s) {
    static const struct {
        double most;
        const char *name;
    } bands[] = {{10, "good"}, {25, "warning"}, {50, "critical"}};
    for (size_t i = 0; i < COUNT_OF(bands); i++)
        if (ms_per_s <= bands[i].most)
            return bands[i].name;
    return "severe";
}

/* "3.2 ms/s of hitches: 4 hitches, 96 ms in 30 s" */
static void write_hitch_ratio(Buf *out, const Report *report) {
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
    if (hitches->span_ms > 0 && !report->results->rules->rules.n)
        buf_printf(out, "; Apple's band for that is \"%s\"",
                   band_of(hitches->total_ms / hitches->span_ms * 1000));
}

/* "2 ok, 37 replaced" */
static void write_action_counts(Buf *list, const Actions *actions) {
    list_add_count(list, actions->counts[ACTION_OK] - actions->found_nothing, "ok");
    list_add_count(list, actions->found_nothing, "found no cause");
    for (size_t i = ACTION_OK + 1; i < ACTION_STATUS_COUNT; i++)
        list_add_count(list, actions->counts[i], action_status_names[i]);
}

static void add_answers(ReportBuilder *builder) {
    Document *document = builder->document;
    Buf text = {0};
    document_start_section(document, "");
    report_add_findings(builder);
    report_add_causes(builder);
    report_add_actions(builder);
    const Results *results = builder->report->results;
    if (!document->room.isolates_findings ||
        !(results_count(results, VERDICT_FAIL) + results_count(results, VERDICT_WARN)))
        add_next_step(document, builder->report);
    write_hitch_ratio(&text, builder->report);
    document_add_text(document, ENTRY_MEASURE, "HITCHES", &text);
    report_add_doubts(builder);
    write_action_counts(&text, builder->report->actions);
    document_add_text(document, ENTRY_NOTE, "actions", &text);
}

double report_sampled_share(const Report *report) {
    int64_t total_ns = capture_length_ns(&report->results->evidence);
    return total_ns ? fmin((double)report->results->tables.sampling.total_ns / (double)total_ns, 1)
                    : NAN;
}

static void add_even_zero(Buf *list, uint64_t count, const char *word) {
    buf_separate(list, ", ");
    write_count(list, count);
    buf_printf(list, " %s", word);
}

/* "0 lost, 0 unpaired, 0 private, 0 unreadable" */
static void write_health(Buf *out, const Report *report) {
    const Results *results = report->results;
    const Evidence *evidence = &results->evidence;
    const uint64_t *counts = evidence->problems.counts;
    if (counts[PROBLEM_LOSS] && !evidence->lost)
        buf_adds(out, "some");
    else
        write_count(out, evidence->lost);
    buf_adds(out, " lost");
    add_even_zero(out, tables_unpaired(&results->tables), "unpaired");
    add_even_zero(out, counts[PROBLEM_PRIVATE], "private");
    add_even_zero(out, counts[PROBLEM_MALFORMED], "unreadable");
    list_add_count(out, counts[PROBLEM_LATE], "late");
    if (report_sampled_share(report) > 0)
        buf_printf(out, "; %.0f %% of it under sampling, which slows the app",
                   ceil(report_sampled_share(report) * 100));
}

static void write_skipped(Buf *out, const Report *report) {
    size_t count = 0;
    VEC_EACH (const RuleResult *const, result, report->results->by_rule)
        if (result_is_skipped(*result))
            buf_printf(out, "%s%.*s", count++ ? ", " : "", STR_ARG((*result)->rule->id));
    if (count)
        buf_printf(out, " (nothing here for %s to judge)", count == 1 ? "it" : "them");
}

static void write_apples(Buf *out, const Tables *tables) {
    if (tables->all.n == tables->sorted.n)
        return;
    write_counted(out, tables->all.n - tables->sorted.n, "name");
    buf_adds(out, " of Apple's own signposts; --format json has them");
}

static void add_notes(Document *document, const Report *report) {
    const Results *results = report->results;
    Buf text = {0};
    document_start_section(document, "");
    write_health(&text, report);
    document_add_text(document, ENTRY_NOTE, "capture", &text);
    write_skipped(&text, report);
    document_add_text(document, ENTRY_NOTE, "skipped", &text);
    write_apples(&text, &results->tables);
    document_add_text(document, ENTRY_NOTE, "not shown", &text);
    for (size_t i = results->refusal_hints; i < results->hints.n; i++) {
        buf_adds(&text, results->hints.at[i]);
        document_add_text(document, ENTRY_NOTE, "hint", &text);
    }
}

void document_build_report(Document *document, const Report *report) {
    ReportBuilder builder = {.document = document,
                             .report = report,
                             .has_timeline =
                                 document->room.has_figures && figure_has_timeline(report)};
    document->author = "spwatch";
    document->subject = "capture";
    document->has_colour = report->colour;
    document->screen_width = report->screen_width;
    document->headline = headline_of(document, report);
    document->soundness = soundness_of(report->results);
    document->is_error = report->status == STATUS_UNKNOWN || report->status == STATUS_ERROR;
    VEC_EACH (const RuleResult *const, result, report->results->by_rule)
        VEC_PUSH(document->checks, check_of(report, *result));

    add_answers(&builder);
    Buf html = {0};
    if (document->room.has_figures) {
        VEC_EACH (const Row *, row, builder.unlisted)
            pins_add_finding(&builder.pins, *row, false);
        figure_write_timeline(&html, report);
        document_add_text(document, ENTRY_FIGURE, NULL, &html);
        report_add_action_figures(&builder);
    }
    report_add_rule_values(&builder);
    report_add_tallies(&builder);
    report_add_other_causes(&builder);
    add_notes(document, report);
    /* The timeline's data comes last, since every part may add pins. */
    if (builder.has_timeline)
        capture_data_write(&html, report, &builder.pins, &builder.causes);
    document_add_text(document, ENTRY_FIGURE, NULL, &html);
    pins_free(&builder.pins);
    free(builder.causes.at);
    free(builder.unlisted.at);
}
