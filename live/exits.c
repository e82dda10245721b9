#include "live/exits.h"

#include <errno.h>
#include <signal.h>

#include "analyzer/base/stamp.h"

enum { MOST_PIDS = 64 };
#define LOOK_NS (250 * NS_PER_MS)

static bool is_running(int32_t pid) {
    return !kill(pid, 0) || errno == EPERM;
}

void exits_free(Exits *exits) {
    free(exits->pids.at);
}

void exits_add(Exits *exits, int32_t pid) {
    VEC_EACH (const int32_t, known, exits->pids)
        if (*known == pid)
            return;
    if (pid > 0 && exits->pids.n < MOST_PIDS && is_running(pid))
        VEC_PUSH(exits->pids, pid);
}

void exits_wait_for(const Exits *exits, Waiting *waiting) {
    if (exits->pids.n)
        waiting_until(waiting, exits->look_ns);
}

int32_t exits_take(Exits *exits, int64_t now_ns) {
    if (now_ns < exits->look_ns)
        return 0;
    VEC_EACH (int32_t, slot, exits->pids) {
        int32_t pid = *slot;
        if (is_running(pid))
            continue;
        *slot = exits->pids.at[--exits->pids.n];
        return pid;
    }
    exits->look_ns = now_ns + LOOK_NS;
    return 0;
}
