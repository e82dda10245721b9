/* `trace` at the terminal: it records around a command, and hands the trace to `report`. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "analyzer/base/waiting.h"
#include "apple/trace_recorder.h"
#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "live/simulator_log.h"

#define TURN_NS (50 * NS_PER_MS)
/* How long a COMMAND that quits the app may take to end, and the log to catch up. */
#define WINDING_UP_NS (2 * NS_PER_S)
#define START_LIMIT_NS (20 * NS_PER_S)

typedef struct {
    const TextList *argv; /* of COMMAND; may be empty */
    TraceRecorder recorder;
    const LogRequest *log_request;
    SimulatorLog log;
    TracePhase announced;
    Child program;
    bool has_run_program;
    int64_t recorded_ns; /* when it was last seen recording */
    bool was_outlasted;  /* COMMAND went on for a while after the recording had ended by itself */
    int stops;           /* signals that asked for an end */
    int late_stops;      /* those of them that came while the trace was being saved */
} Session;

static void show_note(const char *text) {
    say("%s", text);
}

/* Whether what the app does now is recorded, with its signposts. */
static bool is_ready(const Session *session) {
    const TraceRecorder *recorder = &session->recorder;
    return recorder->phase == TRACE_RECORDING &&
           (!recorder->request.records_host || simulator_log_is_attached(&session->log));
}

/* A running COMMAND has the terminal to itself. */
static void show_progress(const Session *session) {
    const TraceRecorder *recorder = &session->recorder;
    if (session->program.is_running)
        return;
    const char *doing = "waiting for xctrace";
    if (recorder->has_begun)
        doing = recorder->phase == TRACE_RECORDING ? "recording" : "saving";
    long long seconds = (monotonic_now_ns() - recorder->phase_start_ns) / NS_PER_S;
    char *text = format_new("%s: %lld s", doing, seconds);
    terminal_status(text);
    free(text);
}

static void announce_phase(Session *session) {
    const TraceRecorder *recorder = &session->recorder;
    if (recorder->phase == session->announced || !recorder->has_begun)
        return;
    if (recorder->phase == TRACE_RECORDING && !is_ready(session))
        return;
    session->announced = recorder->phase;
    if (recorder->phase == TRACE_RECORDING)
        say("recording has begun; Ctrl-C stops it and reports");
    else if (recorder->phase == TRACE_SAVING)
        say("saving %s, which can take minutes", recorder->request.path);
    else if (session->program.is_running && !session->stops)
        say("recording has ended; waiting for %s, which Ctrl-C stops", session->argv->at[0]);
}

static void step_program(Session *session) {
    if (session->argv->n && !session->has_run_program && is_ready(session)) {
        Buf error = {0};
        session->has_run_program = true;
        if (!child_start_command(&session->program, session->argv, &error))
            say_error(&error);
    }
    bool has_ended = child_poll(&session->program);
    if (session->recorder.phase == TRACE_RECORDING)
        session->recorded_ns = monotonic_now_ns();
    else if (!has_ended && !session->stops && !session->recorder.has_reached_limit)
        session->was_outlasted = monotonic_now_ns() - session->recorded_ns > WINDING_UP_NS;
    if (session->has_run_program && has_ended)
        trace_recorder_stop(&session->recorder);
}

static void step_log(Session *session, const Waiting *ready) {
    TraceRecorder *recorder = &session->recorder;
    simulator_log_step(&session->log, ready);
    if (recorder->has_begun && recorder->request.records_host && !session->log.has_started)
        simulator_log_start(&session->log, session->log_request, say_command);
    if (session->log.has_ended)
        trace_recorder_stop(recorder);
    if (recorder->phase > TRACE_RECORDING &&
        monotonic_now_ns() - session->recorded_ns > WINDING_UP_NS)
        simulator_log_stop(&session->log);
}

static void take_stop(Session *session, int signal_number) {
    TraceRecorder *recorder = &session->recorder;
    child_signal(&session->program, session->stops ? SIGKILL : signal_number);
    session->stops++;
    if (recorder->phase != TRACE_SAVING) {
        trace_recorder_stop(recorder);
        return;
    }
    session->late_stops++;
    if (session->late_stops == 1 && recorder->has_begun)
        say("xctrace is still saving %s; Ctrl-C again leaves it to finish by itself",
            recorder->request.path);
}

static void take_signals(Session *session) {
    Signals signals = signals_take();
    for (int i = 0; i < signals.interrupts; i++)
        take_stop(session, SIGINT);
    if (signals.terminate)
        take_stop(session, SIGTERM);
}

static bool is_over(const Session *session) {
    const TraceRecorder *recorder = &session->recorder;
    bool is_abandoned = session->late_stops > (recorder->has_begun ? 1 : 0);
    return !session->program.is_running && (recorder->phase == TRACE_ENDED || is_abandoned);
}

static void record(Session *session) {
    int signal_fd = signals_catch();
    Waiting waiting = {0};
    trace_recorder_start(&session->recorder);
    while (!is_over(session)) {
        show_progress(session);
        waiting_reset(&waiting);
        waiting_add(&waiting, signal_fd, false);
        waiting_until(&waiting, monotonic_now_ns() + TURN_NS);
        simulator_log_watch(&session->log, &waiting);
        waiting_wait(&waiting);
        if (!session->program.is_running)
            terminal_status("");
        trace_recorder_step(&session->recorder);
        step_log(session, &waiting);
        announce_phase(session);
        take_signals(session);
        step_program(session);
        announce_phase(session);
    }
    waiting_free(&waiting);
}

static void write_kept(Buf *out, const char *state, const char *path) {
    buf_printf(out, "the trace is %s; to read it: spwatch report ", state);
    escape_shell(out, str_of(path));
}

static void say_kept(const char *state, const char *path) {
    Buf text = {0};
    write_kept(&text, state, path);
    say("%s", buf_cstr(&text));
    buf_free(&text);
}

/* A signal ends spwatch at once while it exports and reports. */
static int report_or_keep(Options *options, const char *path) {
    Buf text = {0}, line = {0};
    write_kept(&text, "kept", path);
    if (isatty(STDERR_FILENO))
        buf_addc(&line, '\n'); /* a status line may be showing */
    say_into(&line, buf_str(&text));
    signals_set_last_words(buf_cstr(&line));
    say("saved %s; exporting it", path);
    int status = command_report(options);
    signals_set_last_words(NULL);
    buf_free(&line);
    buf_free(&text);
    return status;
}

static int explain_no_trace(TraceRecorder *recorder) {
    const char *path = recorder->request.path;
    if (recorder->phase != TRACE_ENDED && recorder->has_begun) {
        say_kept("still being saved, so wait for xctrace to end", path);
        return STATUS_ERROR;
    }
    say("%s",
        recorder->error.n ? buf_cstr(&recorder->error) : "stopped before recording had begun");
    if (!recorder->has_begun)
        file_remove_all(path); /* it holds nothing, and would be in the way of the next try */
    if (file_exists(path))
        say("what xctrace left is at %s", path);
    return STATUS_ERROR;
}

static int report(Options *options, const Session *session) {
    const char *path = session->recorder.request.path;
    Problems *problems = options->settings.problems;
    Str failure = trace_output_failure(buf_str(&session->recorder.child.out.text));
    if (failure.n)
        problems_note(problems, PROBLEM_RECORDING_FAILED, (ProblemPlace){0}, failure);
    if (session->was_outlasted)
        problems_note(problems, PROBLEM_TRACE_OUTLASTED, (ProblemPlace){0}, (Str){0});
    if (options->program.n && !session->has_run_program)
        problems_note(problems, PROBLEM_COMMAND_NOT_RUN, (ProblemPlace){0}, (Str){0});
    problems_note_command(problems, session->program.status);
    int status = report_or_keep(options, path);
    bool is_good = status == STATUS_OK || status == STATUS_FAILED;
    if (is_good && !options->trace.path)
        file_remove_all(path);
    else
        say_kept("kept", path);
    return status;
}

static StrList subsystems_in_scope(Options *options) {
    StrList subsystems = {0};
    Scopes scopes = settings_scopes(&options->settings, &options->ruleset);
    VEC_EACH (const Scope, scope, scopes)
        VEC_EACH (const Str, subsystem, scope->subsystems)
            if (!str_list_has(&subsystems, *subsystem))
                ARENA_PUSH(&options->arena, subsystems, *subsystem);
    free(scopes.at);
    return subsystems;
}

static int record_and_report(Options *options, TraceRequest request, int64_t start_limit_ns) {
    const StrList *processes = &options->settings.filter.processes;
    request.process = processes->n ? processes->at[0].p : NULL;
    request.simulator = options->log.simulator;
    request.subsystems = subsystems_in_scope(options);
    /* xctrace has no such name for a simulator. */
    request.records_host = str_is(str_of(options->log.simulator), "booted");
    Session session = {.argv = &options->program,
                       .log_request = &options->log,
                       .recorder = {.request = request,
                                    .start_limit_ns = start_limit_ns,
                                    .on_note = show_note,
                                    .on_command = say_command}};
    TraceRecorder *recorder = &session.recorder;
    const char *caution = trace_caution(&recorder->request);
    if (caution)
        show_note(caution);
    record(&session);
    simulator_log_save(&session.log, request.path, options->settings.problems);
    simulator_log_free(&session.log);
    bool is_saved = recorder->phase == TRACE_ENDED && !recorder->error.n;
    int status = is_saved ? report(options, &session) : explain_no_trace(recorder);
    int program_status = session.program.status;
    child_free(&session.program);
    trace_recorder_free(recorder);
    return program_status ? program_status : status;
}

static bool check_target(const Options *options, Buf *error) {
    size_t processes = options->settings.filter.processes.n;
    if (options->operands.n)
        return FAIL(error,
                    "trace takes no input; `spwatch report %s` reads one, and a command goes "
                    "after --",
                    options->operands.at[0].p);
    if (!processes && !options->trace.launch)
        return FAIL(error, "trace needs an app: give --process NAME|PID, or --launch APP");
    if (processes > 1 && !options->trace.launch)
        return FAIL(error, "trace attaches to one process; give --process once");
    if (options->trace.device && options->log.simulator)
        return FAIL(error, "give --device or --simulator, not both");
    if (options->trace.launch && str_is(str_of(options->log.simulator), "booted"))
        return FAIL(error, "--launch needs the simulator's UDID; `xcrun simctl list devices "
                           "booted` prints it");
    return true;
}

static bool check_kept_path(Options *options, Buf *error) {
    const char *path = str_keep(&options->arena, file_without_last_slashes(options->trace.path)).p;
    options->trace.path = path;
    if (!str_ends(str_of(path), ".trace"))
        return FAIL(error, "--keep %s: end the name in .trace", path);
    if (!lstat(path, &(struct stat){0}))
        return FAIL(error, "--keep %s: that exists already; remove it, or give another name", path);
    return file_can_replace(path, error);
}

static bool read_start_limit(int64_t *limit_ns, Buf *error) {
    Str value = str_of(getenv("SPWATCH_START_LIMIT"));
    *limit_ns = START_LIMIT_NS;
    if (!value.n || (parse_duration(value, limit_ns) && *limit_ns > 0))
        return true;
    return FAIL(error, "SPWATCH_START_LIMIT=%s: expected a duration such as 60s", value.p);
}

/* Whatever would keep the report from being written is found before anything is recorded. */
int command_trace(Options *options) {
    Buf error = {0};
    int64_t start_limit_ns;
    bool is_valid = read_start_limit(&start_limit_ns, &error) && check_target(options, &error) &&
                    setup_rules(options, true, &error) &&
                    (!options->trace.path || check_kept_path(options, &error));
    char *scratch = is_valid ? file_temporary_folder(&error) : NULL;
    if (!scratch)
        return say_error(&error);
    char *temporary = format_new("%s/recording.trace", scratch);
    char *options_path = format_new("%s/options.json", scratch);
    TraceRequest request = options->trace;
    request.path = request.path ? request.path : temporary;
    request.options_path = options_path;
    ARENA_PUSH(&options->arena, options->operands, str_of(request.path));
    int status = deliver_prepare(options, options->operands, &error)
                     ? record_and_report(options, request, start_limit_ns)
                     : say_error(&error);
    unlink(options_path);
    rmdir(scratch); /* unless a trace is still there */
    free(options_path);
    free(temporary);
    free(scratch);
    return status;
}
