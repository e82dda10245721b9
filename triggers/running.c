#include "triggers/running.h"

#include <signal.h>

#include "apple/sample_command.h"

#define GRACE_NS NS_PER_S

void running_free(Running *running) {
    child_free(&running->child);
    sample_reading_free(&running->reading);
    record_unref(running->interval);
    record_unref(running->stall);
    free(running);
}

const Record *running_subject(const Running *running) {
    return running->stall ? running->stall : running->interval;
}

void running_interrupt(Running *running) {
    /* `sample` suspends its target at each tick, and SIGINT is the way that it is known to let go.
     * It may not answer until it has attached, and a second one might cost its report. */
    if (running->interval)
        child_stop(&running->child, running->times.was_stopped ? 0 : SIGINT,
                   LONGEST_ATTACH_NS + GRACE_NS);
    else
        child_stop(&running->child, SIGTERM, GRACE_NS);
}

void running_stop(Running *running, ActionStatus status, const char *message) {
    if (running->result.status != ACTION_OK)
        return;
    running->result.status = status;
    running->result.message = str_dup(str_of(message));
    running_interrupt(running);
}

bool interval_has_ended(const Record *record) {
    return record->kind == RECORD_INTERVAL && record->pairing != PAIRING_OPEN;
}

Occurrence interval_so_far(const Record *interval, Now now) {
    Occurrence occurrence = occurrence_of(interval);
    if (occurrence.is_open)
        occurrence.end_ns = MAX_OF(now.log_ns, occurrence.start_ns);
    return occurrence;
}
