/* Tells spwatch of a freeze while it lasts. Add this file to the app's target, and run
 * `spwatch live --process App`. It needs no call and no header, and is empty unless DEBUG is set.
 *
 * It pings the main queue. When a ping is 250 ms late it begins the signpost `hang`, and it ends
 * that on the answer. spwatch dates the begin back by `lateMs`, and the end by `pausedMs`. */
#include <dispatch/dispatch.h>
#include <os/signpost.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#if defined(DEBUG) && DEBUG

enum { HANG_MS = 250, TICK_MS = 100, PAUSE_MS = 2 * TICK_MS, LEEWAY_MS = 10 };

static os_log_t hang_log;
static dispatch_queue_t queue;
static dispatch_source_t timer;

/* Only code that runs on `queue` touches these. */
static bool is_pinging, is_hanging;
static os_signpost_id_t hang_id;
static long long counted_at_ms, late_ms, paused_ms;

/* On Apple's systems this clock runs on during sleep, as the log's does. */
static long long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* If ticks were missed, the whole process stood still: in a debugger, suspended or asleep. */
static void count_time(void) {
    long long elapsed_ms = now_ms() - counted_at_ms;
    counted_at_ms += elapsed_ms;
    if (elapsed_ms <= PAUSE_MS)
        late_ms += elapsed_ms;
    else if (is_hanging)
        paused_ms += elapsed_ms;
}

static void take_answer(void *unused __attribute__((unused))) {
    count_time();
    if (is_hanging)
        os_signpost_interval_end(hang_log, hang_id, "hang", "pausedMs=%lld", paused_ms);
    is_pinging = is_hanging = false;
}

static void answer(void *unused __attribute__((unused))) {
    dispatch_sync_f(queue, NULL, take_answer);
}

static void tick_after(long long ms) {
    dispatch_time_t when = dispatch_time(DISPATCH_TIME_NOW, ms * (long long)NSEC_PER_MSEC);
    dispatch_source_set_timer(timer, when, DISPATCH_TIME_FOREVER, LEEWAY_MS * NSEC_PER_MSEC);
}

static void tick(void *unused __attribute__((unused))) {
    count_time();
    if (!is_pinging) {
        is_pinging = true;
        late_ms = paused_ms = 0;
        dispatch_async_f(dispatch_get_main_queue(), NULL, answer);
    } else if (!is_hanging && late_ms >= HANG_MS) {
        is_hanging = true;
        hang_id = os_signpost_id_generate(hang_log);
        os_signpost_interval_begin(hang_log, hang_id, "hang", "lateMs=%lld", late_ms);
    }
    long long left_ms = HANG_MS - late_ms;
    tick_after(left_ms > 0 && left_ms < TICK_MS ? left_ms : TICK_MS);
}

static void start(void *unused __attribute__((unused))) {
    dispatch_queue_attr_t kind = DISPATCH_QUEUE_SERIAL;
#ifdef __APPLE__
    kind = dispatch_queue_attr_make_with_qos_class(kind, QOS_CLASS_USER_INTERACTIVE, 0);
#endif
    hang_log = os_log_create("spwatch", "watchdog");
    /* A queue of its own gets a thread even when the global queues have none left. */
    queue = dispatch_queue_create("spwatch.watchdog", kind);
    timer = dispatch_source_create(DISPATCH_SOURCE_TYPE_TIMER, 0, 0, queue);
    dispatch_source_set_event_handler_f(timer, tick);
    tick_after(0);
    dispatch_resume(timer);
}

/* It starts when the main queue is first served, so neither a launch nor a tool that has no run
 * loop is a hang. Unit tests hold the main thread by design. */
__attribute__((constructor)) static void start_with_main_queue(void) {
    if (!getenv("XCTestConfigurationFilePath") && !getenv("XCTestBundlePath"))
        dispatch_async_f(dispatch_get_main_queue(), NULL, start);
}

#endif
