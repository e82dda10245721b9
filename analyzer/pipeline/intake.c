#include "analyzer/pipeline/intake.h"

#include "analyzer/base/quantity.h"
#include "analyzer/expr/eval.h"
#include "analyzer/import/generic/near_matches.h"
#include "analyzer/import/seams.h"
#include "analyzer/model/fields.h"
#include "analyzer/model/shown.h"

void intake_start(Intake *intake, RecordSink late) {
    intake->hangs = (Hangs){.scopes = intake->topics ? intake->topics->scopes : NULL,
                            .evidence = intake->evidence,
                            .late = late};
    hangs_start(&intake->hangs, intake->filter->processes.n > 0);
}

void intake_free(Intake *intake) {
    hangs_free(&intake->hangs);
    free(intake->suppliers.at);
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
    VEC_EACH (Input *, input, intake->evidence->inputs) {
        cut_to_slice(*input, &intake->filter->slice);
        hangs_note_export(&intake->hangs, *input);
        if ((*input)->supplied_names && !(*input)->lacks_clock)
            VEC_PUSH(intake->suppliers, *input);
    }
}

static bool in_slice(const Slice *slice, Stamp stamp) {
    return !(slice->has_start && stamp.ns < slice->start_ns) &&
           !(slice->has_end && stamp.ns > slice->end_ns);
}

static bool process_is_wanted(const StrList *processes, const Record *record) {
    VEC_EACH (const Str, process, *processes)
        if (str_eq(*process, str_basename(record->process_path)) ||
            number_in(*process) == record->pid)
            return true;
    return !processes->n || (record->pid == NO_PID && !record->process_path.n);
}

static Record *take_loss(Intake *intake, Draft *draft, Input *input) {
    static const Topic no_topic = {0};
    Evidence *evidence = intake->evidence;
    Record *record = &draft->record;
    if (record->stamp.kind == STAMP_NONE) {
        record->stamp = input->last_stamp;
        record->time_ns = input->last_ns;
    }
    if (!in_slice(&intake->filter->slice, record->stamp))
        return NULL;
    input_note(input, PROBLEM_LOSS, record->line, NULL);
    evidence->lost += MIN_OF(record->id, UINT32_MAX);

    return record_keep(draft, &no_topic);
}

/* Where a log and an export both have signposts or hangs of one name, the export's are used. */
static bool export_has_it(const Intake *intake, const Draft *draft) {
    const Record *record = &draft->record;
    bool is_hang = record->kind == RECORD_INTERVAL && str_is(draft->name, "hang");
    if (FORMAT_HAS(record, is_export) || (!is_hang && record->kind != RECORD_SIGNPOST))
        return false;
    VEC_EACH (Input *const, input, intake->suppliers)
        if (record->time_ns >= (*input)->first_ns && record->time_ns <= (*input)->last_ns &&
            map_find((*input)->supplied_names, draft->name))
            return true;
    return false;
}

/* Plain lines before `log`'s own, such as a build's output, were no records after all. */
static void count_in_input(const Draft *draft, Input *input) {
    const Format *format = draft->record.format;
    input->records++;
    if (format->needs_mapping && !format->is_json && !draft->name.n)
        input->nameless_lines++;
    if (format->is_from_log) {
        input->records -= input->nameless_lines;
        input->nameless_lines = 0;
    }
}

/* Counts a draft and extends its input; false if it lies outside the slice. */
static bool count(Intake *intake, const Draft *draft, Input *input) {
    Evidence *evidence = intake->evidence;
    const Record *record = &draft->record;
    count_in_input(draft, input);
    if (!in_slice(&intake->filter->slice, record->stamp)) {
        evidence->sliced++;
        return false;
    }
    if (record->format->is_from_log)
        evidence->unified++;
    if (record->event_type == EVENT_SIGNPOST)
        evidence->signposts_anywhere++;
    if (record->pid != NO_PID)
        evidence_hear(evidence, record->pid, record->time_ns);
    if (record->stamp.kind == STAMP_NONE || record->format->is_export)
        return true;
    /* The system's own rows can be stamped long before the capture. */
    if (record->event_type == EVENT_TIMESYNC)
        return true;
    if (!input->has_time || record->time_ns >= input->last_ns)
        input->last_stamp = record_end_stamp(record);
    input_cover(input, record->time_ns, record->time_ns);
    return true;
}

static bool passes_predicate(Intake *intake, Record *record) {
    if (!intake->filter->predicate)
        return true;
    Env env = {.inputs = &intake->evidence->inputs, .record = record};
    return expr_selects(intake->filter->predicate, &env) == TRUTH_TRUE;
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
    const Pattern *pattern = near_match_of_hidden(intake->mappings, text);
    if (pattern) {
        input_note(input, PROBLEM_HIDDEN_PATTERN, record->line, pattern->name.p);
        return;
    }
    pattern = record->may_be_cut ? near_match_of_cut(intake->mappings, text) : NULL;
    if (pattern)
        input_note(input, PROBLEM_CUT_PATTERN, record->line, pattern->name.p);
}

/* Keeps an example, for a hint in case nothing is left. */
static void note_left_out(Evidence *evidence, const Draft *draft, bool is_of_other_process) {
    const Record *record = &draft->record;
    bool is_first_signpost = record->event_type == EVENT_SIGNPOST && !evidence->other_subsystem;
    Str process = str_basename(record->process_path);
    if (is_of_other_process && process.n && !evidence->other_process)
        evidence->other_process =
            str_dup(redact(evidence->redactor, record_process_kind(record), process));
    if (!is_first_signpost)
        return;
    Buf text = {0};
    buf_printf(&text, "%.*s:%.*s", STR_ARG(draft->subsystem), STR_ARG(draft->category));
    if (is_of_other_process)
        buf_printf(&text, " in %.*s",
                   STR_ARG(redact(evidence->redactor, record_process_kind(record), process)));
    evidence->other_subsystem = buf_take(&text);
}

Record *intake_take(Intake *intake, Draft *draft) {
    Evidence *evidence = intake->evidence;
    Input *input = evidence->inputs.at[draft->record.input];
    if (draft->record.kind == RECORD_LOSS)
        return take_loss(intake, draft, input);
    if (!count(intake, draft, input) || intake->only_counts ||
        !hangs_read_line(&intake->hangs, draft))
        return NULL;
    if (intake->suppliers.n && export_has_it(intake, draft))
        return NULL;

    bool refused = false;
    bool is_wanted = process_is_wanted(&intake->filter->processes, &draft->record);
    size_t known_topics = intake->topics->all.n;
    const Topic *topic = is_wanted ? topics_find(intake->topics, draft, &refused) : NULL;
    if (!topic) {
        if (refused)
            evidence_note(evidence, PROBLEM_TOO_MANY_NAMES);
        else
            note_left_out(evidence, draft, !is_wanted);
        return NULL;
    }
    if (topic->index >= known_topics && has_cut_name(intake->topics, draft)) {
        input_note(input, PROBLEM_MALFORMED, draft->record.line, CUT_LAST_LINE);
        return NULL;
    }
    Record *record = record_keep(draft, topic);
    if (!passes_predicate(intake, record)) {
        evidence->filtered++;
        record_unref(record);
        return NULL;
    }
    if (hangs_hold_back(&intake->hangs, draft, record))
        return NULL;
    evidence->kept++;
    if (topic->name.n)
        evidence->named++;
    else if (intake->mappings->n)
        doubt_nameless(intake, draft, input);
    if (record->event_type == EVENT_SIGNPOST)
        evidence->signposts++;
    if (hidden_value_in(record->message))
        evidence_note(evidence, PROBLEM_PRIVATE);
    return record;
}
