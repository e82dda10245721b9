/* A report's causes, and what its actions found. */
#include "analyzer/base/number.h"
#include "analyzer/model/cause_text.h"
#include "report/document/cause_parts.h"
#include "report/document/report_parts.h"
#include "report/page/action_pins.h"

enum { MOST_CAUSES_OF_REPORTS = 100 };

/* Whether a row that warns or fails is about one of the group's intervals. */
static bool explains_a_finding(const Report *report, const CauseGroup *group) {
    VEC_EACH (const RuleResult *const, result, report->results->by_rule)
        VEC_EACH (Row *const, row, (*result)->rows) {
            const Cause *cause = row_is_finding(*row) ? report_cause_of(report, *row) : NULL;
            if (cause && str_eq((*row)->topic->name, group->worst.name) &&
                cause_is_like(cause, &group->cause))
                return true;
        }
    return false;
}

static bool has_several_processes(CauseGroups groups) {
    Str first = {0};
    VEC_EACH (const CauseGroup, group, groups)
        VEC_EACH (MapEntry *const, process, group->processes.entries) {
            if (first.n && !str_eq(first, (*process)->key))
                return true;
            first = (*process)->key;
        }
    return false;
}

/* " (in App, Helper)" */
static void write_processes(Buf *out, const CauseGroup *group) {
    enum { MOST_PROCESSES = 3 };
    size_t count = group->processes.entries.n;
    for (size_t i = 0; i < MIN_OF(count, (size_t)MOST_PROCESSES); i++) {
        buf_adds(out, i ? ", " : " (in ");
        write_tagged(out, TEXT_NAME, group->processes.entries.at[i]->key);
    }
    if (count > MOST_PROCESSES)
        buf_printf(out, " and %zu more", count - MOST_PROCESSES);
    buf_adds(out, count ? ")" : "");
}

/* The file of the sample that gave its longest interval a cause. */
static void write_sample_file(Buf *out, const Actions *actions, const CauseGroup *group) {
    const Cause *cause = actions_find_cause(actions, occurrence_id(&group->worst));
    VEC_EACH (const ActionResult, action, actions->kept) {
        const SampledCause *sampled = action->settled ? action->settled : action->cause;
        if (sampled && &sampled->cause == cause)
            write_tagged(out, TEXT_PATH, str_of(action->file));
    }
}

static bool has_judging_rule(const RuleSet *rules) {
    VEC_EACH (Rule *const, rule, rules->rules)
        if (rule_judges(*rule))
            return true;
    return false;
}

/* Beside a verdict, "CAUSE" would read as that verdict's. */
static const char *label_of(const Report *report, const Cause *cause, bool is_aside) {
    bool may_mislead = is_aside && has_judging_rule(report->results->rules);
    return may_mislead && cause_certainty(cause) == CERTAIN ? "also" : cause_label(cause);
}

static void add_cause(ReportBuilder *builder, const CauseGroup *group, bool is_aside) {
    Document *document = builder->document;
    Entry entry = {.kind = ENTRY_CAUSE,
                   .verdict = VERDICT_INFO,
                   .label = str_of(label_of(builder->report, &group->cause, is_aside)),
                   .name = group->worst.name,
                   .source = source_of_cause(&group->cause),
                   .link = {builder->has_timeline ? "cause" : NULL, builder->causes.n},
                   .is_aside = is_aside,
                   .continues = builder->causes.n > 0 && !document->next_section};
    Buf text = {0};
    cause_group_describe(&text, group);
    if (has_several_processes(builder->report->causes))
        write_processes(&text, group);
    entry.text = document_keep(document, &text);
    if (group->count > 1 && builder->has_timeline) {
        write_counted(&text, group->count, "occurrence");
    } else {
        stamp_write_clock(&text, group->worst.stamp);
        buf_adds(&text, group->worst.line ? "  " : "");
        evidence_write_line(&text, &builder->report->results->evidence, group->worst.input,
                            group->worst.line);
    }
    entry.place = document_keep(document, &text);
    if (!is_aside || cause_group_is_stall(group))
        entry_add_cause_details(document, &entry, &group->cause);
    if (group->cause.sampled_ms > 0)
        write_sample_file(&text, builder->report->actions, group);
    document_add_detail(document, &entry, "sample", &text);
    if (!is_aside)
        entry_add_code(document, &entry, &group->cause);
    document_add(document, entry);
    VEC_PUSH(builder->causes, group);
    pins_add(&builder->pins, group->worst);
}

static void add_phase(Document *document, Entry *entry, const LaunchPhase *phase) {
    Buf text = {0};
    write_duration(&text, ns_to_ms(phase->duration_ns));
    buf_printf(&text, " in %.*s", STR_ARG(phase->name));
    document_add_detail(document, entry, NULL, &text);
}

/* One that is a hang has its cause under that name. */
static void add_launch(Document *document, const Launch *launch) {
    Entry entry = {.kind = ENTRY_CAUSE,
                   .verdict = VERDICT_INFO,
                   .label = STR("launch"),
                   .name = launch->process.name};
    Buf text = {0};
    buf_adds(&text, launch->is_hang ? "a hang at launch of " : "took ");
    write_duration(&text, ns_to_ms(launch->end_ns - launch->start_ns));
    if (launch->before_main_ns) {
        buf_adds(&text, ", with ");
        write_duration(&text, ns_to_ms(launch->before_main_ns));
        buf_adds(&text, " before main");
    }
    entry.text = document_keep(document, &text);
    if (launch->cause && !launch->is_hang) {
        cause_describe(&text, launch->cause);
        document_add_detail(document, &entry, NULL, &text);
    }
    VEC_EACH (const LaunchPhase, phase, launch->phases)
        add_phase(document, &entry, phase);
    document_add(document, entry);
}

static void add_launches(Document *document, Launches launches) {
    size_t shown = MIN_OF(launches.n, document->room.lines);
    for (size_t i = 0; i < shown; i++)
        add_launch(document, launches.at[i]);
    Buf text = {0};
    if (launches.n > shown)
        buf_printf(&text, "and %zu more; --format json has every launch", launches.n - shown);
    document_add_text(document, ENTRY_REMARK, NULL, &text);
}

/* Whether it is of interest though no finding is about it. Someone asked for each sample. */
static bool is_trouble(const Report *report, const CauseGroup *group) {
    Str name = group->worst.name;
    return str_is(name, HANG) || str_is(name, "hitch") || group->worst.is_report ||
           group->cause.sampled_ms > 0 ||
           (cause_group_is_stall(group) && !has_judging_rule(report->results->rules));
}

static size_t room_for_causes(const ReportBuilder *builder) {
    CauseGroups groups = builder->report->causes;
    if (groups.n && groups.at->worst.is_report && !builder->document->room.isolates_findings)
        return MOST_CAUSES_OF_REPORTS; /* they are all that it has to say */
    return builder->document->room.lines;
}

/* Adds as many as there is room for, and frees the list. */
static void add_causes(ReportBuilder *builder, ShownCauses groups, bool are_asides) {
    size_t shown = MIN_OF(groups.n, room_for_causes(builder) - builder->causes.n);
    for (size_t i = 0; i < shown; i++)
        add_cause(builder, groups.at[i], are_asides);
    Buf text = {0};
    if (groups.n > shown)
        buf_printf(&text, "and %zu %s; --format json has them all", groups.n - shown,
                   shown ? "smaller" : "more");
    document_add_text(builder->document, ENTRY_REMARK, NULL, &text);
    free(groups.at);
}

void report_add_other_causes(ReportBuilder *builder) {
    document_start_section(builder->document,
                           builder->document->room.has_figures ? "" : "Other causes");
    add_causes(builder, builder->other_causes, true);
}

/* Those that explain a finding, then other trouble; within each, the largest total first. */
void report_add_causes(ReportBuilder *builder) {
    ShownCauses telling = {0}, troubles = {0};
    VEC_EACH (const CauseGroup, group, builder->report->causes) {
        if (explains_a_finding(builder->report, group))
            VEC_PUSH(telling, group);
        else if (is_trouble(builder->report, group))
            VEC_PUSH(troubles, group);
        else
            VEC_PUSH(builder->other_causes, group);
    }
    VEC_EACH (const CauseGroup *const, group, troubles)
        VEC_PUSH(telling, *group);
    free(troubles.at);
    add_causes(builder, telling, false);
    Buf text = {0};
    uint64_t idle_reports = builder->report->results->causes.idle_reports;
    if (idle_reports) {
        write_counted(&text, idle_reports, "report");
        buf_adds(&text, " with no cause: the main thread was idle, or was not sampled");
    }
    document_add_text(builder->document, ENTRY_REMARK, NULL, &text);
    add_launches(builder->document, builder->report->results->evidence.profiles.launches);
    VEC_EACH (const CauseGroup *const, group, builder->causes)
        document_add_holder_stacks(builder->document, &(*group)->cause);
}

/* Not the replaced, the suppressed or the dry runs. */
static bool is_worth_reading(const ActionResult *action) {
    if (action->missed_ms > 0)
        return action->missed_ms >= STALL_MS;
    return action->status == ACTION_OK || action->status == ACTION_FAILED ||
           action->status == ACTION_TIMEOUT;
}

/* Samples that name a cause come first, so they are the last to be left out. */
static ActionList actions_to_read(const Actions *actions) {
    ActionList list = {0};
    VEC_EACH (const ActionResult, action, actions->kept)
        if (is_worth_reading(action) && action_has_cause(action))
            VEC_PUSH(list, action);
    VEC_EACH (const ActionResult, action, actions->kept)
        if (is_worth_reading(action) && !action_has_cause(action))
            VEC_PUSH(list, action);
    return list;
}

static void add_action(Document *document, const ActionResult *action, size_t pin) {
    bool is_well = action->status == ACTION_OK || action->missed_ms > 0;
    Entry entry = {.kind = action_has_cause(action) ? ENTRY_CAUSE : ENTRY_STEP,
                   .verdict = is_well ? VERDICT_INFO : VERDICT_WARN,
                   .label = str_of(action_label(action)),
                   .name = str_of(action->rule),
                   .place = pin == NO_PIN ? STR("") : STR("Select"),
                   .link = {"pin", pin}};
    TextList lines = action_lines(action);
    Buf text = {0};
    stamp_write_clock(&text, action->stamp);
    buf_separate(&text, "  ");
    buf_adds(&text, lines.at[0]);
    entry.text = document_keep(document, &text);
    for (size_t i = 1; i < lines.n; i++) {
        buf_adds(&text, lines.at[i]);
        document_add_detail(document, &entry, NULL, &text);
    }
    text_list_free(&lines);
    if (action_cause(action))
        entry_add_code(document, &entry, action_cause(action));
    document_add(document, entry);
}

/* NULL with no timeline. */
static size_t *pin_actions(ReportBuilder *builder, ActionList list) {
    return builder->has_timeline ? action_pins_new(&builder->pins, builder->report->timeline, list)
                                 : NULL;
}

/* A sample that gave an interval its cause is told of by that cause's entry. */
void report_add_actions(ReportBuilder *builder) {
    ActionList all = actions_to_read(builder->report->actions);
    ActionList list = {0};
    VEC_EACH (const ActionResult *const, action, all)
        if (!(*action)->cause && list.n < builder->document->room.actions)
            VEC_PUSH(list, *action);
    size_t *pins = pin_actions(builder, list);
    for (size_t i = 0; i < list.n; i++)
        add_action(builder->document, list.at[i], pins ? pins[i] : NO_PIN);
    free(pins);
    free(all.at);
    free(list.at);
}

void report_add_action_figures(ReportBuilder *builder) {
    ActionList list = actions_to_read(builder->report->actions);
    size_t shown = MIN_OF(list.n, builder->document->room.actions);
    size_t *pins = pin_actions(builder, (ActionList){.at = list.at, .n = shown});
    Buf html = {0};
    for (size_t i = 0; i < shown; i++)
        figure_write_action(&html, builder->document->redactor, list.at[i],
                            pins ? pins[i] : NO_PIN);
    page_left_out(&html, list.n - shown, "action", "not listed; see --format json.");
    document_start_section(builder->document, "Samples and actions");
    document_add_text(builder->document, ENTRY_FIGURE, NULL, &html);
    free(pins);
    free(list.at);
}
