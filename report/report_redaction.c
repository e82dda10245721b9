#include "report/report_redaction.h"

static TextKind kind_under(Str key) {
    static const char *const names[] = {"name",
                                        "subsystem",
                                        "category",
                                        "id",
                                        "rule",
                                        "verdict",
                                        "kind",
                                        "status",
                                        "time",
                                        "function",
                                        "image",
                                        "call",
                                        "class",
                                        "thread",
                                        "shareOf",
                                        "test",
                                        "metric",
                                        "unit",
                                        "hangsFrom",
                                        "certainty",
                                        "activity",
                                        "waitingFor",
                                        "reenteredThrough",
                                        "process",
                                        NULL};
    if (str_is(key, "file"))
        return TEXT_SOURCE_PATH;
    return str_index(key, names) >= 0 ? TEXT_NAME : TEXT_FREE;
}

static void redact_all(Json *value, TextKind kind, Redactor *redactor) {
    if (value->kind == JSON_STRING)
        value->text = redact(redactor, kind, value->text);
    for (Json *member = value->first; member; member = member->next)
        redact_all(member, kind, redactor);
}

static void redact_keys(Json *object, TextKind kind, Redactor *redactor) {
    for (Json *member = object->first; member; member = member->next)
        member->key = redact(redactor, kind, member->key);
}

/* An array's items count as under the array's key. */
static void redact_under(Json *value, Str key, Redactor *redactor) {
    if (str_is(key, "labels")) {
        redact_keys(value, TEXT_KEY, redactor);
        redact_all(value, TEXT_WORD, redactor);
    } else if (str_is(key, "outcomes")) {
        redact_keys(value, TEXT_WORD, redactor);
        for (Json *outcome = value->first; outcome; outcome = outcome->next)
            redact_under(outcome, STR(""), redactor);
    } else if (str_is(key, "by") || str_is(key, "values")) {
        redact_all(value, TEXT_FREE, redactor); /* a rule chose these keys, so they say nothing */
    } else if (str_is(key, "regress")) {
        redact_all(value, TEXT_WORD, redactor);
    } else if (value->kind == JSON_STRING) {
        value->text = redact(redactor, kind_under(key), value->text);
    } else {
        for (Json *member = value->first; member; member = member->next)
            redact_under(member, value->kind == JSON_ARRAY ? key : member->key, redactor);
    }
}

void report_redact(Json *report, Redactor *redactor) {
    if (redactor)
        redact_under(report, STR(""), redactor);
}
