#include "live/simulator_log.h"

#include <unistd.h>

#include "analyzer/base/file.h"
#include "apple/trace_export.h"

void simulator_log_start(SimulatorLog *log, const LogRequest *request,
                         void (*on_command)(const TextList *argv)) {
    TextList argv = {0};
    log->has_started = true;
    log->attached_ns = monotonic_now_ns() + BANNER_NS;
    log->fd = file_temporary(&log->error);
    log_command_stream(request, &argv, &log->error);
    on_command(&argv);
    live_input_open(&log->input, &(LivePlan){.log_argv = &argv}, &log->error);
    log->has_ended = log->error.n > 0;
    text_list_free(&argv);
}

void simulator_log_free(SimulatorLog *log) {
    if (!log->has_started)
        return;
    live_input_free(&log->input);
    file_close(log->fd);
    buf_free(&log->error);
}

static bool is_running(const SimulatorLog *log) {
    return log->has_started && !log->has_ended;
}

void simulator_log_watch(const SimulatorLog *log, Waiting *waiting) {
    if (is_running(log))
        live_input_watch(&log->input, waiting);
}

void simulator_log_step(SimulatorLog *log, const Waiting *ready) {
    if (!is_running(log))
        return;
    int64_t now_ns = monotonic_now_ns();
    bool had_banner = log->input.has_banner;
    Str bytes = live_input_read(&log->input, ready, now_ns);
    if (str_starts(bytes, "{\"") || str_has(bytes, "\n{\""))
        log->attached_ns = 0; /* a record is proof */
    else if (log->input.has_banner && !had_banner)
        log->attached_ns = MIN_OF(log->attached_ns, now_ns + ATTACH_NS);
    if (!file_write_all(log->fd, bytes))
        file_error(&log->error, "the temporary file for the simulator's log");
    log->has_ended = log->input.ended || log->error.n;
}

bool simulator_log_is_attached(const SimulatorLog *log) {
    return is_running(log) && monotonic_now_ns() >= log->attached_ns;
}

void simulator_log_stop(SimulatorLog *log) {
    if (is_running(log))
        live_input_stop(&log->input, monotonic_now_ns() + CHILD_GRACE_NS);
}

static void read_rest(SimulatorLog *log) {
    Waiting waiting = {0};
    simulator_log_stop(log);
    while (is_running(log)) {
        waiting_reset(&waiting);
        simulator_log_watch(log, &waiting);
        waiting_wait(&waiting);
        simulator_log_step(log, &waiting);
    }
    waiting_free(&waiting);
}

static void copy_into(SimulatorLog *log, const char *trace_path) {
    char *path = format_new("%s/" TRACE_SIMULATOR_LOG, trace_path);
    Replacement copy;
    lseek(log->fd, 0, SEEK_SET);
    if (replacement_start(&copy, path, 0600, &log->error)) {
        bool is_whole = file_copy_rest(log->fd, copy.fd) || file_error(&log->error, path);
        replacement_finish(&copy, is_whole, &log->error);
    }
    free(path);
}

void simulator_log_save(SimulatorLog *log, const char *trace_path, Problems *problems) {
    if (!log->has_started)
        return;
    read_rest(log);
    Input input = {.name = log->input.name, .problems = problems};
    if (!log->error.n && live_input_check_log(&log->input, &input, 0))
        live_input_check_end(&log->input, &input, 0);
    if (!log->error.n)
        copy_into(log, trace_path);
    if (log->error.n)
        input_note(&input, PROBLEM_TOOL_FAILED, 0, buf_cstr(&log->error));
}
