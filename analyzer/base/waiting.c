#include "analyzer/base/waiting.h"

#include "analyzer/base/stamp.h"

Waiting waiting_new(void) {
    Waiting waiting = {.until_ns = INT64_MAX};
    FD_ZERO(&waiting.readable);
    FD_ZERO(&waiting.writable);
    return waiting;
}

void waiting_add(Waiting *waiting, int fd, bool to_write) {
    if (fd < 0 || fd >= FD_SETSIZE)
        return;
    FD_SET(fd, to_write ? &waiting->writable : &waiting->readable);
    waiting->count = MAX_OF(waiting->count, fd + 1);
}

bool waiting_can_read(const Waiting *waiting, int fd) {
    return fd >= 0 && fd < FD_SETSIZE && FD_ISSET(fd, &waiting->readable);
}

void waiting_wait(Waiting *waiting) {
    int64_t now_ns = monotonic_now_ns();
    int64_t wait_us = waiting->until_ns > now_ns
                          ? MIN_OF(waiting->until_ns - now_ns, NS_PER_DAY) / NS_PER_US + 1
                          : 0;
    struct timeval limit = {.tv_sec = wait_us / 1000000,
                            .tv_usec = (suseconds_t)(wait_us % 1000000)};
    if (select(waiting->count, &waiting->readable, &waiting->writable, NULL,
               waiting->until_ns == INT64_MAX ? NULL : &limit) < 0)
        *waiting = waiting_new();
}
