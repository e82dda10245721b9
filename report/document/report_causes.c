/* A report's causes, and what its actions found. */
#include "analyzer/base/number.h"
#include "analyzer/model/cause_text.h"
#include "report/document/cause_parts.h"
#include "report/document/report_parts.h"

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

static void add_cause(ReportBuilder *builder, const CauseGroup *group, bool has_details) {
    Document *document = builder->document;
    Entry entry = {.kind = ENTRY_CAUSE,
                   .verdict = VERDICT_INFO,
                   .label = str_of(cause_label(&group->cause)),
                   .name = group->worst.name,
                   .source = source_of_cause(&group->cause),
                   .link = {builder->has_timeline ? "cause" : NULL, builder->causes.n},
                   .continues = builder->causes.n > 0};
    Buf text = {0};
    cause_group_describe(&text, group);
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
    if (has_details)
        entry_add_cause_details(document, &entry, &group->cause);
    document_add(document, entry);
    VEC_PUSH(builder->causes, group);
    VEC_EACH (const Occurrence, occurrence, group->longest)
        pins_add(&builder->pins, *occurrence);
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

/* Those that explain a finding, then the others; within each, the largest total first. */
void report_add_causes(ReportBuilder *builder) {
    CauseGroups groups = builder->report->causes;
    size_t most = builder->document->room.lines;
    if (groups.n && groups.at->worst.is_report && !builder->document->room.isolates_findings)
        most = MOST_CAUSES_OF_REPORTS; /* they are all that it has to say */
    ShownCauses others = {0};
    VEC_EACH (const CauseGroup, group, groups) {
        if (builder->causes.n < most && explains_a_finding(builder->report, group))
            add_cause(builder, group, true);
        else
            VEC_PUSH(others, group);
    }
    for (size_t i = 0; i < others.n && builder->causes.n < most; i++)
        add_cause(builder, others.at[i], cause_group_is_stall(others.at[i]));
    free(others.at);
    Buf text = {0};
    if (groups.n > most)
        buf_printf(&text, "and %zu smaller; --format json has them all", groups.n - most);
    document_add_text(builder->document, ENTRY_REMARK, NULL, &text);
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

typedef VEC(const ActionResult *) ActionList;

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

/* A sample that gave an interval its cause is only a step, since that cause has its own entry. */
static void add_action(Document *document, const ActionResult *action) {
    bool is_well = action->status == ACTION_OK || action->missed_ms > 0;
    Buf text = {0};
    stamp_write_clock(&text, action->stamp);
    buf_separate(&text, "  ");
    action_describe(&text, action);
    document_add(document, (Entry){.kind = action_has_cause(action) && !action->cause ? ENTRY_CAUSE
                                                                                      : ENTRY_STEP,
                                   .verdict = is_well ? VERDICT_INFO : VERDICT_WARN,
                                   .label = str_of(action->cause ? "sample" : action_label(action)),
                                   .name = str_of(action->rule),
                                   .text = document_keep(document, &text)});
}

void report_add_actions(ReportBuilder *builder) {
    ActionList list = actions_to_read(builder->report->actions);
    for (size_t i = 0; i < MIN_OF(list.n, builder->document->room.actions); i++)
        add_action(builder->document, list.at[i]);
    free(list.at);
}

void report_add_action_figures(ReportBuilder *builder) {
    ActionList list = actions_to_read(builder->report->actions);
    size_t shown = MIN_OF(list.n, builder->document->room.actions);
    Buf html = {0};
    for (size_t i = 0; i < shown; i++)
        figure_write_action(&html, builder->document->redactor, list.at[i], &builder->pins);
    page_left_out(&html, list.n - shown, "action", "not listed; see --format json.");
    document_start_section(builder->document, "Samples and actions");
    document_add_text(builder->document, ENTRY_FIGURE, NULL, &html);
    free(list.at);
}
