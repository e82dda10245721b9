#include "analyzer/expr/builtins.h"

#include "analyzer/model/cause.h"
#include "analyzer/model/fields.h"
#include "analyzer/model/record_text.h"

static const struct {
    const char *name;
    Builtin builtin;
} names[] = {
    {"name", BUILTIN_NAME},
    {"time", BUILTIN_TIME},
    {"start", BUILTIN_START},
    {"duration", BUILTIN_DURATION},
    {"elapsed", BUILTIN_ELAPSED},
    {"resolution", BUILTIN_RESOLUTION},
    {"outcome", BUILTIN_OUTCOME},
    {"pairing", BUILTIN_PAIRING},
    {"subsystem", BUILTIN_SUBSYSTEM},
    {"category", BUILTIN_CATEGORY},
    {"process", BUILTIN_PROCESS},
    {"processImagePath", BUILTIN_PROCESS_PATH},
    {"sender", BUILTIN_SENDER},
    {"senderImagePath", BUILTIN_SENDER_PATH},
    {"eventType", BUILTIN_EVENT_TYPE},
    {"messageType", BUILTIN_MESSAGE_TYPE},
    {"logType", BUILTIN_MESSAGE_TYPE},
    {"eventMessage", BUILTIN_MESSAGE},
    {"composedMessage", BUILTIN_MESSAGE},
    {"message", BUILTIN_MESSAGE},
    {"pid", BUILTIN_PID},
    {"processID", BUILTIN_PID},
    {"processIdentifier", BUILTIN_PID},
    {"thread", BUILTIN_THREAD},
    {"threadID", BUILTIN_THREAD},
    {"threadIdentifier", BUILTIN_THREAD},
    {"signpostName", BUILTIN_SIGNPOST_NAME},
    {"signpostType", BUILTIN_SIGNPOST_TYPE},
    {"signpostID", BUILTIN_SIGNPOST_ID},
    {"signpostIdentifier", BUILTIN_SIGNPOST_ID},
    {"signpostScope", BUILTIN_SIGNPOST_SCOPE},
    {"cause.function", BUILTIN_CAUSE_FUNCTION},
    {"cause.class", BUILTIN_CAUSE_CLASS},
    {"cause.file", BUILTIN_CAUSE_FILE},
    {"cause.line", BUILTIN_CAUSE_LINE},
    {"cause.call", BUILTIN_CAUSE_CALL},
    {"cause.activity", BUILTIN_CAUSE_ACTIVITY},
    {"cause.certainty", BUILTIN_CAUSE_CERTAINTY},
    {"cause.thread", BUILTIN_CAUSE_THREAD},

};

Builtin builtin_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(name, names[i].name))
            return names[i].builtin;
    return BUILTIN_NONE;
}

void builtin_offer_names(Nearest *nearest) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
        nearest_offer(nearest, str_of(names[i].name));
}

bool builtin_is_same_at_both_ends(Builtin builtin) {
    switch (builtin) {
    case BUILTIN_NAME:
    case BUILTIN_SUBSYSTEM:
    case BUILTIN_CATEGORY:
    case BUILTIN_PROCESS:
    case BUILTIN_PROCESS_PATH:
    case BUILTIN_PID:
    case BUILTIN_EVENT_TYPE:
    case BUILTIN_SIGNPOST_NAME:
    case BUILTIN_SIGNPOST_ID:
    case BUILTIN_SIGNPOST_SCOPE: return true;
    default: return false;
    }
}

const char *const *builtin_words(Builtin builtin) {
    switch (builtin) {
    case BUILTIN_MESSAGE_TYPE: return level_names;
    case BUILTIN_EVENT_TYPE: return event_type_names;
    case BUILTIN_SIGNPOST_TYPE: return edge_names;
    case BUILTIN_SIGNPOST_SCOPE: return scope_names;
    default: return NULL;
    }
}

static Value text_or_absent(Str text, TextKind kind) {
    return text.n ? value_text_of_kind(text, kind) : value_absent();
}

static Value name_or_absent(Str name) {
    return text_or_absent(name, TEXT_NAME);
}

static Value number_or_absent(double number) {
    return isnan(number) ? value_absent() : value_number(number);
}

static Value cause_value(Builtin builtin, const Cause *cause) {
    if (!cause)
        return value_absent();
    const Suspect *culprit = &cause->blame.culprit;
    switch (builtin) {
    case BUILTIN_CAUSE_FUNCTION: return name_or_absent(culprit->function);
    case BUILTIN_CAUSE_CLASS: return name_or_absent(cause->class_name);
    case BUILTIN_CAUSE_FILE: return text_or_absent(culprit->file, TEXT_SOURCE_PATH);
    case BUILTIN_CAUSE_LINE: return culprit->line ? value_number(culprit->line) : value_absent();
    case BUILTIN_CAUSE_ACTIVITY:
        return value_text_of_kind(cause->activity.n ? cause->activity : STR(""), TEXT_NAME);
    case BUILTIN_CAUSE_CERTAINTY:
        return name_or_absent(str_of(certainty_names[cause_certainty(cause)]));
    case BUILTIN_CAUSE_CALL: return name_or_absent(cause->blame.call);
    default: return name_or_absent(cause_thread_name(cause->thread));
    }
}

Value builtin_value(Builtin builtin, Record *record, bool at_begin, const Inputs *inputs) {
    bool is_signpost = record_is_of_signposts(record);
    Record *seen = at_begin && record->begin ? record->begin : record;
    if (builtin_is_of_cause(builtin))
        return cause_value(builtin, at_begin ? NULL : explanation_cause(record->explanation));
    switch (builtin) {
    case BUILTIN_NONE: return value_absent();
    case BUILTIN_NAME: return name_or_absent(record->topic->name);
    case BUILTIN_SIGNPOST_NAME:
        return is_signpost ? name_or_absent(record->topic->name) : value_absent();
    case BUILTIN_PAIRING:
        return record->kind == RECORD_INTERVAL
                   ? name_or_absent(
                         str_of(pairing_names[at_begin ? PAIRING_OPEN : record->pairing]))
                   : value_absent();
    case BUILTIN_SUBSYSTEM: return name_or_absent(record->topic->subsystem);
    case BUILTIN_CATEGORY: return name_or_absent(record->topic->category);
    case BUILTIN_OUTCOME: return text_or_absent(record_outcome(seen), TEXT_WORD);
    case BUILTIN_MESSAGE: return text_or_absent(seen->message, TEXT_FREE);
    case BUILTIN_PROCESS:
        return text_or_absent(str_basename(record->process_path), record_process_kind(record));
    case BUILTIN_PROCESS_PATH: return text_or_absent(record->process_path, TEXT_FREE);
    case BUILTIN_SENDER: return name_or_absent(str_basename(record->sender_path));
    case BUILTIN_SENDER_PATH: return text_or_absent(record->sender_path, TEXT_FREE);
    case BUILTIN_PID: return record->pid != NO_PID ? value_number(record->pid) : value_absent();
    case BUILTIN_THREAD:
        return record->has_thread ? value_number((double)record->thread) : value_absent();
    case BUILTIN_EVENT_TYPE: return name_or_absent(str_of(event_type_names[record->event_type]));
    case BUILTIN_MESSAGE_TYPE: return name_or_absent(str_of(level_names[record->level]));
    case BUILTIN_SIGNPOST_TYPE: return name_or_absent(str_of(edge_names[seen->edge]));
    case BUILTIN_SIGNPOST_ID: return is_signpost ? value_id(record->id) : value_absent();
    case BUILTIN_SIGNPOST_SCOPE:
        return name_or_absent(str_of(is_signpost ? scope_names[record->scope] : ""));
    default: return number_or_absent(builtin_ms(builtin, record, at_begin, inputs));
    }
}
