/* An app with no signposts for `make check-macos`. It is idle for a second, and then freezes. */
#include <dispatch/dispatch.h>
#include <stdlib.h>
#include <time.h>

void CFRunLoopRun(void); /* CI compiles this file without CoreFoundation's headers */

static void after_a_second(dispatch_function_t function) {
    dispatch_after_f(dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC), dispatch_get_main_queue(),
                     NULL, function);
}

static void quit(void *unused __attribute__((unused))) {
    exit(0);
}

static void spin_for_seconds(void *unused __attribute__((unused))) {
    time_t start = time(NULL);
    while (time(NULL) - start <= 6) {
    }
    after_a_second(quit);
}

int main(void) {
    after_a_second(spin_for_seconds);
    CFRunLoopRun();
    return 1;
}
