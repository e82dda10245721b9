#include "live/loop.h"

#include <signal.h>

#include "driver/hints.h"

#define SILENCE_NS (10 * NS_PER_S)

bool live_open(Live *live, const LivePlan *plan, Buf *error) {
    int64_t now_ns = monotonic_now_ns();
    *live = (Live){.silence_ns = now_ns + SILENCE_NS,
                   .is_program_waiting = plan->program->n > 0,
                   .program_ns = plan->program->n ? now_ns + BANNER_NS : INT64_MAX};
    return watch_open(&live->watch, plan, error);
}

void live_free(Live *live) {
    child_kill(&live->program);
    child_free(&live->program);
    watch_free(&live->watch);
}

static void start_program(Live *live) {
    Buf error = {0};
    bool has_started = child_start_command(&live->program, live->watch.plan->program, &error);
    live->is_program_waiting = false;
    live->program_ns = has_started ? INT64_MAX : 0;
    recorder_note_command(&live->watch.recorder, live->watch.plan->program);
    if (!has_started)
        narrate_note(&live->watch.narrator, "%s", buf_cstr(&error));
    buf_free(&error);
}

/* What is logged before the stream attaches is lost, and only a record proves that it has. */
static void start_program_once_attached(Live *live, int64_t now_ns) {
    if (live->watch.input.has_banner && !live->has_seen_banner) {
        live->has_seen_banner = true;
        live->program_ns = now_ns + ATTACH_NS;
    }
    bool has_proof = analysis_results(live->watch.alerts)->evidence.unified > 0;
    if (!has_proof && now_ns < live->program_ns)
        return;
    if (!has_proof && !live->has_seen_banner)
        narrate_note(&live->watch.narrator,
                     "`log stream` has printed nothing in 5 s; starting the command, whose first "
                     "signposts may be lost");
    start_program(live);
}

static void step_program(Live *live, int64_t now_ns) {
    bool is_ending = live->watch.ended || live->was_interrupted || live->is_aborting;
    if (live->is_program_waiting && is_ending) {
        live->is_program_waiting = false;
        live->program_ns = INT64_MAX;
    } else if (live->is_program_waiting) {
        start_program_once_attached(live, now_ns);
    } else if (live->program.is_running && child_poll(&live->program)) {
        watch_end_capture(&live->watch);
        live->program_ns = now_ns + DRAIN_NS;
    } else if (now_ns >= live->program_ns) {
        watch_wind_down(&live->watch);
        child_kill(&live->program);
        live->program_ns = INT64_MAX;
    }
}

static void stop_early(Live *live, ProblemKind why) {
    if (live->watch.ended || live->has_stopped_early)
        return;
    live->has_stopped_early = true;
    live->early_stop = why;
}

static void note_unfinished_program(Live *live) {
    if (live->is_program_waiting || live->program.is_running)
        stop_early(live, PROBLEM_COMMAND_STOPPED);
}

void live_abort(Live *live) {
    if (live->is_aborting)
        return;
    live->is_aborting = true;
    note_unfinished_program(live);
    watch_stop(&live->watch, 0);
    child_stop(&live->program, SIGTERM, CHILD_GRACE_NS);
}

void live_lose_output(Live *live) {
    live->has_ended_program = !live->program.status;
    if (!live->is_aborting)
        stop_early(live, PROBLEM_OUTPUT_LOST);
    live_abort(live);
}

void live_interrupt(Live *live) {
    live->was_interrupted = true;
    note_unfinished_program(live);
    watch_wind_down(&live->watch);
    child_signal(&live->program, SIGINT);
    if (live->watch.triggers.running.n)
        narrate_note(&live->watch.narrator, "waiting for running actions; Ctrl-C again ends them");
}

static void explain_silence(Live *live, int64_t now_ns) {
    const Evidence *evidence = &analysis_results(live->watch.alerts)->evidence;
    if (evidence->named || live->watch.ended)
        live->silence_ns = INT64_MAX;
    if (now_ns < live->silence_ns)
        return;
    live->silence_ns = INT64_MAX;
    Buf cure = {0};
    /* The reader's own findings go to the input of the verdicts. */
    live->watch.alerts_input->format = live->watch.verdicts_input->format;
    if (analysis_problems(live->watch.verdicts)->counts[PROBLEM_ZSH_BUILTIN])
        problem_write(&cure, &(Problem){.kind = PROBLEM_ZSH_BUILTIN});
    else if (!live->watch.input.has_log || evidence->other_subsystem || evidence->filtered)
        hints_write_silence(&cure, evidence, &live->watch.alerts->scopes.at[0]);
    else if (!live->watch.alerts->scopes.at[0].subsystems.n)
        buf_adds(&cure, "still watching for a hang; click in the window when it freezes");
    else
        buf_adds(&cure, "check that the app is running, is a build that has signposts, and logs "
                        "them in that scope");
    narrate_note(&live->watch.narrator, "no signpost in 10 s: %s", buf_cstr(&cure));
    buf_free(&cure);
}

bool live_goes_on(const Live *live) {
    return !live->watch.ended || live->watch.triggers.running.n || live->program.is_running;
}

void live_wait(const Live *live, Waiting *waiting) {
    waiting_until(waiting, MIN_OF(live->silence_ns, live->program_ns));
    child_watch(&live->program, waiting);
    watch_wait_for(&live->watch, waiting);
    waiting_wait(waiting);
}

void live_step(Live *live, const Waiting *ready) {
    watch_step(&live->watch, ready);
    int64_t now_ns = monotonic_now_ns();
    step_program(live, now_ns);
    explain_silence(live, now_ns);
    if (live->is_aborting)
        triggers_abort(&live->watch.triggers, watch_now(&live->watch));
}

static void note_how_input_ended(Live *live) {
    Watch *watch = &live->watch;
    uint64_t line = reader_line(watch->reader);
    if (!live_input_check_log(&watch->input, watch->verdicts_input, line))
        return;
    if (live->has_stopped_early)
        input_note(watch->verdicts_input, live->early_stop, line, NULL);
    else if (!watch->verdicts_input->is_refused)
        live_input_check_end(&watch->input, watch->verdicts_input, line);
}

Report live_finish(Live *live, Buf *errors) {
    Watch *watch = &live->watch;
    note_how_input_ended(live);
    problems_note_command(analysis_problems(watch->verdicts), live_program_status(live));
    Report report = watch_report(watch);
    if (watch->plan->recording.folder && recorder_finish(&watch->recorder, &report, errors))
        narrate_note(&watch->narrator, "recorded in %s", watch->plan->recording.folder);
    problems_write_errors(errors, &report.results->evidence.problems);
    return report;
}

int live_program_status(const Live *live) {
    return live->has_ended_program ? 0 : live->program.status;
}
