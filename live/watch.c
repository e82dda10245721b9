#include "live/watch.h"

#include <unistd.h>

#include "analyzer/base/file.h"
#include "driver/hints.h"

/* The clock runs on by itself only after this much silence, since more of a burst may be on its
 * way. */
#define SETTLE_NS (20 * NS_PER_MS)
/* A shorter silence before the end is only the time that it took to get there. */
#define REAL_SILENCE_NS (250 * NS_PER_MS)
#define CATCH_UP_NS (250 * NS_PER_MS)

static double speed_of(const Watch *watch) {
    return watch->plan->replay_speed > 0 ? watch->plan->replay_speed : 1;
}

Now watch_now(const Watch *watch) {
    Now now = {.monotonic_ns = monotonic_now_ns(), .wall_ns = wall_now_ns()};
    int64_t passed_ns = (int64_t)fmin(
        (double)(now.monotonic_ns - watch->arrived_ns) * speed_of(watch), (double)LONGEST_NS);
    now.log_ns = watch->has_clock ? watch->latest_ns + passed_ns : now.wall_ns;
    return now;
}

/* For the triggers, which must not take an interval to be open for longer than the log says. */
static Now heard_now(const Watch *watch) {
    Now now = watch_now(watch);
    now.log_has_stopped = watch->has_stopped;
    if (watch->has_stopped)
        now.log_ns = MAX_OF(watch->stopped_ns, watch->latest_ns);
    return now;
}

static void stop_hearing(Watch *watch) {
    watch->stopped_ns = heard_now(watch).log_ns;
    watch->has_stopped = true;
}

static void on_alert(void *context, const Alert *alert) {
    Watch *watch = context;
    if (alert->acts)
        triggers_fire(&watch->triggers, alert, watch->input.is_backlog, heard_now(watch));
    narrate_alert(&watch->narrator, alert);
}

static void on_record(void *context, Record *record) {
    if (!record_is_ours(record))
        narrate_closed(&((Watch *)context)->narrator, record);
}

static void on_started(void *context, const ActionResult *action) {
    narrate_started(&((Watch *)context)->narrator, action);
}

static void on_finished(void *context, const ActionResult *action) {
    Watch *watch = context;
    if (action->file && !action->shares_file)
        recorder_count_sample(&watch->recorder, action->file);

    if (action->stacks && !action->stacks->is_complete)
        problems_note(analysis_problems(watch->verdicts), PROBLEM_SAMPLE_UNFINISHED,
                      (ProblemPlace){0}, str_of(action->file));
    narrate_finished(&watch->narrator, action);
}

static void settle_actions(void *context, Record *interval) {
    Watch *watch = context;
    actions_settle(&watch->triggers.actions, interval, analysis_problems(watch->verdicts));
}

static const char *sample_folder(void *context, Buf *error) {
    Watch *watch = context;
    if (watch->recorder.input)
        return watch->recorder.samples;
    if (watch->sample_folder)
        return watch->sample_folder;
    watch->sample_folder = file_temporary_folder(error);
    if (watch->sample_folder)
        narrate_note(&watch->narrator, "samples go to %s", watch->sample_folder);
    return watch->sample_folder;
}

static void note_process(Watch *watch, int32_t pid) {
    if (pid <= 0)
        return;
    watch->has_heard_several |= watch->heard_pid && watch->heard_pid != pid;
    watch->heard_pid = pid;
}

static void take_for_alerts(void *context, Draft *draft) {
    Watch *watch = context;
    const Evidence *evidence = &analysis_results(watch->alerts)->evidence;
    uint64_t kept_before = evidence->kept;
    size_t hangs_before = evidence->hangs_left_out.n;
    pipeline_take(watch->alerts->pipeline, draft);
    if (evidence->kept > kept_before)
        note_process(watch, draft->record.pid);
    if (evidence->kept > kept_before && draft->record.edge == EDGE_BEGIN && watch->steady.is_live)
        exits_add(&watch->exits, draft->record.pid);
    if (!hangs_before && evidence->hangs_left_out.n && !evidence->has_process_in_scope) {
        Buf note = {0};
        hints_write_hangs_left_out(&note, evidence);
        narrate_note(&watch->narrator, "%s", buf_cstr(&note));
        buf_free(&note);
    }
}

static void fan_out(void *context, Draft *draft) {
    Watch *watch = context;
    if (draft->delivery != DELIVERY_AFTER_PREVIEW && !watch->ended) {
        Draft copy = *draft;
        watch->has_new_record = true;
        if (watch->replay)
            take_for_alerts(watch, &copy);
        else
            steady_take(&watch->steady, &copy);
    }
    if (draft->delivery != DELIVERY_PREVIEW)
        pipeline_take(watch->verdicts->pipeline, draft);
}

static void start_reader(Watch *watch) {
    const LivePlan *plan = watch->plan;
    DraftSink sink = {fan_out, watch};
    watch->alerts_input = evidence_add_input(&watch->alerts->results.evidence, watch->input.name);
    watch->verdicts_input =
        evidence_add_input(&watch->verdicts->results.evidence, watch->input.name);
    watch->steady.sink = (DraftSink){take_for_alerts, watch};
    const Mappings *mappings = &watch->verdicts->mappings;
    watch->import_context = import_context_new(&plan->settings->import, mappings);
    if (plan->replay_speed > 0) {
        watch->replay = replay_new(plan->replay_speed, mappings, sink);
        sink = (DraftSink){replay_take, watch->replay};
    }
    watch->reader = reader_new(&watch->import_context, watch->verdicts_input, sink);
}

bool watch_open(Watch *watch, const LivePlan *plan, Buf *error) {
    *watch = (Watch){.plan = plan, .due_ns = INT64_MAX};
    Observer for_report = {0};
    if (plan->keeps_timeline) {
        watch->timeline = timeline_new(plan->settings->redactor);
        for_report = (Observer){.record = timeline_add, .context = watch->timeline};
    }
    for_report.closed = (RecordSink){settle_actions, watch};
    watch->verdicts = analysis_new(plan->rules, plan->settings, for_report);
    watch->alerts =
        analysis_new(plan->alert_rules, plan->settings,
                     (Observer){.record = on_record, .alert = on_alert, .context = watch});
    TriggerMode mode = plan->replay_speed > 0 && plan->trigger_mode == TRIGGERS_FRESH
                           ? TRIGGERS_NEVER
                           : plan->trigger_mode;
    watch->triggers =
        (Triggers){.mode = mode,
                   .hooks = {.started = on_started,
                             .finished = on_finished,
                             .folder = sample_folder,
                             .redactor = plan->settings->redactor,
                             .context = watch},
                   .readings = {.rules = plan->alert_rules, .settings = plan->settings}};
    if (!live_input_open(&watch->input, plan, error) ||
        !recorder_open(&watch->recorder, plan->recording, plan->rules, error))
        return false;
    if (watch->input.has_log)
        recorder_note_command(&watch->recorder, plan->log_argv);
    watch->narrator = (Narrator){.plan = plan, .recorder = &watch->recorder};
    start_reader(watch);
    return true;
}

void watch_free(Watch *watch) {
    triggers_free(&watch->triggers);
    narrator_free(&watch->narrator);
    live_input_free(&watch->input);
    if (watch->reader)
        reader_free(watch->reader);
    import_context_free(&watch->import_context);
    replay_free(watch->replay);
    steady_free(&watch->steady);
    exits_free(&watch->exits);
    recorder_free(&watch->recorder);
    timeline_free(watch->timeline);
    analysis_free(watch->alerts);
    analysis_free(watch->verdicts);
    if (watch->sample_folder)
        rmdir(watch->sample_folder); /* only if it is empty */
    free(watch->sample_folder);
    free(watch->open_samplings.at);
}

/* The log's clock may have stepped back since a sampling began. */
static void keep_end_after_begin(Watch *watch, OwnEvent *event) {
    if (event->edge == EDGE_BEGIN)
        VEC_PUSH(watch->open_samplings, *event);
    for (size_t i = 0; event->edge == EDGE_END && i < watch->open_samplings.n; i++) {
        OwnEvent *begin = &watch->open_samplings.at[i];
        if (begin->id != event->id)
            continue;
        if (event->time_ns < begin->time_ns)
            event->time_ns = begin->time_ns + (event->stamp.ns - begin->stamp.ns);
        watch->open_samplings.n--;
        *begin = watch->open_samplings.at[watch->open_samplings.n];
    }
}

/* Each goes in no earlier than the verdicts can still sort it, so that a recording, which has them
 * all from the start, gives the same result. A mark can set off an action, which adds more. */
static void inject_own_events(Watch *watch) {
    const Input *input = watch->alerts_input;
    for (size_t i = 0; i < watch->triggers.own_events.n; i++) {
        OwnEvent event = watch->triggers.own_events.at[i];
        if (input->has_time)
            event.time_ns =
                MAX_OF(event.time_ns, input->last_ns - watch->plan->settings->reorder_ns);
        OwnEvent as_logged = event;
        as_logged.time_ns -= watch->steady.shift_ns;
        keep_end_after_begin(watch, &as_logged);
        narrate_own_event(&watch->narrator, as_logged);
        analysis_inject(watch->verdicts, as_logged);
        if (watch->ended)
            continue;
        analysis_inject(watch->alerts, event);
        pipeline_flush(watch->alerts->pipeline);
    }
    watch->triggers.own_events.n = 0;
}

/* A replay reads no more of its file than the next line needs. */
static bool wants_bytes(const Watch *watch) {
    return !watch->replay || replay_is_hungry(watch->replay) || watch->input.stop_ns != INT64_MAX;
}

/* Whether anything came. */
static bool read_input(Watch *watch, const Waiting *ready, int64_t now_ns) {
    Str bytes = wants_bytes(watch) ? live_input_read(&watch->input, ready, now_ns) : (Str){0};
    if (watch->replay) {
        if (bytes.n)
            replay_push(watch->replay, bytes);
        bool has_played =
            replay_play(watch->replay, watch->reader, &watch->recorder, watch->input.ended, now_ns);
        pipeline_flush(watch->alerts->pipeline);
        return has_played;
    }
    if (!bytes.n)
        return false;
    reader_feed(watch->reader, bytes);
    reader_preview(watch->reader);
    /* Before the slower recording, since an action may be due. */
    pipeline_flush(watch->alerts->pipeline);
    recorder_add_input(&watch->recorder, bytes);
    return true;
}

static void note_arrival(Watch *watch, int64_t now_ns) {
    const Input *input = watch->alerts_input;
    if (input->has_time && (!watch->has_clock || input->last_ns > watch->latest_ns)) {
        watch->has_clock = true;
        watch->latest_ns = input->last_ns;
        watch->arrived_ns = now_ns;
        int64_t age_ns = wall_now_ns() - input->last_stamp.ns;
        watch->age_ns = age_ns > 0 && age_ns < OLD_NS && !watch->steady.shift_ns ? age_ns : 0;
    }
}

static void note_read(Watch *watch) {
    watch->read_ns = monotonic_now_ns();
    if (watch->has_new_record)
        watch->record_ns = watch->read_ns;
    watch->has_new_record = false;
    watch->settled_ns = MAX_OF(watch->settled_ns, watch->read_ns + SETTLE_NS);
}

static void settle_stamps(Watch *watch, int64_t now_ns) {
    steady_settle(&watch->steady);
    pipeline_flush(watch->alerts->pipeline);
    note_arrival(watch, now_ns);
}

void watch_wait_for(const Watch *watch, Waiting *waiting) {
    triggers_watch(&watch->triggers, waiting, heard_now(watch));
    waiting_until(waiting, watch->recorder.flush_ns);
    if (watch->ended)
        return;
    if (wants_bytes(watch))
        live_input_watch(&watch->input, waiting);
    if (watch->replay)
        waiting_until(waiting, MIN_OF(replay_next_ns(watch->replay), watch->input.stop_ns));
    if (steady_is_holding(&watch->steady))
        waiting_until(waiting, watch->settled_ns);
    if (watch->steady.open_intervals)
        exits_wait_for(&watch->exits, waiting);
    if (watch->due_ns == INT64_MAX)
        return;
    int64_t wait_ns = (int64_t)fmin(
        (double)(watch->due_ns + 1 - watch->latest_ns) / speed_of(watch), (double)LONGEST_NS);
    waiting_until(waiting, MAX_OF(watch->arrived_ns + wait_ns, watch->settled_ns));
}

/* A moment of the monotonic clock, on that of the log as it was written. */
static int64_t as_logged_ns(const Watch *watch, int64_t monotonic_ns) {
    return watch->latest_ns - watch->steady.shift_ns + watch->age_ns +
           (monotonic_ns - watch->arrived_ns);
}

static void note_exits(Watch *watch, int64_t now_ns) {
    for (int32_t pid; watch->has_clock && (pid = exits_take(&watch->exits, now_ns));) {
        narrate_exit(&watch->narrator, pid, as_logged_ns(watch, now_ns));
        lives_note_exit(&watch->verdicts->results.evidence.lives, pid, as_logged_ns(watch, now_ns));
    }
}

/* Whether the input was being written as it was read, and was read to the end of watching. */
static bool has_seen_the_present(const Watch *watch) {
    const LiveInput *input = &watch->input;
    bool was_asked = input->stop_ns != INT64_MAX;
    if (!watch->has_clock || watch->replay || input->has_unread || input->was_killed)
        return false;
    if (input->has_log)
        return was_asked || !input->ended;
    if (stamp_has_date(watch->alerts_input->last_stamp))
        return watch->steady.is_live;
    return was_asked || watch->capture_end_ns - watch->record_ns >= REAL_SILENCE_NS;
}

void watch_end_capture(Watch *watch) {
    if (!watch->capture_end_ns)
        watch->capture_end_ns = monotonic_now_ns();
}

static void finish_reading(Watch *watch) {
    watch_end_capture(watch);
    /* A report so far is of a stream that is still open. */
    watch->verdicts_input->may_stay_open = watch->input.stop_ns != INT64_MAX || !watch->input.ended;
    reader_finish(watch->reader);
}

static bool has_read_all(const Watch *watch) {
    bool has_more_to_play = watch->replay && replay_next_ns(watch->replay) != INT64_MAX &&
                            watch->input.stop_ns == INT64_MAX;
    return watch->input.ended && !has_more_to_play;
}

static void advance(Watch *watch, const Waiting *ready) {
    Now now = watch_now(watch);
    bool has_read = read_input(watch, ready, now.monotonic_ns);
    if (has_read) {
        note_arrival(watch, now.monotonic_ns);
        note_read(watch);
        inject_own_events(watch);
    }
    if (watch->verdicts_input->is_refused)
        watch_stop(watch, 0);
    bool is_silent = !has_read && now.monotonic_ns >= watch->settled_ns &&
                     (watch->replay || !live_input_is_waiting(&watch->input));
    if (is_silent && steady_is_holding(&watch->steady)) {
        settle_stamps(watch, now.monotonic_ns);
        is_silent = false; /* `now` is out of date */
    }
    if (watch->has_clock)
        watch->due_ns =
            engine_advance(watch->alerts->engine, is_silent ? now.log_ns : watch->latest_ns);
    note_exits(watch, now.monotonic_ns);
    if (!has_read_all(watch))
        return;
    stop_hearing(watch);
    if (watch->is_winding_down) /* Ctrl-C reaches a pipe's writer too, so this end was asked for */
        watch->input.stop_ns = now.monotonic_ns;
    watch->input.has_unread |= watch->replay && replay_has_more(watch->replay);
    finish_reading(watch);
    steady_settle(&watch->steady);
    live_input_check_bytes(&watch->input, watch->verdicts_input, reader_line(watch->reader));
    analysis_finish(watch->alerts);
    watch->ended = true;
}

static void stop_if_wound_down(Watch *watch) {
    if (!watch->is_winding_down || (!watch->ended && triggers_need_log(&watch->triggers)))
        return;
    watch->is_winding_down = false;
    watch_stop(watch, monotonic_now_ns() + DRAIN_NS);
}

void watch_wind_down(Watch *watch) {
    watch_end_capture(watch);
    if (!watch->is_winding_down)
        triggers_wind_down(&watch->triggers);
    watch->is_winding_down = true;
    stop_if_wound_down(watch);
}

void watch_step(Watch *watch, const Waiting *ready) {
    if (!watch->ended)
        advance(watch, ready);
    triggers_poll(&watch->triggers, watch->ended, heard_now(watch));
    inject_own_events(watch);
    stop_if_wound_down(watch);
    const char *stopped = recorder_poll(&watch->recorder, monotonic_now_ns());
    if (stopped)
        narrate_note(&watch->narrator, "%s. Watching goes on", stopped);
}

void watch_stop(Watch *watch, int64_t until_ns) {
    watch_end_capture(watch);
    stop_hearing(watch);
    if (watch->replay)
        watch->input.stop_ns = 0;
    else
        live_input_stop(&watch->input, until_ns);
}

void watch_resume(Watch *watch) {
    watch->settled_ns = monotonic_now_ns() + CATCH_UP_NS;
}

/* 0 if there are several, or none. */
static int32_t only_process(const Watch *watch) {
    const StrList *named = &watch->plan->settings->filter.processes;
    Str digits = named->n == 1 ? named->at[0] : STR("");
    uint64_t pid;
    if (eat_decimal(&digits, &pid) && !digits.n && pid <= INT32_MAX)
        return (int32_t)pid;
    return watch->has_heard_several ? 0 : watch->heard_pid;
}

void watch_mark(Watch *watch) {
    Now now = watch_now(watch);
    Stamp stamp = watch->has_clock
                      ? stamp_plus(watch->alerts_input->last_stamp, now.log_ns - watch->latest_ns)
                      : stamp_local(now.wall_ns);
    VEC_PUSH(watch->triggers.own_events, (OwnEvent){.edge = EDGE_EVENT,
                                                    .id = ++watch->marks,
                                                    .pid = only_process(watch),
                                                    .time_ns = now.log_ns,
                                                    .stamp = stamp});
    inject_own_events(watch);
}

Report watch_report(Watch *watch) {
    if (!watch->ended) {
        watch->ended = true; /* what the reader still holds must set off no action */
        finish_reading(watch);
    }

    if (has_seen_the_present(watch))
        watch->verdicts_input->known_end =
            (KnownEnd){END_ON_LOG_CLOCK, as_logged_ns(watch, watch->capture_end_ns)};
    analysis_finish(watch->verdicts);
    Report report = report_of(analysis_results(watch->verdicts), &watch->triggers.actions);
    report.timeline = watch->timeline;
    report.labels = watch->plan->labels;
    return report;
}
