#include "apple/sample_command.h"

#include "analyzer/base/child.h"

const char *sample_program(void) {
    return tool_path("SPWATCH_SAMPLE", "/usr/bin/sample");
}

static long long rounded_up(int64_t ns, int64_t unit_ns) {
    return (ns + unit_ns - 1) / unit_ns;
}

int64_t sample_seconds(int64_t ns) {
    return rounded_up(ns, NS_PER_S);
}

TextList sample_command(const Action *action, int32_t pid, const char *file) {
    TextList argv = {0};
    argv_add(&argv, sample_program());
    VEC_PUSH(argv, format_new("%d", (int)pid));
    VEC_PUSH(argv, format_new("%lld", (long long)sample_seconds(action->sample_ns)));
    if (action->sample_interval_ns)
        VEC_PUSH(argv, format_new("%lld", rounded_up(action->sample_interval_ns, NS_PER_MS)));
    argv_add(&argv, "-mayDie");
    argv_add(&argv, "-file");
    argv_add(&argv, file);
    argv_add(&argv, "-fullPaths");
    return argv;
}

const char *sample_cure(Str output) {
    if (str_has(output, "no longer") || str_has(output, "No such process"))
        return "The process had gone";
    if (str_has(output, "cannot examine"))
        return "If the process is still there, use a debug build (get-task-allow) or run spwatch "
               "with sudo";
    return "Try that command by hand";
}

bool sample_is_under_way(Str output) {
    return str_has(output, "Sampling process") && !str_has(output, "Sampling completed");
}

void sample_write_miss(Buf *out, const Occurrence *interval) {
    buf_printf(out,
               interval->is_open ? "the log ended before sampling began, with %.*s open for "
                                 : "%.*s had ended before sampling began, after ",
               STR_ARG(interval->name));
    write_duration(out, occurrence_ms(interval));
    buf_printf(out, "; to catch it, run: spwatch trace --process %d", (int)interval->pid);
}
