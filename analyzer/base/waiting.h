/* What an event loop waits for. It uses select, since macOS's poll does not work on terminals. */
#pragma once

#include <sys/select.h>

#include "analyzer/base/mem.h"

typedef struct {
    fd_set readable, writable;
    int count;
    int64_t until_ns; /* on the monotonic clock; INT64_MAX for no limit */
} Waiting;

Waiting waiting_new(void);
/* Both ignore a descriptor of -1. */
void waiting_add(Waiting *waiting, int fd, bool to_write);
bool waiting_can_read(const Waiting *waiting, int fd);
static inline void waiting_until(Waiting *waiting, int64_t when_ns) {
    waiting->until_ns = MIN_OF(waiting->until_ns, when_ns);
}
void waiting_wait(Waiting *waiting);
