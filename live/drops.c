#include "live/drops.h"

#include "analyzer/import/generic/noise.h"
#include "apple/log_command.h"

bool drops_start(Drops *drops, const TextList *stream_argv, Buf *error) {
    TextList argv = log_command_as_text(stream_argv);
    bool ok = child_start(&drops->log, &argv, (ChildPlan){.err = CHILD_TO_OUT}, error);
    text_list_free(&argv);
    return ok;
}

void drops_free(Drops *drops) {
    child_free(&drops->log);
    buf_free(&drops->notices);
}

/* Keeps only the notices of its whole lines. */
static void take_lines(Drops *drops) {
    Buf *text = &drops->log.out.text;
    Str rest = buf_str(text);
    for (Str line; str_cut(&rest, "\n", &line);)
        if (str_starts(line, LOSS_NOTICE))
            buf_printf(&drops->notices, "%.*s\n", STR_ARG(line));
    if (rest.n < text->n)
        buf_pop_front(text, text->n - rest.n);
}

void drops_listen(Drops *drops) {
    if (drops->log.is_running && child_poll(&drops->log))
        drops->has_failed = !drops->log.kill_ns || log_was_killed(&drops->log);
    take_lines(drops);
}

bool drops_has_ended(const Drops *drops) {
    return !drops->log.is_running || drops->log.out.fd < 0;
}

void drops_add_notices(Drops *drops, Buf *bytes, bool are_last) {
    if (bytes->n)
        drops->is_inside_line = bytes->p[bytes->n - 1] != '\n';
    if (!drops->notices.n)
        return;
    size_t place = bytes->n;
    while (place && bytes->p[place - 1] != '\n')
        place--;
    if (!place && drops->is_inside_line) {
        if (!are_last)
            return;
        buf_addc(bytes, '\n');
        place = bytes->n;
    }
    buf_add(&drops->notices, str_skip(buf_str(bytes), place));
    bytes->n = place;
    buf_add(bytes, buf_str(&drops->notices));
    drops->notices.n = 0;
}

void drops_stop(Drops *drops) {
    drops_listen(drops);
    log_interrupt(&drops->log);
}

bool drops_finish(Drops *drops) {
    drops_stop(drops);
    if (drops->log.is_running) {
        child_wait(&drops->log);
        drops->has_failed = log_was_killed(&drops->log);
    }
    take_lines(drops);
    return drops->notices.n > 0;
}
