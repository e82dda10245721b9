/* What an event loop waits for. It uses select, since macOS's poll does not work on terminals.
 * Zeroed is ready for waiting_reset. */
#pragma once

#include "analyzer/base/mem.h"

typedef struct {
    /* Each is as many of select's sets in a row as the highest descriptor needs. */
    VEC(struct DescriptorSet) readable, writable;
    int count;
    int64_t until_ns; /* on the monotonic clock; INT64_MAX for no limit */
} Waiting;

/* Starts a turn of the loop: it waits for nothing, and has no limit. */
void waiting_reset(Waiting *waiting);
void waiting_free(Waiting *waiting);

/* Both ignore a descriptor of -1. */
void waiting_add(Waiting *waiting, int fd, bool to_write);
bool waiting_can_read(const Waiting *waiting, int fd);
static inline void waiting_until(Waiting *waiting, int64_t when_ns) {
    waiting->until_ns = MIN_OF(waiting->until_ns, when_ns);
}
void waiting_wait(Waiting *waiting);

/* A whole wait for one descriptor. Says whether it is ready to be read. */
bool waiting_for_one(int fd, bool to_write, int64_t until_ns);
