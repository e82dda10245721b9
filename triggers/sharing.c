#include "triggers/sharing.h"

#include "apple/sample_command.h"
#include "triggers/gate.h"

enum { MOST_GUESTS = 16 };

static bool is_sampling(const Running *running, int32_t pid) {
    return running->interval && running->interval->pid == pid && !running->reaped &&
           running->result.status == ACTION_OK;
}

size_t sharing_count_useful(const RunningList *all, int32_t pid) {
    size_t count = 0;
    VEC_EACH (Running *const, running, *all)
        if (is_sampling(*running, pid) && !interval_was_brief((*running)->interval))
            count++;
    return count;
}

const Running *sharing_find_host(const RunningList *all, const Record *record) {
    const Running *host = NULL;
    size_t guests = 0;
    VEC_EACH (Running *const, each, *all) {
        const Running *running = *each;
        guests += running->host ? 1 : 0;
        if (!is_sampling(running, record->pid) || running->times.was_stopped ||
            interval_was_brief(running->interval))
            continue;
        if (running_subject(running) == record)
            return NULL;
        if (!host || running->times.started_ns + running->times.asked_ns >
                         host->times.started_ns + host->times.asked_ns)
            host = running;
    }
    return record->kind == RECORD_INTERVAL && guests < MOST_GUESTS ? host : NULL;
}

void sharing_add_guest(RunningList *all, const Running *host, const Alert *alert,
                       ActionResult result) {
    Running *guest = NEW(Running);
    text_list_free(&result.argv);
    result.argv = sample_command(&host->rule->action, alert->record->pid, host->result.file);
    result.shares_file = true;
    *guest = (Running){.rule = alert->row->rule,
                       .result = result,
                       .reaped = true,
                       .interval = record_ref(alert->record),
                       .host = host};
    VEC_PUSH(*all, guest);
}

void sharing_release_guests(const RunningList *all, Running *host) {
    VEC_EACH (Running *, each, *all) {
        Running *guest = *each;
        if (guest->host != host)
            continue;
        guest->host = NULL;
        if (host->stage == READING_DUE) {
            guest->stage = READING_DUE;
            guest->times = host->times;
            guest->result.file = str_dup(str_of(host->result.file));
            host->has_guests = true;
        } else {
            guest->result.status = ACTION_SUPPRESSED;
            guest->result.message = format_new("held back by " TWO_SAMPLES);
        }
    }
}

static bool was_no_stall(const Record *interval) {
    return interval_has_ended(interval) &&
           ns_to_ms(interval->time_ns - interval->start_ns) < STALL_MS;
}

void sharing_yield_to(const RunningList *all, const Alert *alert) {
    VEC_EACH (Running *, each, *all) {
        Running *running = *each;
        if (!is_sampling(running, alert->record->pid))
            continue;
        if (interval_was_brief(running->interval)) {
            if (!running->times.was_stopped)
                running_stop(running, ACTION_REPLACED,
                             "its interval was too brief to sample, and another began");
        } else if (running->interval->topic->owner >= OWNER_FILE &&
                   running->rule != alert->row->rule &&
                   (!running->stall || was_no_stall(running->stall))) {
            record_unref(running->stall);
            running->stall = record_ref(alert->record);
        }
    }
}

void miss_note(ActionResult *result, const Record *interval, Now now) {
    Occurrence occurrence = interval_so_far(interval, now);
    Buf message = {0};
    sample_write_miss(&message, &occurrence);
    result->status = ACTION_REPLACED;
    result->message = buf_take(&message);
    result->missed_ms = occurrence_ms(&occurrence);
}

static bool is_covered(const RunningList *all, const Running *done) {
    VEC_EACH (Running *const, other, *all)
        if (running_subject(*other) == running_subject(done) &&
            (*other)->result.status == ACTION_OK)
            return true;
    return done->was_covered;
}

void miss_settle(const RunningList *all, Running *done) {
    ActionResult *result = &done->result;
    if (result->missed_ms <= 0 && result->stacks) {
        VEC_EACH (Running *, other, *all)
            (*other)->was_covered |= running_subject(*other) == running_subject(done);
    } else if (result->missed_ms > 0 && !done->has_guests && is_covered(all, done)) {
        free(result->message);
        result->message = format_new("another sample covers its interval");
        result->status = ACTION_REPLACED;
        result->missed_ms = 0;
    }
}
