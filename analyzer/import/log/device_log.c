/* Finishes idevicesyslog's records: it decodes their escapes, and takes the device's name off the
 * process's. Only a space parts the two, and a process's name may hold spaces too, so records wait
 * here until the lines after them tell which it is. */
#include "analyzer/import/log/log.h"

enum { MOST_HELD = 1000 };

typedef struct {
    bool is_settled;
    Str name; /* empty if the lines name none */
} Device;

static bool is_octal(char c) {
    return c >= '0' && c <= '7';
}

/* One byte as vis(3) writes it, from after the backslash: "M-C", "M^@", "^[" or "134". */
static bool eat_escape(Str *text, char *byte) {
    Str rest = *text;
    int value;
    if (str_span(str_head(rest, 3), is_octal) == 3 && rest.p[0] <= '3') {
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
    const Finishing *log = context;
    const Device *device = log->state;
    Buf process = {0}, message = {0};
    Record *record = &draft->record;
    Str word = first_word(record->process_path);
    if (device->name.n && (str_eq(word, device->name) || names_a_model(word)))
        record->process_path = str_skip(record->process_path, word.n + 1);
    record->process_path = decoded(&process, record->process_path);
    record->message = decoded(&message, record->message);
    log->sink.take(log->sink.context, draft);
    buf_free(&process);
    buf_free(&message);
}

/* A device's name starts every line, whatever process follows it. */
static void try_to_settle(Finishing *log, Device *device, Str origin) {
    Str first_origin = log->held.drafts.n ? log->held.drafts.at[0].record.process_path : origin;
    Str word = first_word(origin);
    bool may_be_device = word.n && str_eq(word, first_word(first_origin));
    bool is_device = may_be_device && (names_a_model(word) || !str_eq(origin, first_origin));
    if (is_device)
        device->name = str_keep(&log->arena, word);
    device->is_settled = is_device || !may_be_device;
}

static void flush(Finishing *log) {
    input_note(log->input, PROBLEM_DEVICE_NAME, log->held.drafts.at[0].record.line, NULL);
    held_release(&log->held, (DraftSink){finish, log});
}

static void take(Finishing *log, Draft *draft) {
    Device *device = log->state;
    if (!device->is_settled)
        try_to_settle(log, device, draft->record.process_path);
    if (device->is_settled)
        held_release(&log->held, (DraftSink){finish, log});
    if (device->is_settled || draft->delivery == DELIVERY_PREVIEW) {
        finish(log, draft);
        return;
    }
    held_add(&log->held, draft);
    if (log->held.drafts.n == MOST_HELD)
        flush(log);
}

static void preview(Finishing *log) {
    held_preview(&log->held, (DraftSink){finish, log});
}

const Finisher device_log_finisher = {.state_size = sizeof(Device),
                                      .take = take,
                                      .preview = preview,
                                      .flush = flush,

                                      .keeps_order = true};
