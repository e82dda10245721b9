/* A standard stream that never holds up its writer. Other processes share the descriptor, so it
 * cannot be made non-blocking: a thread waits on it instead. Files are written directly. */
#pragma once

#include "analyzer/base/buf.h"

typedef struct Outlet Outlet;

typedef struct {
    size_t waiting_bytes;
    int error; /* an errno value, after which nothing more is written; or 0 */
} OutletState;

Outlet *outlet_new(int fd);
/* A thread may be stuck in a write, so one that has a thread lasts until the process exits. */
void outlet_free(Outlet *outlet);
/* Whether `fd` leads to the same reader, so that one outlet must keep the two in order. */
bool outlet_also_serves(const Outlet *outlet, int fd);

void outlet_write(Outlet *outlet, Str bytes);
OutletState outlet_state(Outlet *outlet);
