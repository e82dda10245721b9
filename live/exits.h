/* Sees the processes of a live log exit, since a dead one is as silent as a frozen one. Zeroed is
 * empty. */
#pragma once

#include "analyzer/base/waiting.h"

typedef struct {
    VEC(int32_t) pids; /* each was seen to be running */
    int64_t look_ns;
} Exits;

void exits_free(Exits *exits);
/* A pid that is not running now is another machine's, and is never looked at again. */
void exits_add(Exits *exits, int32_t pid);
void exits_wait_for(const Exits *exits, Waiting *waiting);
/* One that has exited since it was added; 0 if there is none, or it is not time to look. */
int32_t exits_take(Exits *exits, int64_t now_ns);
