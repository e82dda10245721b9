#include "apple/trace_recorder.h"

#include <signal.h>

#include "analyzer/base/file.h"
#include "analyzer/base/number.h"
#include "analyzer/base/stamp.h"

enum { LARGEST_OUTPUT = 1 << 20, QUOTED_OUTPUT = 2000, OTHER_START_LIMITS = 6 };

#define WITHOUT_WAITS                                                                          \
    "; recording without waiting threads, so a blocked stall will have no function. `spwatch " \
    "live` can catch one"

static void enter(TraceRecorder *recorder, TracePhase phase) {
    recorder->phase = phase;
    recorder->phase_start_ns = monotonic_now_ns();
}

static int64_t time_in_phase_ns(const TraceRecorder *recorder) {
    return monotonic_now_ns() - recorder->phase_start_ns;
}

/* With a file for its output, xctrace can go on saving after spwatch has gone. What it leaves
 * running may be the app that it launched. */
static void start_child(TraceRecorder *recorder, const TextList *argv, TracePhase phase) {
    ChildPlan plan = {.out = CHILD_TO_FILE,
                      .err = phase == TRACE_ASKING ? CHILD_TO_FILE : CHILD_TO_OUT,
                      .text_limit = LARGEST_OUTPUT,
                      .spares_leftovers = true,
                      .litters = true};
    child_free(&recorder->child);
    bool has_started = child_start(&recorder->child, argv, plan, &recorder->error);
    enter(recorder, has_started ? phase : TRACE_ENDED);
    if (recorder->child.start_errno)
        buf_printf(&recorder->error, ". %s", trace_cure_for_no_xcode);
}

static Str output_of(const TraceRecorder *recorder) {
    return buf_str(&recorder->child.out.text);
}

static void start_recording(TraceRecorder *recorder) {
    TextList argv = trace_command_record(&recorder->request);
    recorder->on_command(&argv);
    start_child(recorder, &argv, TRACE_STARTING);
    text_list_free(&argv);
}

/* Only for an xctrace that never began. What it left is empty, and in the way of the next. */
static void start_again(TraceRecorder *recorder, const char *why) {
    child_kill(&recorder->child);
    file_remove_all(recorder->request.path);
    recorder->on_note(why);
    start_recording(recorder);
}

void trace_recorder_start(TraceRecorder *recorder) {
    TextList argv = trace_command_show_options(&recorder->request);
    start_child(recorder, &argv, TRACE_ASKING);
    text_list_free(&argv);
}

static void finish_asking(TraceRecorder *recorder) {
    Buf options = {0};
    recorder->lacks_waits =
        !trace_options_write(output_of(recorder), &recorder->request.subsystems, &options);
    if (!options.n)
        recorder->request.options_path = NULL;
    if (!options.n ||
        file_replace(recorder->request.options_path, buf_str(&options), 0600, &recorder->error))
        start_recording(recorder);
    else
        enter(recorder, TRACE_ENDED);
    buf_free(&options);
}

static void describe_exit(const TraceRecorder *recorder, int status, Buf *out) {
    Str output = output_of(recorder);
    Str words = str_trim(str_skip(output, output.n - MIN_OF(output.n, QUOTED_OUTPUT)));
    const char *cure = trace_cure(status, output);
    buf_printf(out, "xctrace exited with status %d%s%.*s", status, words.n ? ":\n" : "",
               STR_ARG(words));
    if (cure)
        buf_printf(out, "\n%s", cure);
}

/* A failure to start can leave an empty trace behind. Exporting is the test of any other. */
static void finish_recording(TraceRecorder *recorder, int status) {
    Str output = output_of(recorder);
    bool has_cure = trace_cure(status, output) != NULL;
    enter(recorder, TRACE_ENDED);
    if (recorder->is_cancelled && !recorder->has_begun && !str_has(output, XCTRACE_HAS_SAVED)) {
        buf_adds(&recorder->error, "stopped before recording had begun");
    } else if (!file_is_folder(recorder->request.path) || (has_cure && !recorder->has_begun)) {
        buf_adds(&recorder->error, "no trace was saved; ");
        describe_exit(recorder, status, &recorder->error);
        if (!has_cure)
            buf_adds(&recorder->error, "\nTry the command above by hand");
    } else if (has_cure || (status && status != XCTRACE_ENDED_LAUNCHED_PROGRAM)) {
        Buf note = {0};
        buf_adds(&note, "there is a trace, although ");
        describe_exit(recorder, status, &note);
        recorder->on_note(buf_cstr(&note));
        buf_free(&note);
    }
}

static void take_exit(TraceRecorder *recorder, int status) {
    ChildStream *output = &recorder->child.out;
    if (output->text.n == LARGEST_OUTPUT) /* its errors come last */
        file_read_end(output->fd, LARGEST_OUTPUT, &output->text);
    if (recorder->phase == TRACE_ASKING) {
        finish_asking(recorder);
    } else if (recorder->phase == TRACE_STARTING && status == XCTRACE_BAD_OPTIONS &&
               recorder->request.options_path) {
        recorder->request.options_path = NULL;
        start_again(recorder, "xctrace refused the recording options" WITHOUT_WAITS);
    } else {
        finish_recording(recorder, status);
    }
}

static void give_up(TraceRecorder *recorder) {
    child_kill(&recorder->child);
    buf_adds(&recorder->error, "xctrace had not begun to record after ");
    write_duration(&recorder->error, ns_to_ms(time_in_phase_ns(recorder)));
    buf_printf(&recorder->error, ". %s", trace_cure_for_no_start(&recorder->request));
    enter(recorder, TRACE_ENDED);
}

static void check_start_limit(TraceRecorder *recorder) {
    TraceRequest *request = &recorder->request;
    int64_t limits_passed = time_in_phase_ns(recorder) / recorder->start_limit_ns;
    bool can_use_host = recorder->phase == TRACE_STARTING && request->simulator &&
                        !request->records_host && !request->launch;
    if (can_use_host && limits_passed) {
        request->records_host = true;
        start_again(recorder, "xctrace has not begun in the simulator, as happens from Xcode 26.4 "
                              "on; recording all of this Mac, and reporting only that process");
    } else if (limits_passed >= OTHER_START_LIMITS) {
        give_up(recorder);
    }
}

static bool has_reached_limit(const TraceRecorder *recorder) {
    int64_t limit_ns = recorder->request.limit_ns;
    return limit_ns && (time_in_phase_ns(recorder) >= limit_ns ||
                        str_has(output_of(recorder), XCTRACE_HAS_REACHED_LIMIT));
}

/* Only now is it known that there is an xctrace at all. */
static void begin_recording(TraceRecorder *recorder) {
    if (recorder->lacks_waits)
        recorder->on_note("xctrace offers no waiting threads, which take Xcode 27" WITHOUT_WAITS);
    enter(recorder, TRACE_RECORDING);
}

void trace_recorder_step(TraceRecorder *recorder) {
    if (recorder->phase == TRACE_ENDED)
        return;
    bool has_exited = child_poll(&recorder->child);
    recorder->has_begun = str_has(output_of(recorder), XCTRACE_HAS_BEGUN);
    if (recorder->phase == TRACE_STARTING && recorder->has_begun)
        begin_recording(recorder);
    if (recorder->phase == TRACE_RECORDING)
        recorder->has_reached_limit = has_reached_limit(recorder);
    bool has_stopped_itself =
        recorder->has_reached_limit || trace_output_is_saving(output_of(recorder));
    if (has_exited)
        take_exit(recorder, recorder->child.status);
    else if (recorder->phase == TRACE_RECORDING && has_stopped_itself)
        enter(recorder, TRACE_SAVING);
    else if (!recorder->has_begun)
        check_start_limit(recorder);
}

void trace_recorder_stop(TraceRecorder *recorder) {
    if (recorder->phase >= TRACE_SAVING)
        return;
    recorder->is_cancelled = !recorder->has_begun;
    /* Not the whole group, in which a launched app may be. */
    kill(recorder->child.pid, SIGINT);
    enter(recorder, TRACE_SAVING);
}

void trace_recorder_free(TraceRecorder *recorder) {
    if (recorder->has_begun)
        recorder->child.is_running = false;
    child_free(&recorder->child);
    buf_free(&recorder->error);
}
