#include "report/summary.h"

#include "analyzer/base/child.h"

const char *verdict_shout(Verdict verdict) {
    static const char *const words[] = {
        [VERDICT_FAIL] = "FAIL",       [VERDICT_WARN] = "WARN", [VERDICT_PASS] = "PASS",
        [VERDICT_UNKNOWN] = "UNKNOWN", [VERDICT_INFO] = "INFO",
    };
    return words[verdict];
}

const char *verdict_colour(Verdict verdict) {
    static const char *const codes[] = {
        [VERDICT_FAIL] = "\033[1;31m", [VERDICT_WARN] = "\033[1;33m",
        [VERDICT_PASS] = "\033[1;32m", [VERDICT_UNKNOWN] = "\033[1;35m",
        [VERDICT_INFO] = "\033[1m",
    };
    return codes[verdict];
}

Headline summary_headline(const Report *report) {
    const Results *results = report->results;
    if (report->status == STATUS_ERROR)
        return (Headline){"ERROR", VERDICT_FAIL};
    Verdict verdict = results->status == STATUS_UNKNOWN ? VERDICT_UNKNOWN : results->verdict;
    if (verdict == VERDICT_PASS && !results_count(results, VERDICT_PASS))
        verdict = VERDICT_INFO;
    return (Headline){verdict_shout(verdict), verdict};
}

static uint64_t count_hangs(const Tables *tables) {
    uint64_t count = 0;
    VEC_EACH (Tally *const, tally, tables->sorted)
        if (str_is((*tally)->topic->name, "hang"))
            count += tally_intervals(*tally);
    return count;
}

static void add_even_zero(Buf *list, uint64_t count, const char *word) {
    buf_separate(list, ", ");
    write_count(list, count);
    buf_printf(list, " %s", word);
}

void summary_add_count(Buf *list, uint64_t count, const char *word) {
    if (count)
        add_even_zero(list, count, word);
}

static void move_to(Buf *out, Buf *text) {
    buf_add(out, buf_str(text));
    buf_free(text);
}

void summary_counts(Buf *out, const Report *report) {
    const Results *results = report->results;
    Buf list = {0};
    summary_add_count(&list, results_count(results, VERDICT_FAIL), "failed");
    summary_add_count(&list, results_count(results, VERDICT_WARN), "warned");
    summary_add_count(&list, results_count(results, VERDICT_UNKNOWN), "unknown");
    summary_add_count(&list, results_count(results, VERDICT_PASS), "passed");
    if (!list.n && count_hangs(&results->tables)) {
        write_counted(out, count_hangs(&results->tables), "hang");
        buf_adds(out, "; ");
    }
    if (!list.n)
        buf_adds(&list, results_are_empty(results) ? "nothing to judge"
                        : results->rules->rules.n  ? "no rule warns or fails"
                                                   : "no rules to judge by");
    if (!results_are_complete(results))
        buf_adds(&list, "; evidence incomplete");
    else if (results_have_doubts(results) && !results_count(results, VERDICT_UNKNOWN) &&
             results->verdict != VERDICT_FAIL)
        buf_adds(&list, "; not all was judged");

    move_to(out, &list);
}

/* What the inputs cover together, less the gaps between them; 0 if it is not known. */
static int64_t length_ns(const Evidence *evidence) {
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

void summary_inputs(Buf *out, const Report *report) {
    const Evidence *evidence = &report->results->evidence;
    buf_adds(out, evidence->inputs.at[0]->name);
    if (evidence->inputs.n > 1)
        buf_printf(out, " and %zu more", evidence->inputs.n - 1);
    buf_adds(out, ": ");
    write_counted(out, evidence_records(evidence), "record");
    if (!length_ns(evidence))
        return;
    buf_adds(out, " in ");
    write_duration(out, ns_to_ms(length_ns(evidence)));
}

double summary_sampled_share(const Report *report) {
    int64_t total_ns = length_ns(&report->results->evidence);
    return total_ns ? fmin((double)report->results->tables.sampling.total_ns / (double)total_ns, 1)
                    : NAN;
}

void summary_health(Buf *out, const Report *report) {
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
    summary_add_count(out, counts[PROBLEM_LATE], "late");
    if (summary_sampled_share(report) > 0)
        buf_printf(out, "; %.0f %% of it under sampling, which slows the app",
                   ceil(summary_sampled_share(report) * 100));
}

static int worst_first(const void *a, const void *b) {
    return row_is_worse(*(Row *const *)a, *(Row *const *)b) ? -1 : 1;
}

typedef VEC(const Row *) RowList;

static RowList rows_worst_first(const RuleResult *result) {
    RowList rows = {0};
    VEC_EACH (Row *const, row, result->rows)
        VEC_PUSH(rows, *row);
    VEC_SORT(rows, worst_first);
    return rows;
}

static char *finding_text(const RuleResult *result, const Row *row, bool is_first) {
    Buf text = {0};
    if (is_first && (result_row_count(result) > 1 || !result->rule->grouped)) {
        write_count(&text, result->counts[result->verdict]);
        buf_adds(&text, " of ");
        write_count(&text, result_row_count(result));
        if (result->counts[VERDICT_UNKNOWN])
            buf_printf(&text, " (%llu unknown)",
                       (unsigned long long)result->counts[VERDICT_UNKNOWN]);
        buf_adds(&text, ": ");
    }
    buf_adds(&text, row->message);
    return buf_take(&text);
}

static void add_findings(Findings *findings, const RuleResult *result, size_t most) {
    RowList rows = rows_worst_first(result);
    for (size_t i = 0; i < MIN_OF(rows.n, most) && row_is_finding(rows.at[i]); i++) {
        Finding finding = {.id = result->rule->id,
                           .result = result,
                           .row = rows.at[i],
                           .verdict = rows.at[i]->verdict,
                           .is_first = i == 0};
        finding.text = finding_text(result, finding.row, finding.is_first);
        VEC_PUSH(*findings, finding);
    }
    free(rows.at);
}

/* Takes the text, unless it is empty. */
static void add_doubt(Findings *findings, const RuleResult *result, Buf *text) {
    if (text->n)
        VEC_PUSH(*findings, (Finding){.id = result ? result->rule->id : STR("capture"),
                                      .result = result,
                                      .verdict = VERDICT_UNKNOWN,
                                      .is_first = true,
                                      .text = buf_take(text)});
}

static const RuleResult *result_of(const Results *results, const Problem *problem) {
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        if (str_eq((*result)->rule->id, problem->place.rule))
            return *result;
    return NULL;
}

static void add_refusals(Findings *findings, const Results *results) {
    VEC_EACH (Problem *const, problem, results->evidence.problems.all) {
        if (!(*problem)->is_refusal)
            continue;
        Buf text = {0};
        problem_write(&text, *problem, results->evidence.redactor);
        const RuleResult *result = result_of(results, *problem);
        if (result && result->verdict != VERDICT_UNKNOWN && result->counts[VERDICT_UNKNOWN]) {
            buf_adds(&text, " (");
            result_write_unknown_rows(&text, result);
            buf_addc(&text, ')');
        }
        add_doubt(findings, result, &text);
    }
}

/* The first line of a failing rule counts its unknown rows already. */
static void add_unjudged(Findings *findings, const RuleResult *result) {
    bool only_acts = !rule_judges(result->rule) && !result->rule->show.n;
    if (only_acts || result->lacks_records || result_refusal(result))
        return;
    Buf text = {0};
    if (result->verdict == VERDICT_UNKNOWN)
        buf_adds(&text, result->saw_only_edges
                            ? "the capture's edge cut all that it reads, which is excused"
                            : result->why_unknown);
    else if (result->verdict != VERDICT_FAIL &&
             (result_problems(result).n || result->rule->need.expr))
        result_write_unjudged(&text, result);
    add_doubt(findings, result, &text);
}

Findings summary_findings(const Report *report, size_t rows_per_rule) {
    const Results *results = report->results;
    Findings findings = {0};
    for (Verdict verdict = VERDICT_FAIL; verdict_is_finding(verdict); verdict++)
        VEC_EACH (const RuleResult *const, result, results->by_rule)
            if ((*result)->verdict == verdict)
                add_findings(&findings, *result, rows_per_rule);
    add_refusals(&findings, results);
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        add_unjudged(&findings, *result);
    return findings;
}

void summary_skipped(Buf *out, const Report *report) {
    size_t count = 0;
    VEC_EACH (const RuleResult *const, result, report->results->by_rule)
        if (result_is_skipped(*result))
            buf_printf(out, "%s%.*s", count++ ? ", " : "", STR_ARG((*result)->rule->id));
    if (count)
        buf_printf(out, " (nothing here for %s to judge)", count == 1 ? "it" : "them");
}

TextList summary_hints(const Report *report) {
    TextList hints = report->results->hints;
    size_t said = report->results->refusal_hints;
    return (TextList){.at = said ? hints.at + said : hints.at, .n = hints.n - said};
}

size_t findings_count_rows(const Findings *findings) {
    size_t count = 0;
    while (count < findings->n && findings->at[count].row)
        count++;
    return count;
}

void findings_free(Findings *findings) {
    VEC_EACH (Finding, finding, *findings)
        free(finding->text);
    free(findings->at);
}

void summary_place(Buf *out, const Row *row) {
    if (!row)
        return;
    stamp_write_clock(out, row->stamp);
    if (row->file && row->stamp.kind != STAMP_NONE)
        buf_adds(out, "  ");
    row_write_source(out, row);
}

bool summary_has_values(const RuleResult *result) {
    if (!result->rule->grouped ||
        (result->verdict == VERDICT_UNKNOWN && rule_has_per(result->rule)))
        return false;
    VEC_EACH (Row *const, row, result->rows)
        for (size_t i = 0; i < result->rule->show.n; i++)
            if (value_is_known((*row)->values[i]))
                return true;
    return false;
}

void summary_values(Buf *out, const Row *row) {
    for (size_t i = 0; i < row->rule->show.n; i++) {
        const Named *label = &row->rule->show.at[i];
        buf_printf(out, "%s%.*s ", i ? ", " : "", STR_ARG(label->name));
        value_write_readable(out, row->values[i], label->expr->time_power == 1);
    }
}

static void add_values(Grid *grid, NamedList names, const Value *values, size_t *room) {
    for (size_t i = 0; i < names.n && *room; i++) {
        *room -= 1;
        if (value_is_known(values[i]) || values[i].is_lower_bound)
            value_write_readable(grid_cell(grid), values[i], names.at[i].expr->time_power == 1);
        else
            grid_text(grid, STR("-"));
    }
}

Grid summary_rule_grid(const RuleResult *result, size_t most) {
    const Rule *rule = result->rule;
    Grid grid = {0};
    RowList rows = rows_worst_first(result);
    rows.n = MIN_OF(rows.n, most);
    VEC_SORT(rows, rows_in_order);
    if (rule_has_per(rule))
        grid_column(&grid, rule->per.n ? rule->per : STR("window"), false);
    if (rule_judges(rule))
        grid_column(&grid, STR("verdict"), false);
    size_t fixed = grid.width;
    VEC_EACH (const Named, key, rule->by)
        grid_column(&grid, key->name, false);
    for (size_t i = 0; i < rule->show.n; i++)
        grid_column(&grid, rule->show.at[i].name, !isnan(result->largest[i]));
    VEC_EACH (const Row *, row, rows) {
        size_t room = grid.width - fixed;
        if (rule_has_per(rule))
            stamp_write_clock(grid_cell(&grid), (*row)->stamp);
        if (rule_judges(rule))
            grid_text(&grid, str_of(verdict_names[(*row)->verdict]));
        add_values(&grid, rule->by, (*row)->keys, &room);
        add_values(&grid, rule->show, (*row)->values, &room);
    }
    grid.left_out = result_row_count(result) - rows.n;
    free(rows.at);
    return grid;
}

static bool is_worth_reading(const ActionResult *action) {
    if (action->missed_ms > 0)
        return action->missed_ms >= STALL_MS;
    return action->status == ACTION_OK || action->status == ACTION_FAILED ||
           action->status == ACTION_TIMEOUT;
}

ActionList summary_actions(const Actions *actions, ActionOrder order, size_t most) {
    ActionList shown = {0}, later = {0};
    VEC_EACH (const ActionResult, action, actions->kept) {
        if (!is_worth_reading(action))
            continue;
        if (order == ACTIONS_CAUSES_FIRST && !action_has_cause(action))
            VEC_PUSH(later, action);
        else if (action_has_cause(action) || shown.n < most)
            VEC_PUSH(shown, action);
    }
    VEC_EACH (const ActionResult *, action, later)
        VEC_PUSH(shown, *action);
    if (order == ACTIONS_CAUSES_FIRST)
        shown.n = MIN_OF(shown.n, most);
    free(later.at);
    return shown;
}

static void write_start_of_output(Buf *out, const char *output) {
    enum { MOST_BYTES = 200 };
    Str rest = str_trim(str_of(output));
    Str line = str_next(&rest, '\n');
    if (!line.n)
        return;
    buf_printf(out, ": %.*s", STR_ARG(str_head(line, MOST_BYTES)));
    if (rest.n || line.n > MOST_BYTES)
        buf_adds(out, " ...");
}

void summary_action(Buf *out, const ActionResult *action) {
    if (action->status == ACTION_DRY_RUN) {
        buf_adds(out, "would run ");
        argv_write(out, &action->argv);
        if (action->was_stale)
            buf_printf(out, " (%s)", action->message);
    } else if (action->message) {
        buf_adds(out, action->message);
    } else {
        buf_adds(out, "ran ");
        argv_write(out, &action->argv);
        write_start_of_output(out, action->output);
    }
    if (action->file)
        buf_printf(out, "  %s", action->file);
}

void summary_action_counts(Buf *out, const Actions *actions) {
    Buf list = {0};
    summary_add_count(&list, actions->counts[ACTION_OK] - actions->found_nothing, "ok");
    summary_add_count(&list, actions->found_nothing, "found no cause");
    for (size_t i = ACTION_OK + 1; i < ACTION_STATUS_COUNT; i++)
        summary_add_count(&list, actions->counts[i], action_status_names[i]);
    move_to(out, &list);
}
