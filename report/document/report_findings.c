/* A report's findings and doubts. */
#include "analyzer/model/cause_text.h"
#include "report/document/cause_parts.h"
#include "report/document/report_parts.h"

/* Past MOST_LISTED, a rule lists only its worst. Those not listed still show their messages on the
 * timeline, up to MOST_PINNED. */
enum { MOST_LISTED = 600, MOST_PINNED = 5000 };
/* So many sums stand as findings of their own, where a format folds a rule's others away. */
enum { MOST_UNFOLDED = 5 };

/* Otherwise its message is "still open after", and the limit. */
static bool hides_its_timer(const Rule *rule) {
    return rule->has_timer && !rule->grouped && (rule->say.n || rule->unfinished_passes);
}

/* "p95 > budget: p95 is 300 ms, the limit is 250 ms" */
static void write_condition(Buf *out, const Row *row) {
    if (row->compared_values) {
        /* With no `say`, the message quotes the condition. */
        if (row->rule->say.n)
            buf_printf(out, "%.*s%s", STR_ARG(row->condition), *row->compared_values ? ": " : "");
        buf_adds(out, row->compared_values);
    } else if (hides_its_timer(row->rule)) {
        buf_adds(out, "the limit is ");
        write_duration(out, ns_to_ms(row->rule->delay_ns));
    }
}

/* "also at 14:02:19.900  app.log:5; 14:02:21.000  app.log:9; and more" */
static void write_other_offenders(Buf *out, const Row *row) {
    enum { MOST_WRITTEN = 3 };
    if (rule_has_per(row->rule))
        return;
    for (size_t i = 1; i < MIN_OF(row->offenders.n, (size_t)MOST_WRITTEN); i++) {
        const Offender *offender = &row->offenders.at[i];
        buf_adds(out, i > 1 ? "; " : "also at ");
        row_write_place(
            out, &(Row){.stamp = offender->stamp, .file = offender->file, .line = offender->line});
    }
    if (row->offenders.n > MOST_WRITTEN)
        buf_adds(out, "; and more");
}

/* "3 of 40: " */
static void write_row_counts(Buf *out, const RuleResult *result) {
    if (result_row_count(result) <= 1 && result->rule->grouped)
        return;
    write_count(out, result->counts[result->verdict]);
    buf_adds(out, " of ");
    write_count(out, result_row_count(result));
    if (result->counts[VERDICT_UNKNOWN])
        buf_printf(out, " (%llu unknown)", (unsigned long long)result->counts[VERDICT_UNKNOWN]);
    buf_adds(out, ": ");
}

static void add_cause(ReportBuilder *builder, Entry *entry, const Row *row) {
    const Cause *cause = report_cause_of(builder->report, row);
    if (!cause)
        return;
    static const char *const labels[] = {
        [POSSIBLE] = "possible cause", [LIKELY] = "likely cause", [CERTAIN] = "cause"};
    Buf text = {0};
    cause_describe(&text, cause);
    document_add_detail(builder->document, entry, labels[cause_certainty(cause)], &text);
    entry_add_cause_details(builder->document, entry, cause);
}

/* "37 times drop in Board.save(), 41 s in all; the worst: " */
static void write_sum(Buf *out, const LikeFindings *like) {
    const Row *worst = like->worst;
    if (like->count == 1)
        return;
    write_count(out, like->count);
    buf_printf(out, " times %.*s", STR_ARG(worst->topic->name));
    if (worst->cause && blame_has_culprit(&worst->cause->blame))
        buf_printf(out, " in %.*s", STR_ARG(worst->cause->blame.culprit.function));
    if (like->total_ms > 0) {
        buf_adds(out, ", ");
        write_duration(out, like->total_ms);
        buf_adds(out, " in all");
    }
    buf_adds(out, "; the worst: ");
}

/* `like` is NULL unless the row stands for a sum. */
static Entry finding_of(ReportBuilder *builder, const RuleResult *result, const Row *row,
                        const LikeFindings *like, bool is_first) {
    Document *document = builder->document;
    Entry entry = {.kind = ENTRY_FINDING,
                   .verdict = row->verdict,
                   .label = str_of(verdict_shout(row->verdict)),
                   .name = result->rule->id,
                   .source = source_of_cause(report_cause_of(builder->report, row))};
    if (!entry.source.file.n) {
        entry.source = source_line_below_here(str_of(row->file), row->line);
        entry.source.file =
            str_keep_tagged(&builder->document->arena, TEXT_INPUT, entry.source.file);
    }
    Buf text = {0};
    if (is_first)
        write_row_counts(&text, result);
    if (like)
        write_sum(&text, like);
    buf_adds(&text, row->message);
    entry.text = document_keep(document, &text);
    row_write_place(&text, row);
    entry.place = document_keep(document, &text);
    if (!is_first)
        return entry;
    write_condition(&text, row);
    document_add_detail(document, &entry, NULL, &text);
    write_other_offenders(&text, row);
    document_add_detail(document, &entry, NULL, &text);
    VEC_EACH (char *const, line, row->context)
        ARENA_PUSH(&document->arena, entry.excerpt, str_of(*line));
    return entry;
}

static PageLink pin_finding(ReportBuilder *builder, const Row *row) {
    if (!builder->has_timeline || row->stamp.kind == STAMP_NONE)
        return (PageLink){0};
    return (PageLink){"pin", pins_add_finding(&builder->pins, row, true)};
}

static void add_rule(ReportBuilder *builder, size_t place, PageLink worst, size_t most_pinned) {
    const RuleResult *result = builder->report->results->by_rule.at[place];
    const Room *room = &builder->document->room;
    RowList rows = findings_worst_first(result);
    size_t earlier = builder->document->entries.n;
    size_t spare = earlier < MOST_LISTED ? MOST_LISTED - earlier : 1;
    FindingSums sums = finding_sums(result);
    size_t wanted = room->findings_per_rule;
    if (sums.n && !room->isolates_findings)
        wanted = MIN_OF(sums.n, room->lines);
    size_t listed = MIN_OF(rows.n, MIN_OF(spare, wanted));
    size_t unfolded = room->isolates_findings
                          ? MAX_OF(MIN_OF(MIN_OF(sums.n, listed), (size_t)MOST_UNFOLDED), 1)
                          : 1;
    Buf step = {0};
    const Row *advised = rule_write_next_step(&step, builder->report, result);
    for (size_t i = 0; i < listed; i++) {
        Entry entry =
            finding_of(builder, result, rows.at[i], i < sums.n ? sums.at[i] : NULL, i == 0);
        entry.check = place + 1;
        entry.link = i ? pin_finding(builder, rows.at[i]) : worst;
        entry.continues = i >= unfolded;
        if (i + 1 == unfolded)
            entry.unlisted = result->counts[VERDICT_FAIL] + result->counts[VERDICT_WARN] - listed;
        if (room->isolates_findings)
            add_cause(builder, &entry, rows.at[i]);
        if (room->isolates_findings && rows.at[i] == advised)
            document_add_detail(builder->document, &entry, "next", &step);
        document_add(builder->document, entry);
    }
    for (size_t i = listed; i < MIN_OF(rows.n, most_pinned); i++)
        if (rows.at[i]->stamp.kind != STAMP_NONE)
            VEC_PUSH(builder->unlisted, rows.at[i]);
    buf_free(&step);
    free(sums.at);
    free(rows.at);
}

/* Each rule's worst is pinned before any rule's second. */
void report_add_findings(ReportBuilder *builder) {
    const Results *results = builder->report->results;
    RulePlaces places = rules_with_findings(results);
    VEC(PageLink) worst = {0};
    VEC_EACH (const size_t, place, places) {
        RowList rows = findings_worst_first(results->by_rule.at[*place]);
        VEC_PUSH(worst, rows.n ? pin_finding(builder, rows.at[0]) : (PageLink){0});
        free(rows.at);
    }
    for (size_t i = 0; i < worst.n; i++)
        add_rule(builder, places.at[i], worst.at[i], MOST_PINNED / worst.n);
    free(worst.at);
    free(places.at);
}

/* `check` is 0 for a doubt about the whole capture. */
static void add_doubt(ReportBuilder *builder, size_t check, Buf *text) {
    const RuleResults *rules = &builder->report->results->by_rule;
    Entry entry = {.kind = ENTRY_DOUBT,
                   .verdict = VERDICT_UNKNOWN,
                   .label = str_of(verdict_shout(VERDICT_UNKNOWN)),
                   .name = check ? rules->at[check - 1]->rule->id : STR("capture"),
                   .text = document_keep(builder->document, text),
                   .check = check};
    if (entry.text.n)
        document_add(builder->document, entry);
}

static size_t check_of(const Results *results, const Problem *problem) {
    for (size_t i = 0; i < results->by_rule.n; i++)
        if (str_eq(results->by_rule.at[i]->rule->id, problem->place.rule))
            return i + 1;
    return 0;
}

static void add_refusal(ReportBuilder *builder, const Problem *problem) {
    const Results *results = builder->report->results;
    size_t check = check_of(results, problem);
    const RuleResult *result = check ? results->by_rule.at[check - 1] : NULL;
    Buf text = {0};
    problem_write(&text, problem);
    if (result && result->verdict != VERDICT_UNKNOWN && result->counts[VERDICT_UNKNOWN]) {
        buf_adds(&text, " (");
        result_write_unknown_rows(&text, result);
        buf_addc(&text, ')');
    }
    add_doubt(builder, check, &text);
}

/* The first line of a failing rule counts its unknown rows already. */
static void write_unjudged(Buf *out, const RuleResult *result) {
    bool only_acts = !rule_judges(result->rule) && !result->rule->show.n;
    if (only_acts || result_is_skipped(result) || result_refusal(result))
        return;
    if (result->verdict == VERDICT_UNKNOWN)
        buf_adds(out, result->why_unknown);
    else if (result->verdict != VERDICT_FAIL &&
             (result_problems(result).n || result->rule->need.expr))
        result_write_unjudged(out, result);
}

void report_add_doubts(ReportBuilder *builder) {
    const Results *results = builder->report->results;
    VEC_EACH (Problem *const, problem, results->evidence.problems.all)
        if ((*problem)->is_refusal)
            add_refusal(builder, *problem);
    for (size_t i = 0; i < results->by_rule.n; i++) {
        Buf text = {0};
        write_unjudged(&text, results->by_rule.at[i]);
        add_doubt(builder, i + 1, &text);
    }
}
