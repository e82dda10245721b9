/* For `make check-macos`: a real signpost interval around a stall in a known function. */
#include <os/signpost.h>
#include <time.h>

__attribute__((noinline)) static void spin_for_seconds(time_t seconds) {
    for (time_t end = time(NULL) + seconds; time(NULL) <= end;) {
    }
}

int main(void) {
    os_log_t log = os_log_create("com.example.spwatch", "check");
    os_signpost_id_t id = os_signpost_id_generate(log);
    os_signpost_interval_begin(log, id, "stall");
    spin_for_seconds(6);
    os_signpost_interval_end(log, id, "stall", "outcome=%{public}s", "done");
    return 0;
}
