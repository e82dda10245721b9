#include "analyzer/import/log/device_log.h"

#include "analyzer/model/held_drafts.h"

enum { MOST_HELD = 1000 };

typedef struct {
    FinisherPlan plan;
    HeldDrafts held;
    bool is_settled;
    Buf device; /* empty if the lines name none */
    Buf process, message;
} DeviceLog;

static bool is_octal(char c) {
    return c >= '0' && c <= '7';
}

/* One byte as vis(3) writes it, from after the backslash: "M-C", "M^@", "^[" or "134". */
static bool eat_escape(Str *text, char *byte) {
    Str rest = *text;
    int value;
    if (rest.n >= 3 && rest.p[0] <= '3' && is_octal(rest.p[0]) && is_octal(rest.p[1]) &&
        is_octal(rest.p[2])) {
        value = (rest.p[0] - '0') << 6 | (rest.p[1] - '0') << 3 | (rest.p[2] - '0');
        rest = str_skip(rest, 2);
    } else {
        int high_bit = str_eat(&rest, "M") ? 0x80 : 0;
        if (rest.n >= 2 && str_eat(&rest, "^") && *rest.p >= '?' && *rest.p <= '_')
            value = high_bit | (*rest.p ^ 0x40);
        else if (rest.n >= 2 && high_bit && str_eat(&rest, "-"))
            value = high_bit | *rest.p;
        else
            return false;
    }
    *byte = (char)value;
    *text = str_skip(rest, 1);
    return true;
}

static Str decoded(Buf *storage, Str text) {
    if (!str_chr(text, '\\'))
        return text;
    storage->n = 0;
    for (Str before; str_cut(&text, "\\", &before);) {
        char byte = '\\';
        eat_escape(&text, &byte);
        buf_add(storage, before);
        buf_addc(storage, byte);
    }
    buf_add(storage, text);
    return buf_str(storage);
}

/* Empty if there is only one word. */
static Str first_word(Str origin) {
    Str word;
    return str_cut(&origin, " ", &word) ? word : (Str){0};
}

/* Most devices keep their model in their name, as in "Test-iPhone-2". */
static bool names_a_model(Str word) {
    static const char *const models[] = {"iPhone", "iPad", "iPod", "Apple-"};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (str_has(word, models[i]))
            return true;
    return false;
}

static void finish(void *context, Draft *draft) {
    DeviceLog *log = context;
    Record *record = &draft->record;
    Str word = first_word(record->process_path);
    if (log->device.n && (str_eq(word, buf_str(&log->device)) || names_a_model(word)))
        record->process_path = str_skip(record->process_path, word.n + 1);
    record->process_path = decoded(&log->process, record->process_path);
    record->message = decoded(&log->message, record->message);
    log->plan.sink.take(log->plan.sink.context, draft);
}

/* A device's name starts every line, whatever process follows it. */
static void try_to_settle(DeviceLog *log, Str origin) {
    Str first_origin = log->held.drafts.n ? log->held.drafts.at[0].record.process_path : origin;
    Str word = first_word(origin);
    bool may_be_device = word.n && str_eq(word, first_word(first_origin));
    bool is_device = may_be_device && (names_a_model(word) || !str_eq(origin, first_origin));
    if (is_device)
        buf_add(&log->device, word);
    log->is_settled = is_device || !may_be_device;
}

static void flush(void *state) {
    DeviceLog *log = state;
    if (log->held.drafts.n)
        input_note(log->plan.input, PROBLEM_DEVICE_NAME, log->held.drafts.at[0].record.line, NULL);
    held_release(&log->held, (DraftSink){finish, log});
}

static void take(void *state, Draft *draft) {
    DeviceLog *log = state;
    if (!log->is_settled)
        try_to_settle(log, draft->record.process_path);
    if (log->is_settled)
        held_release(&log->held, (DraftSink){finish, log});
    if (log->is_settled || draft->delivery == DELIVERY_PREVIEW) {
        finish(log, draft);
        return;
    }
    held_add(&log->held, draft);
    if (log->held.drafts.n == MOST_HELD)
        flush(log);
}

static void preview(void *state) {
    DeviceLog *log = state;
    held_preview(&log->held, (DraftSink){finish, log});
}

static void *create(FinisherPlan plan) {
    DeviceLog *log = NEW(DeviceLog);
    log->plan = plan;
    return log;
}

static void destroy(void *state) {
    DeviceLog *log = state;
    held_free(&log->held);
    buf_free(&log->device);
    buf_free(&log->process);
    buf_free(&log->message);
    free(log);
}

const Finisher device_log_finisher = {.create = create,
                                      .take = take,
                                      .preview = preview,
                                      .flush = flush,
                                      .destroy = destroy,
                                      .keeps_order = true};
