#include "triggers/miss.h"

#include "apple/sample_command.h"

void miss_note(ActionResult *result, const Record *interval) {
    Occurrence occurrence = occurrence_of(interval);
    Buf message = {0};
    sample_write_miss(&message, &occurrence);
    result->status = ACTION_REPLACED;
    result->message = buf_take(&message);
    result->missed_ms = occurrence_ms(&occurrence);
}

void miss_withdraw(ActionResult *result) {
    free(result->message);
    result->message = format_new("another sample covers its interval");
    result->status = ACTION_REPLACED;
    result->missed_ms = 0;
}

static bool is_about(const Running *running, const Record *interval) {
    return running->interval && running_subject(running) == interval &&
           running->result.status == ACTION_OK;
}

bool miss_is_covered(const RunningList *all, const Record *interval) {
    VEC_EACH (Running *const, running, *all)
        if (is_about(*running, interval))
            return true;
    return false;
}

void miss_settle(const RunningList *all, Running *done) {
    ActionResult *result = &done->result;
    if (result->missed_ms > 0) {
        if (!done->has_guests && (done->was_covered || miss_is_covered(all, running_subject(done))))
            miss_withdraw(result);
    } else if (result->stacks) {
        VEC_EACH (Running *, other, *all)
            (*other)->was_covered |= running_subject(*other) == running_subject(done);
    }
}
