/* Decides whether an alert's actions run, and starts them. */
#include "analyzer/base/file.h"
#include "apple/sample_command.h"
#include "triggers/sharing.h"
#include "triggers/triggers.h"

#define FRESH_NS (30 * NS_PER_S)
enum { OUTPUT_BYTES = 64 * 1024 };

/* Replaced samples that are slow to go must not keep a new action from starting. */
static bool make_room(Triggers *triggers, Now now) {
    if (triggers->running.n < MOST_RUNNING)
        return true;
    VEC_EACH (Running *, running, triggers->running)
        if ((*running)->result.status == ACTION_REPLACED)
            child_kill(&(*running)->child);
    triggers_poll(triggers, false, now);
    return triggers->running.n < MOST_RUNNING;
}

/* How long ago the row fell due; -1 if its stamp has no date. */
static int64_t age_ns(const Alert *alert, Now now) {
    return stamp_has_date(alert->due) ? MAX_OF(now.wall_ns - alert->due.ns, 0) : -1;
}

static void start(Triggers *triggers, const Alert *alert, ActionResult result, Now now) {
    const Action *action = &alert->row->rule->action;
    Running *running = NEW(Running);
    Buf finding = {0}, error = {0};
    if (!result.file)
        alert_write_json(&finding, triggers->hooks.redactor, alert);
    ChildPlan plan = {.err = CHILD_TO_OUT, .text_limit = OUTPUT_BYTES, .input = buf_str(&finding)};
    bool has_started = child_start(&running->child, &result.argv, plan, &error);
    buf_free(&finding);
    if (!has_started) {
        if (running->child.start_errno)
            buf_adds(&error, ". Check its path and that it is executable");
        running_free(running);
        triggers_finish(triggers, result, ACTION_FAILED, buf_take(&error));
        return;
    }
    int64_t lag_ns = age_ns(alert, now) < FRESH_NS ? MAX_OF(age_ns(alert, now), 0) : 0;
    result.stamp = stamp_plus(result.stamp, lag_ns);
    running->rule = alert->row->rule;
    running->result = result;
    running->id = ++triggers->serial;
    running->started_ns = now.monotonic_ns;
    running->deadline_ns = now.monotonic_ns + action->timeout_ns;
    if (result.file)
        running->deadline_ns += LONGEST_ATTACH_NS + sample_seconds(action->sample_ns) * NS_PER_S;
    running->interval = result.file ? record_ref(alert->record) : NULL;
    running->follows_interval = result.file && action->until_end &&
                                alert->record->kind == RECORD_INTERVAL &&
                                !triggers->sample_cannot_stop;
    running->times = (SampleTimes){.started_ns = alert->row->end_ns + lag_ns,
                                   .started_wall_ns = now.wall_ns,
                                   .asked_ns = action->sample_ns};
    VEC_PUSH(triggers->running, running);
    triggers_note_sampling(triggers, running, EDGE_BEGIN, 0);
    triggers->hooks.started(triggers->hooks.context, &running->result);
}

static void fire_sample(Triggers *triggers, const Alert *alert, ActionResult result, Now now) {
    Buf error = {0};
    if (strchr(sample_program(), '/') && !file_exists(sample_program())) {
        char *message = format_new(
            "%s is missing, so nothing is sampled; it comes with macOS. Watching goes on",
            sample_program());
        if (triggers->sample_is_missing) { /* said once; the rest are only counted */
            triggers->actions.counts[ACTION_FAILED]++;
            action_free(&result);
            free(message);
        } else {
            triggers_finish(triggers, result, ACTION_FAILED, message);
        }
        triggers->sample_is_missing = true;
        return;
    }
    const char *folder = triggers->hooks.folder(triggers->hooks.context, &error);
    if (!folder) {
        triggers_finish(triggers, result, ACTION_FAILED, buf_take(&error));
        return;
    }
    result.file = format_new("%s/sample-%03llu-%d.txt", folder,
                             (unsigned long long)triggers->serial + 1, (int)alert->record->pid);
    text_list_free(&result.argv);
    result.argv = sample_command(&alert->row->rule->action, alert->record->pid, result.file);
    start(triggers, alert, result, now);
}

/* Why an action only says what it would do; NULL if it is to run. */
static const char *reason_not_to_run(const Triggers *triggers, const Alert *alert, bool is_backlog,
                                     Now now) {
    if (triggers->mode != TRIGGERS_FRESH)
        return triggers->mode == TRIGGERS_NEVER ? "not run" : NULL;
    bool is_stale = age_ns(alert, now) < 0 ? is_backlog : age_ns(alert, now) >= FRESH_NS;
    return is_stale ? "not run: the record is old, and its pid may be another process's by now "
                      "(--triggers always overrides)"
                    : NULL;
}

static void fire(Triggers *triggers, const Alert *alert, Gate *gate, bool samples, bool is_backlog,
                 Now now) {
    const Rule *rule = alert->row->rule;
    int32_t pid = alert->record->pid;
    ActionResult result = {
        .rule = str_dup(rule->id), .stamp = alert->due, .record_stamp = alert->record->stamp};
    result.record_name = str_dup(alert->record->topic->name);
    if (samples)
        result.argv = sample_command(&rule->action, pid, "FILE");
    for (size_t i = 0; !samples && i < alert->argv->n; i++)
        argv_add(&result.argv, alert->argv->at[i]);
    const char *dry = reason_not_to_run(triggers, alert, is_backlog, now), *held = NULL;
    bool has_room = dry || make_room(triggers, now);
    bool is_third = !dry && samples && sharing_count_useful(&triggers->running, pid) >= 2;
    const Running *host = is_third ? sharing_find_host(&triggers->running, alert->record) : NULL;
    if (!has_room)
        held = "the limit of 64 running actions";
    else if (is_third && !host)
        held = TWO_SAMPLES;
    else
        held = gate_pass(gate, &rule->action,
                         (Firing){alert->row->end_ns, dry ? alert->row->end_ns : now.monotonic_ns,
                                  samples ? alert->record : NULL});

    if (held) {
        triggers_finish(triggers, result, ACTION_SUPPRESSED, format_new("held back by %s", held));
    } else if (samples && pid <= 0) {
        triggers_finish(
            triggers, result, ACTION_FAILED,
            format_new("%s", str_is(alert->record->topic->name, MARK)
                                 ? "the mark has no pid to sample, since no one process is in "
                                   "scope; add --process PID"
                                 : "the record has no pid to sample; give it a `pid` field"));
    } else if (dry) {
        result.was_stale = triggers->mode == TRIGGERS_FRESH;
        triggers_finish(triggers, result, ACTION_DRY_RUN, str_dup(str_of(dry)));
    } else if (host) {
        sharing_add_guest(&triggers->running, host, alert, result);
    } else if (samples && rule->action.until_end && interval_has_ended(alert->record)) {
        Running missed = {.result = result, .interval = alert->record};
        miss_note(&missed.result, alert->record, now);
        miss_settle(&triggers->running, &missed);
        triggers_finish(triggers, missed.result, missed.result.status, NULL);
    } else if (samples) {
        sharing_yield_to(&triggers->running, alert);
        fire_sample(triggers, alert, result, now);
    } else {
        start(triggers, alert, result, now);
    }
}

void triggers_fire(Triggers *triggers, const Alert *alert, bool is_backlog, Now now) {
    const Rule *rule = alert->row->rule;
    size_t index = 0;
    while (triggers->readings.rules->rules.at[index] != rule)
        index++;
    if (rule->action.sample_ns)
        fire(triggers, alert, VEC_SLOT(triggers->gates, 2 * index), true, is_backlog, now);
    if (rule->action.run.n)
        fire(triggers, alert, VEC_SLOT(triggers->gates, 2 * index + 1), false, is_backlog, now);
}
