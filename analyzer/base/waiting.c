/* NOLINTNEXTLINE: the name by which macOS lets select take descriptors past FD_SETSIZE */
#define _DARWIN_UNLIMITED_SELECT
#include "analyzer/base/waiting.h"

#include <sys/select.h>

#include "analyzer/base/stamp.h"

struct DescriptorSet {
    fd_set bits;
};

void waiting_reset(Waiting *waiting) {
    waiting->readable.n = 0;
    waiting->writable.n = 0;
    waiting->count = 0;
    waiting->until_ns = INT64_MAX;
}

void waiting_free(Waiting *waiting) {
    free(waiting->readable.at);
    free(waiting->writable.at);
}

void waiting_add(Waiting *waiting, int fd, bool to_write) {
    if (fd < 0)
        return;
    size_t set = (size_t)fd / FD_SETSIZE;
    struct DescriptorSet *readable = VEC_SLOT(waiting->readable, set);
    struct DescriptorSet *writable = VEC_SLOT(waiting->writable, set);
    FD_SET(fd % FD_SETSIZE, to_write ? &writable->bits : &readable->bits);
    waiting->count = MAX_OF(waiting->count, fd + 1);
}

bool waiting_can_read(const Waiting *waiting, int fd) {
    return fd >= 0 && fd < waiting->count &&
           FD_ISSET(fd % FD_SETSIZE, &waiting->readable.at[fd / FD_SETSIZE].bits);
}

void waiting_wait(Waiting *waiting) {
    int64_t now_ns = monotonic_now_ns();
    int64_t wait_us = 0;
    if (waiting->until_ns > now_ns)
        wait_us = MIN_OF(waiting->until_ns - now_ns, NS_PER_DAY) / NS_PER_US + 1;
    struct timeval limit = {.tv_sec = wait_us / 1000000,
                            .tv_usec = (suseconds_t)(wait_us % 1000000)};
    if (select(waiting->count, (fd_set *)waiting->readable.at, (fd_set *)waiting->writable.at, NULL,
               waiting->until_ns == INT64_MAX ? NULL : &limit) < 0)
        waiting_reset(waiting);
}

bool waiting_for_one(int fd, bool to_write, int64_t until_ns) {
    Waiting waiting = {.until_ns = until_ns};
    waiting_add(&waiting, fd, to_write);
    waiting_wait(&waiting);
    bool can_read = waiting_can_read(&waiting, fd);
    waiting_free(&waiting);
    return can_read;
}
