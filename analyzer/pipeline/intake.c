#include "analyzer/pipeline/intake.h"

#include "analyzer/base/quantity.h"
#include "analyzer/expr/eval.h"
#include "analyzer/import/generic/near_matches.h"
#include "analyzer/model/fields.h"
#include "analyzer/model/hang.h"
#include "analyzer/model/record_text.h"
#include "analyzer/pipeline/backdated.h"
#include "analyzer/pipeline/timekeeping.h"

void intake_start(Intake *intake, Order *late) {
    intake->hang_scope =
        (HangScope){.scopes = intake->plan.topics ? intake->plan.topics->scopes : NULL,
                    .evidence = intake->plan.evidence,
                    .late = late};
    hang_scope_start(&intake->hang_scope, intake->plan.filter->processes.n > 0);
    intake->plan.evidence->profiles.wanted_processes = &intake->plan.filter->processes;
}

void intake_finish(Intake *intake) {
    hang_scope_finish(&intake->hang_scope);
    timekeeping_finish(intake->plan.evidence);
}

void intake_free(Intake *intake) {
    hang_scope_free(&intake->hang_scope);
    repeats_free(&intake->repeats);
    fields_free(&intake->hang_fields);
}

/* An export covers its whole recording, and not only its rows, so a slice must cut that too. */
static void cut_to_slice(Input *input, const Slice *slice) {
    if (slice->has_start)
        input->first_ns = MAX_OF(input->first_ns, slice->start_ns);
    if (slice->has_end)
        input->last_ns = MIN_OF(input->last_ns, slice->end_ns);
    input->has_time = input->has_time && input->first_ns <= input->last_ns;
}

void intake_note_exports(Intake *intake) {
    VEC_EACH (Input *, input, intake->plan.evidence->inputs) {
        cut_to_slice(*input, &intake->plan.filter->slice);
        hang_scope_note_export(&intake->hang_scope, *input);
        repeats_note_export(&intake->repeats, *input);
    }
}

static SliceSide side_of(const Slice *slice, const Record *record) {
    if (slice->has_end && record->stamp.ns > slice->end_ns)
        return SLICE_AFTER;
    if (!slice->has_start || record->pairing == PAIRING_OPEN)
        return SLICE_INSIDE;
    int64_t length_ns = record->kind == RECORD_INTERVAL ? record->time_ns - record->start_ns : 0;
    return record->stamp.ns + length_ns < slice->start_ns ? SLICE_BEFORE : SLICE_INSIDE;
}

static bool process_is_wanted(const StrList *processes, const Record *record) {
    if (!processes->n || (record->pid == NO_PID && !record->process_path.n))
        return true;
    Process process = {.name = str_basename(record->process_path), .pid = record->pid};
    return process_is_among(&process, processes);
}

/* A report of many processes that states no hang is about whichever is asked for. */
static void give_report_to_wanted(const StrList *processes, Record *report) {
    VEC_EACH (MapEntry *const, entry, report->samples->processes.entries) {
        const Process *process = ((const SampledProcess *)(*entry)->value)->process;
        if (process_is_wanted(processes, report) || !process_is_among(process, processes))
            continue;
        report->pid = process->pid;
        report->process_path = process->name;
    }
}

static Record *take_loss(Intake *intake, Draft *draft, Input *input) {
    static const Topic no_topic = {0};
    Evidence *evidence = intake->plan.evidence;
    Record *record = &draft->record;
    if (record->stamp.kind == STAMP_NONE) {
        record->stamp = input->last_stamp;
        record->time_ns = input->last_ns;
    }
    if (side_of(&intake->plan.filter->slice, record) != SLICE_INSIDE)
        return NULL;
    input_note(input, PROBLEM_LOSS, record->line, NULL);
    evidence->lost += MIN_OF(record->id, UINT32_MAX);

    return record_keep(draft, &no_topic);
}

/* Plain lines before `log`'s own, such as a build's output, were no records after all. */
static void count_in_input(const Draft *draft, Input *input) {
    const Format *format = draft->record.format;
    input->records++;
    if (format_is_plain(format) && !draft->name.n)
        input->nameless_lines++;
    if (format->is_from_log) {
        input->records -= input->nameless_lines;
        input->nameless_lines = 0;
    }
}

/* Counts a draft and extends its input. */
static void count(Intake *intake, Draft *draft, Input *input) {
    Evidence *evidence = intake->plan.evidence;
    const Record *record = &draft->record;
    count_in_input(draft, input);
    bool tells_time = timekeeping_take(evidence, intake->plan.reorder_ns, draft);
    if (side_of(&intake->plan.filter->slice, record) != SLICE_INSIDE) {
        evidence->sliced++;
        return;
    }
    if (record->format->is_from_log)
        evidence->unified++;
    if (!tells_time)
        return;
    if (!input->has_time || record->time_ns >= input->last_ns)
        input->last_stamp = record_end_stamp(record);
    input_cover(input, record->time_ns, record->time_ns);
}

static bool passes_predicate(Intake *intake, Record *record) {
    if (!intake->plan.filter->predicate)
        return true;
    Env env = {.inputs = &intake->plan.evidence->inputs, .record = record};
    return expr_selects(intake->plan.filter->predicate, &env) == TRUTH_TRUE;
}

/* For a signpost whose name has not been seen before. */
static bool has_cut_name(const Topics *topics, const Draft *draft) {
    const Record *record = &draft->record;
    if (!record->may_be_cut || record->kind != RECORD_SIGNPOST || record->message.n ||
        (topics->wanted && map_find(topics->wanted, draft->name)))
        return false;
    VEC_EACH (Topic *const, topic, topics->all)
        if ((*topic)->owner == OWNER_INPUT && (*topic)->name.n > draft->name.n &&
            str_eq(str_head((*topic)->name, draft->name.n), draft->name))
            return true;
    return false;
}

static void doubt_nameless(const Intake *intake, const Draft *draft, Input *input) {
    const Record *record = &draft->record;
    Str text = record->kind == RECORD_DATA && record->format->is_json
                   ? fields_get(draft->fields, STR("message"))
                   : record->message;
    const Pattern *pattern = near_match_of_hidden(intake->plan.mappings, text);
    if (pattern) {
        input_note(input, PROBLEM_HIDDEN_PATTERN, record->line, pattern->name.p);
        return;
    }
    pattern = record->may_be_cut ? near_match_of_cut(intake->plan.mappings, text) : NULL;
    if (pattern)
        input_note(input, PROBLEM_CUT_PATTERN, record->line, pattern->name.p);
}

/* Keeps an example, for a hint in case nothing is left. */
static void note_left_out(Evidence *evidence, const Draft *draft, bool is_of_other_process) {
    const Record *record = &draft->record;
    bool is_first_signpost = record->event_type == EVENT_SIGNPOST && !evidence->other_subsystem;
    Buf text = {0};
    if (is_of_other_process && !evidence->other_process) {
        record_write_process(&text, record);
        evidence->other_process = buf_take(&text);
    }
    if (!is_first_signpost)
        return;
    buf_printf(&text, "%.*s:%.*s", STR_ARG(draft->subsystem), STR_ARG(draft->category));
    if (is_of_other_process) {
        buf_adds(&text, " in ");
        record_write_process(&text, record);
    }
    evidence->other_subsystem = buf_take(&text);
}

/* The draft as a record, if its process, scope and the predicate allow it. What lies outside the
 * slice is left out in silence. */
static Record *keep_if_selected(Intake *intake, Draft *draft, Input *input) {
    Evidence *evidence = intake->plan.evidence;
    bool is_inside = draft->record.slice_side == SLICE_INSIDE;
    bool refused = false;
    bool is_wanted = process_is_wanted(&intake->plan.filter->processes, &draft->record);
    size_t known_topics = intake->plan.topics->all.n;
    const Topic *topic = is_wanted ? topics_find(intake->plan.topics, draft, &refused) : NULL;
    if (!topic) {
        if (refused)
            evidence_note(evidence, PROBLEM_TOO_MANY_NAMES);
        else if (is_inside)
            note_left_out(evidence, draft, !is_wanted);
        return NULL;
    }
    if (topic->index >= known_topics && is_inside && has_cut_name(intake->plan.topics, draft)) {
        input_note(input, PROBLEM_MALFORMED, draft->record.line, CUT_LAST_LINE);
        return NULL;
    }
    Record *record = record_keep(draft, topic);
    if (passes_predicate(intake, record))
        return record;
    evidence->filtered += is_inside ? 1 : 0;
    record_unref(record);
    return NULL;
}

/* Settles `is_hang` for every input. */
static void recognise_hang(Intake *intake, Draft *draft) {
    Record *record = &draft->record;
    if (!draft->name.n && hang_read_line(draft)) {
        draft->may_be_others_hang = hang_scope_doubts_line(&intake->hang_scope, draft);
        fields_clear(&intake->hang_fields);
        draft_make_hang(draft, &intake->hang_fields);
    }
    if (str_is(draft->name, HANG))
        record->is_hang = record->event_type == EVENT_SIGNPOST ? hang_read_watchdog(draft)
                                                               : record->kind == RECORD_INTERVAL;
}

Record *intake_take(Intake *intake, Draft *draft) {
    Evidence *evidence = intake->plan.evidence;
    Input *input = evidence->inputs.at[draft->record.input];
    if (draft->record.kind == RECORD_LOSS)
        return intake->plan.topics ? take_loss(intake, draft, input) : NULL;
    count(intake, draft, input);
    if (!intake->plan.topics)
        return NULL;
    recognise_hang(intake, draft);
    if (draft->record.samples && !draft->record.is_hang)
        give_report_to_wanted(&intake->plan.filter->processes, &draft->record);
    if (subsystem_is_apples(draft->subsystem) && draft->record.kind == RECORD_SIGNPOST)
        backdated_apply(draft, intake->plan.import->timebase, input);
    if (intake->repeats.exports.n && repeats_is_in_export(&intake->repeats, draft))
        return NULL;
    draft->record.slice_side = (uint8_t)side_of(&intake->plan.filter->slice, &draft->record);
    bool is_inside = draft->record.slice_side == SLICE_INSIDE;
    if (!is_inside && !record_is_edge(&draft->record) && !intake->plan.keeps_all_outside_slice)
        return NULL;
    Record *record = keep_if_selected(intake, draft, input);
    if (!record || !is_inside)
        return record;
    if (hang_scope_hold_back(&intake->hang_scope, draft, record))
        return NULL;
    evidence->kept++;
    if (record->topic->name.n)
        evidence->named++;
    else if (intake->plan.mappings->n)
        doubt_nameless(intake, draft, input);
    if (record->event_type == EVENT_SIGNPOST) {
        evidence->signposts++;
        if (!evidence->has_app_signposts)
            evidence->has_app_signposts = !subsystem_is_apples(draft->subsystem);
    }
    if (hidden_value_in(record->message))
        evidence_note(evidence, PROBLEM_PRIVATE);
    return record;
}
