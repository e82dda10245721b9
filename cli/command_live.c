/* `live` at the terminal: its lines, its keys and its signals. */
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/file.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deliver.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "live/loop.h"
#include "report/wording.h"
#include "rules/load/option_rules.h"

/* Once told to end, it waits this long for a reader that takes nothing. */
#define PATIENCE_NS NS_PER_S
#define FLUSH_LOOK_NS (2 * NS_PER_MS)

typedef struct {
    Live live;
    Console console;
    int signal_fd;
    int interrupts;
    bool must_end;
    int64_t limit_ns; /* when --time is up, which is as a first Ctrl-C; or INT64_MAX */

    Buf text;
} Terminal;

static void show_status(Terminal *terminal) {
    const Watch *watch = &terminal->live.watch;
    const Evidence *evidence = &analysis_results(watch->alerts)->evidence;
    Buf *status = &terminal->text;
    write_counted(status, evidence_records(evidence), "record");
    list_add_count(status, watch->narrator.failures, "failed");
    list_add_count(status, watch->narrator.warnings, "warned");
    list_add_count(status, watch->triggers.running.n, "running");
    list_add_count(status, evidence->problems.counts[PROBLEM_LOSS], "gaps");
    list_add_count(status, terminal->console.lines_dropped + terminal->console.lines_unread,
                   "lines not shown");
    buf_adds(status, watch->ended ? "  |  finishing" : "  |  Enter marks, Ctrl-C reports");
    console_show_status(&terminal->console, buf_str(status), monotonic_now_ns());
    status->n = 0;
}

static bool write_report(Terminal *terminal, int shown_on_fd, int fd) {
    Buf out = {0};
    Report report = watch_report(&terminal->live.watch);
    deliver_fit_terminal(&report, shown_on_fd);
    buf_addc(&out, '\n');
    report_write_as(&out, terminal->console.redactor, "text", &report);
    buf_addc(&out, '\n');
    bool ok = file_write_all(fd, buf_str(&out));
    buf_free(&out);
    return ok;
}

/* A copy of the process finishes the analysis, so that this one can go on with it. */
static void report_so_far(Terminal *terminal) {
    Console *console = &terminal->console;
    int shown_on_fd = console->is_json ? STDERR_FILENO : console->fd;
    Child copy;
    int fd = child_fork(&copy);
    if (fd >= 0)
        _exit(write_report(terminal, shown_on_fd, fd) ? STATUS_OK : STATUS_ERROR);
    child_wait(&copy);

    console_write(console, shown_on_fd, buf_str(&copy.out.text));
    child_free(&copy);
}

static void count_endings(Terminal *terminal, Signals signals) {
    terminal->interrupts += signals.interrupts;
    terminal->must_end |= signals.terminate || terminal->interrupts > 1;
}

static void take_signals(Terminal *terminal) {
    Signals signals = signals_take();
    if (signals.redraw)
        console_hide_status(&terminal->console);
    if (signals.resumed)
        watch_resume(&terminal->live.watch);
    if (signals.report)
        report_so_far(terminal);
    if (signals.interrupts && !terminal->interrupts)
        live_interrupt(&terminal->live);
    count_endings(terminal, signals);
    if (terminal->must_end)
        live_abort(&terminal->live);
}

static void take_turn(Terminal *terminal, Waiting *waiting) {
    waiting_reset(waiting);
    if (console_check(&terminal->console))
        live_lose_output(&terminal->live);
    if (terminal->live.watch.read_ns)
        console_listen(&terminal->console);
    if (terminal->console.has_status)
        show_status(terminal);
    console_watch(&terminal->console, waiting);
    waiting_add(waiting, terminal->signal_fd, false);
    if (!terminal->interrupts)
        waiting_until(waiting, terminal->limit_ns);
    live_wait(&terminal->live, waiting);

    /* The terminal first: the same Ctrl-C may be why the input ends. */
    take_signals(terminal); /* a wait that a signal cut short says that nothing is ready */
    if (!terminal->interrupts && monotonic_now_ns() >= terminal->limit_ns) {
        terminal->interrupts++;
        live_interrupt(&terminal->live);
    }
    if (console_enter_pressed(&terminal->console, waiting) && !terminal->live.watch.ended)
        watch_mark(&terminal->live.watch);
    live_step(&terminal->live, waiting);
}

/* Waits for the readers, as any program would, unless it must end and they take nothing. */
static void flush(Terminal *terminal) {
    int64_t moved_ns = monotonic_now_ns();
    for (size_t backlog; (backlog = console_backlog(&terminal->console));) {
        int64_t idle_ns = monotonic_now_ns() - moved_ns;
        if (terminal->must_end && idle_ns >= PATIENCE_NS)
            break;
        waiting_for_one(terminal->signal_fd, false,
                        monotonic_now_ns() + MIN_OF(idle_ns, 100 * NS_PER_MS) + FLUSH_LOOK_NS);
        count_endings(terminal, signals_take());
        if (console_backlog(&terminal->console) != backlog)
            moved_ns = monotonic_now_ns();
    }
}

static void say_last(Terminal *terminal, Buf *text) {
    if (text->n)
        console_note(&terminal->console, buf_cstr(text));
    text->n = 0;
}

/* False if standard output did not take it all. */
static bool show_result(Terminal *terminal, Str result) {
    Console *console = &terminal->console;
    if (console->lines_unread) {
        write_counted(&terminal->text, console->lines_unread, "line");
        buf_adds(&terminal->text, " dropped, because the output was not being read");
        say_last(terminal, &terminal->text);
    }
    console_write(console, STDOUT_FILENO, result);
    flush(terminal);
    OutletState state = outlet_state(console->out);
    if (!state.error && !state.waiting_bytes)
        return true;
    buf_printf(&terminal->text, "cannot write to standard output: %s",
               state.error ? strerror(state.error) : "nothing is reading it");
    say_last(terminal, &terminal->text);
    flush(terminal);
    return false;
}

/* Frees terminal->live, so that no child is left while it waits for a reader. */
static int conclude(Terminal *terminal, const Options *options) {
    Console *console = &terminal->console;
    Buf screen = {0}, *errors = &terminal->text;
    console->is_ending = true;
    console_hide_status(console);
    Report report = live_finish(&terminal->live, errors);
    if (console->has_lines && console->fd == STDOUT_FILENO)
        console_write(console, STDOUT_FILENO, STR("\n"));
    say_last(terminal, errors);
    int status = deliver_report(options, report, &screen, errors);
    say_last(terminal, errors);
    int program_status = live_program_status(&terminal->live);
    live_free(&terminal->live);
    if (!show_result(terminal, buf_str(&screen)))
        status = STATUS_ERROR;
    buf_free(&screen);
    return program_status ? program_status : status;
}

/* A script that is run by cron or by CI has /dev/null for its input. */
static bool is_device(int fd) {
    struct stat info;
    return !fstat(fd, &info) && S_ISCHR(info.st_mode);
}

/* Fills `log_argv` if spwatch is to start `log` itself. */
static bool choose_input(const Options *options, TextList *log_argv, Buf *error) {
    bool wants_log = options->stream || options->log.simulator || options->program.n;
    bool has_nothing_to_read =
        !options->operands.n &&
        (isatty(STDIN_FILENO) || (options->trace.limit_ns && is_device(STDIN_FILENO)));
    if (options->operands.n > 1)
        return FAIL(
            error,
            "live follows one FILE; `spwatch report` merges several, and a command goes after --");
    if (wants_log && (options->operands.n || options->live.replay_speed > 0))
        return FAIL(error, "give a FILE or have spwatch start `log`, not both");
    if (has_nothing_to_read && options->live.replay_speed > 0)
        return FAIL(error, "--replay needs a capture: spwatch live --replay FILE");
    if (!wants_log && !has_nothing_to_read)
        return true;
    if (!log_command_stream(&options->log, log_argv, error))
        return false;
    say_command(log_argv);
    return true;
}

static int watch(const Options *options, const TextList *log_argv) {
    TextList own_command = {0};
    argv_add(&own_command, "spwatch");
    argv_add(&own_command, options->command->name);
    VEC_EACH (const Str, word, options->words)
        argv_add(&own_command, word->p);
    Terminal terminal = {.console = console_new(options), .signal_fd = signals_catch()};
    LivePlan plan = options->live;
    RuleSet default_rules = {0};
    plan.rules = &options->ruleset;
    if (!plan.rules->files.n)
        ruleset_sample_hangs(&default_rules);
    plan.alert_rules = plan.rules->files.n ? plan.rules : &default_rules;
    plan.settings = &options->settings;
    plan.log_argv = log_argv;
    plan.path = options->operands.n ? options->operands.at[0].p : "-";
    plan.program = &options->program;
    plan.keeps_timeline = deliver_needs_timeline(options);
    plan.labels = options->labels;
    plan.recording.own_command = &own_command;
    plan.recording.options = &options->stored;
    plan.output = (LiveOutput){console_line, console_json, console_note, &terminal.console};
    Buf error = {0};
    bool is_open = live_open(&terminal.live, &plan, &error);
    if (!is_open)
        live_free(&terminal.live);
    int64_t time_ns = options->trace.limit_ns;
    terminal.limit_ns = time_ns ? monotonic_now_ns() + time_ns : INT64_MAX;
    Waiting waiting = {0};
    while (is_open && live_goes_on(&terminal.live))
        take_turn(&terminal, &waiting);
    waiting_free(&waiting);
    int status = is_open ? conclude(&terminal, options) : say_error(&error);
    console_free(&terminal.console);
    ruleset_free(&default_rules);
    buf_free(&terminal.text);
    text_list_free(&own_command);
    return status;
}

int command_live(Options *options) {
    Buf error = {0};
    TextList log_argv = {0};
    bool is_ready = setup_rules(options, true, &error) &&
                    deliver_prepare(options, options->operands, &error) &&
                    choose_input(options, &log_argv, &error);
    int status = is_ready ? watch(options, &log_argv) : say_error(&error);
    text_list_free(&log_argv);
    return status;
}
