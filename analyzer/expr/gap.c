#include "analyzer/expr/gap.h"

#include "analyzer/base/escape.h"
#include "analyzer/model/fields.h"
#include "analyzer/model/record_text.h"

enum { LONGEST_QUOTE = 40 };

static const Record *first_part(const Record *record) {
    return record->begin ? record->begin : record;
}

static const Record *last_part(const Record *record, bool at_begin) {
    return at_begin || !record->end ? first_part(record) : record->end;
}

/* A hidden value in a JSON object keeps all of that object from being read. */
static bool hides_fields(const Record *part) {
    return is_hidden_value(part->message) ||
           (str_ends(part->message, "}") && hidden_value_in(part->message));
}

static bool lacks_a_half(const Record *record, bool at_begin) {
    return !at_begin && record->pairing != PAIRING_PAIRED;
}

GapKind gap_of_absence(const Record *record, bool at_begin) {
    const Record *last = last_part(record, at_begin);
    if (hides_fields(last) || hides_fields(first_part(record)))
        return GAP_HIDDEN;
    if (last->may_be_cut)
        return GAP_CUT;
    return lacks_a_half(record, at_begin) ? GAP_UNPAIRED : GAP_NONE;
}

static bool is_end_of(Str text, Str message) {
    message = str_trim_right(message);
    text = str_trim_right(text);
    return text.n <= message.n && str_eq(str_skip(message, message.n - text.n), text);
}

GapKind gap_of_text(const Record *record, bool at_begin, Builtin builtin, Str text) {
    if (hidden_value_in(text))
        return GAP_HIDDEN;
    const Record *last = last_part(record, at_begin);
    if (last->may_be_cut && is_end_of(text, last->message))
        return GAP_CUT;
    return builtin == BUILTIN_MESSAGE && !record->end && lacks_a_half(record, at_begin)
               ? GAP_UNPAIRED
               : GAP_NONE;
}

Str gap_known_start(Str text) {
    const char *hidden = hidden_value_in(text);
    return hidden ? str_between(text.p, hidden) : text;
}

static ProblemKind kind_of_unpaired(const Record *interval) {
    if (interval->pairing == PAIRING_ORPHAN)
        return PROBLEM_NO_BEGIN;
    if (interval->pairing == PAIRING_RESTARTED)
        return PROBLEM_RESTARTED;
    if (interval->reach == REACH_PROCESS_END)
        return PROBLEM_PROCESS_GONE;
    bool is_brief = interval->time_ns - interval->start_ns < EDGE_GRACE_NS;
    return interval->reach == REACH_OUTERMOST_RECORD && is_brief ? PROBLEM_OPEN_AT_LAST_RECORD
                                                                 : PROBLEM_NO_END;
}

ProblemKind gap_problem_kind(const Gap *gap) {
    switch (gap->kind) {
    case GAP_CUT: return PROBLEM_VALUE_CUT;
    case GAP_NUMBER: return PROBLEM_VALUE_AMBIGUOUS;
    case GAP_HIDDEN: return PROBLEM_VALUE_HIDDEN;
    case GAP_UNSAMPLED: return PROBLEM_UNSAMPLED;
    default: return kind_of_unpaired(gap->record);
    }
}

static void write_detail(Buf *out, const Gap *gap) {
    if (gap_problem_kind(gap) == PROBLEM_NO_END) {
        record_describe_unended(out, gap->record);
        return;
    }
    if (gap->kind == GAP_UNPAIRED || gap->kind == GAP_UNSAMPLED) {
        buf_add(out, gap->record->topic->name);
        return;
    }
    buf_add(out, gap->field ? gap->field->name : STR("a value"));
    const Field *field =
        gap->kind == GAP_NUMBER && gap->field ? record_field(gap->record, gap->field->name) : NULL;
    if (!field)
        return;
    buf_adds(out, " is \"");
    write_tagged(out, TEXT_FREE, utf8_head(field->text, LONGEST_QUOTE));
    buf_adds(out, "\", which");
}

Problem gap_problem(const Gap *gap, const Inputs *inputs) {
    const Record *place = gap->kind == GAP_CUT ? last_part(gap->record, false) : gap->record;
    Buf detail = {0};
    write_detail(&detail, gap);
    return (Problem){.kind = gap_problem_kind(gap),
                     .place = {.input = place->line ? inputs->at[place->input]->name : NULL,
                               .line = place->line},
                     .detail = buf_take(&detail)};
}
