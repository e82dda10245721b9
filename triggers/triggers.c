#include "triggers/triggers.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/model/fields.h"
#include "analyzer/model/record_text.h"
#include "apple/sample_command.h"
#include "triggers/sharing.h"

#define ABORTED "spwatch was told to stop, and ended it"

void triggers_free(Triggers *triggers) {
    background_wait(&triggers->readings.background);
    VEC_EACH (Running *, running, triggers->running) {
        action_free(&(*running)->result);
        running_free(*running);
    }
    VEC_EACH (Gate, gate, triggers->gates)
        gate_free(gate);
    actions_free(&triggers->actions);
    free(triggers->running.at);
    free(triggers->gates.at);
    free(triggers->own_events.at);
}

void alert_write_json(Buf *out, Redactor *redactor, const Alert *alert) {
    JsonOut json = {.out = out, .redactor = redactor};
    Record *record = alert->record;
    bool has_ended = !alert->row->rule->at_begin && record_has_duration(record);
    json_open(&json, NULL, '{');
    json_string(&json, "type", "finding");
    json_text(&json, "rule", alert->row->rule->id);
    row_write_json(&json, alert->row, alert->row->cause);
    json_text(&json, "name", record->topic->name);
    json_number(&json, "pid", record->pid == NO_PID ? NAN : (double)record->pid);
    json_number(&json, "durationMs", has_ended ? record_duration_ms(record) : NAN);
    json_tagged(&json, "outcome", TEXT_WORD, record_outcome(record));
    record_write_fields(&json, "fields", record);
    json_close(&json, '}');
}

void triggers_finish(Triggers *triggers, ActionResult result, ActionStatus status, char *message) {
    result.status = status;
    if (message)
        result.message = message;
    if (status != ACTION_OK && result.file) {
        if (!result.shares_file)
            unlink(result.file);
        free(result.file);
        result.file = NULL;
    }

    triggers->hooks.finished(triggers->hooks.context, &result);
    actions_add(&triggers->actions, result);
}

void triggers_note_sampling(Triggers *triggers, const Running *running, Edge edge,
                            int64_t after_ns) {
    Stamp stamp = stamp_plus(running->result.stamp, after_ns);
    VEC_PUSH(triggers->own_events, (OwnEvent){.edge = edge,
                                              .id = running->id,
                                              .time_ns = running->times.started_ns + after_ns,
                                              .stamp = stamp});
}

static char *failure_of(const Running *running) {
    Str output = str_trim(buf_str(&running->child.out.text));
    Str words = str_skip(output, output.n > 400 ? output.n - 400 : 0);
    return format_new("%s exited with status %d%s%.*s. %s", running->result.argv.at[0],
                      running->child.status, words.n ? ": " : "", STR_ARG(words),
                      running->interval ? sample_cure(output) : "Try that command by hand");
}

/* How long it must run to have surely sampled for a while. */
static int64_t enough_ns(SampleTimes times) {
    return times.announced_ns ? MAX_OF(times.announced_ns, LONGEST_ATTACH_NS) + USUAL_ATTACH_NS
                              : LONGEST_NS;
}

/* For a sample that was stopped early, and left no report. */
static void explain_no_report(Triggers *triggers, Running *running, Now now) {
    ActionResult *result = &running->result;
    if (triggers->sample_cannot_stop || running->times.ran_ns < enough_ns(running->times)) {
        miss_note(result, running->interval, now);
        return;
    }
    triggers->sample_cannot_stop = true;
    result->status = ACTION_FAILED;
    result->message = format_new("`sample` wrote nothing when it was stopped early, so later "
                                 "samples will run their full time");
}

static bool has_content(const char *path) {
    struct stat info;
    return !stat(path, &info) && info.st_size > 0;
}

/* Decides the status of an action whose process has just ended. */
static void reap(Triggers *triggers, Running *running, Now now) {
    int64_t ran_ns = now.monotonic_ns - running->started_ns;
    ActionResult *result = &running->result;
    const Child *child = &running->child;
    running->reaped = true;
    triggers_note_sampling(triggers, running, EDGE_END, ran_ns);
    if (result->status != ACTION_REPLACED && child->out.text.n)
        result->output = str_dup(buf_str(&child->out.text));
    if (result->status != ACTION_OK)
        return;
    if (!running->times.was_stopped)
        running->times.ran_ns = ran_ns;
    if (running->was_aborted && !has_content(result->file)) {
        result->status = ACTION_FAILED;
        result->message = format_new(ABORTED);
    } else if (running->times.was_stopped && !has_content(result->file)) {
        explain_no_report(triggers, running, now);
    } else if (child->status && !running->times.was_stopped) {
        result->status = ACTION_FAILED;
        result->message = failure_of(running);
    } else if (running->interval) {
        chmod(result->file, 0600);
        running->stage = READING_DUE;
    }
}

static void note_early_stop(Running *running, Now now) {
    if (!running->times.was_stopped)
        running->times.ran_ns = now.monotonic_ns - running->started_ns;
    running->times.was_stopped = true;
}

/* When to stop a sample early, on the monotonic clock; INT64_MAX if not at all. What it sees once
 * the log has stopped cannot be placed in its interval, and only blurs what it saw before. If it
 * saw nothing before, its report is still worth keeping. */
static int64_t stop_time_ns(const Triggers *triggers, const Running *running, Now now) {
    SampleTimes times = running->times;
    if (!running->follows_interval || times.was_stopped || triggers->sample_cannot_stop)
        return INT64_MAX;
    bool has_seen_some = times.announced_ns && times.started_ns + times.announced_ns < now.log_ns;
    if (interval_has_ended(running->interval) || (now.log_has_stopped && has_seen_some))
        return now.monotonic_ns;
    bool is_ending = running->is_last || now.log_has_stopped;
    return is_ending ? running->started_ns + enough_ns(times) : INT64_MAX;
}

/* Says whether it is done with. */
static bool poll_one(Triggers *triggers, Running *running, bool input_ended, Now now) {
    if (running->host)
        return false;
    if (!running->reaped && !child_poll(&running->child)) {
        if (!running->times.announced_ns && sample_is_under_way(buf_str(&running->child.out.text)))
            running->times.announced_ns = now.monotonic_ns - running->started_ns;
        if (now.monotonic_ns >= running->deadline_ns)
            running_stop(running, ACTION_TIMEOUT,
                         "it ran past its time limit and was ended; raise the rule's `timeout`");
        if (now.monotonic_ns >= stop_time_ns(triggers, running, now)) {
            note_early_stop(running, now);
            child_signal(&running->child, SIGINT);
        }
        return false;
    }
    if (!running->reaped) {
        reap(triggers, running, now);
        sharing_release_guests(&triggers->running, running);
    }
    running->resume_log_ns = 0;
    return reading_queue_step(&triggers->readings, running, input_ended, now);
}

void triggers_poll(Triggers *triggers, bool input_ended, Now now) {
    for (size_t i = 0; i < triggers->running.n;) {
        Running **place = &triggers->running.at[i], *running = *place;
        if (!poll_one(triggers, running, input_ended, now)) {
            i++;
            continue;
        }
        triggers->running.n--;
        memmove(place, place + 1, (triggers->running.n - i) * sizeof(Running *));
        miss_settle(&triggers->running, running);
        triggers_finish(triggers, running->result, running->result.status, NULL);
        running_free(running);
    }
}

void triggers_watch(const Triggers *triggers, Waiting *waiting, Now now) {
    background_watch(&triggers->readings.background, waiting);
    VEC_EACH (Running *const, each, triggers->running) {
        const Running *running = *each;
        if (running->host || (running->resume_log_ns && now.log_has_stopped))
            continue;
        if (!running->reaped)
            child_watch(&running->child, waiting);
        if (running->resume_log_ns)
            waiting_until(waiting, now.monotonic_ns + running->resume_log_ns - now.log_ns);
        else if (running->reaped && !triggers->readings.background.has_thread)
            waiting_until(waiting, 0); /* its turn to be read has come */
        else if (!running->reaped && running->result.status == ACTION_OK)
            waiting_until(waiting,
                          MIN_OF(running->deadline_ns, stop_time_ns(triggers, running, now)));
    }
}

void triggers_wind_down(Triggers *triggers) {
    VEC_EACH (Running *, running, triggers->running)
        (*running)->is_last = true;
}

bool triggers_need_log(const Triggers *triggers) {
    VEC_EACH (Running *const, each, triggers->running) {
        const Running *running = *each;
        if (running->is_last && running->interval && running->result.status == ACTION_OK &&
            running_subject(running)->pairing == PAIRING_OPEN)
            return true;
    }
    return false;
}

void triggers_abort(Triggers *triggers, Now now) {
    VEC_EACH (Running *, each, triggers->running) {
        Running *running = *each;
        if (running->reaped || running->was_aborted)
            continue;
        if (!running->interval || running->host || running->result.status != ACTION_OK) {
            running_stop(running, ACTION_FAILED, ABORTED);
            continue;
        }
        /* What it has sampled so far may be all that there is of a hung app. */
        running_interrupt(running);
        note_early_stop(running, now);
        running->was_aborted = true;
    }
}
