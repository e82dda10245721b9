/* An app on the real libdispatch, for the watchdog to watch. Its os_signpost prints what
 * `log stream` would. Each argument is a turn of its main queue, and it exits after the last.
 *
 *     freeze    stalls in a known function until a byte comes on standard input
 *     nap       stalls for 700 ms
 *     stop      stops the process; as the first turn, while the first ping waits
 *     tool      as the first argument: naps, and never serves the main queue
 */
#include <dispatch/dispatch.h>
#include <os/signpost.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* What CoreFoundation's run loop calls to serve the main queue on the main thread. */
int main_queue_descriptor(void) __asm__("_dispatch_get_main_queue_handle_4CF");
void serve_main_queue(void *unused) __asm__("_dispatch_main_queue_callback_4CF");

struct os_log_s {
    const char *subsystem, *category;
};

os_log_t os_log_create(const char *subsystem, const char *category) {
    static struct os_log_s log;
    log = (struct os_log_s){subsystem, category};
    return &log;
}

os_signpost_id_t os_signpost_id_generate(os_log_t log __attribute__((unused))) {
    static os_signpost_id_t last;
    return ++last;
}

static void print_edge(os_log_t log, os_signpost_id_t id, const char *name, const char *edge,
                       va_list rest) {
    char date[32], message[64];
    struct tm parts;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    const char *format = va_arg(rest, const char *);
    vsnprintf(message, sizeof message, format, rest);
    printf("{\"timestamp\":\"%s.%06ld+0000\",\"eventType\":\"signpostEvent\","
           "\"signpostType\":\"%s\",\"signpostName\":\"%s\",\"signpostID\":%d,"
           "\"signpostScope\":\"process\",\"subsystem\":\"%s\",\"category\":\"%s\","
           "\"processID\":%d,\"processImagePath\":\"/Applications/App\",\"eventMessage\":\"%s\"}\n",
           date, now.tv_nsec / 1000, edge, name, (int)id, log->subsystem, log->category,
           (int)getpid(), message);
    fflush(stdout);
}

void os_signpost_interval_begin(os_log_t log, os_signpost_id_t id, const char *name, ...) {
    va_list rest;
    va_start(rest, name);
    print_edge(log, id, name, "begin", rest);
    va_end(rest);
}

void os_signpost_interval_end(os_log_t log, os_signpost_id_t id, const char *name, ...) {
    va_list rest;
    va_start(rest, name);
    print_edge(log, id, name, "end", rest);
    va_end(rest);
}

static void sleep_ms(long ms) {
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

__attribute__((noinline)) static void board_writer_save(void) {
    char byte;
    if (read(STDIN_FILENO, &byte, 1) != 1)
        exit(1);
}

static void take_turn(void *context) {
    char **words = context;
    if (!*words)
        exit(0);
    if (!strcmp(*words, "freeze")) {
        board_writer_save();
    } else if (!strcmp(*words, "stop")) {
        sleep_ms(50);
        raise(SIGSTOP);
        sleep_ms(50); /* the watchdog looks before the answer comes */
    } else {
        sleep_ms(700);
    }
    dispatch_async_f(dispatch_get_main_queue(), words + 1, take_turn);
}

int main(int argc, char **argv) {
#ifdef __linux__
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* the sampler is not its parent */
#endif
    if (argc > 1 && !strcmp(argv[1], "tool")) {
        sleep_ms(700);
        return 0;
    }
    struct pollfd work = {.fd = main_queue_descriptor(), .events = POLLIN};
    dispatch_async_f(dispatch_get_main_queue(), argv + 1, take_turn);
    for (uint64_t count;;) {
        if (poll(&work, 1, -1) > 0 && read(work.fd, &count, sizeof count) > 0)
            serve_main_queue(NULL);
    }
}
