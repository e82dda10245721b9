/* Where `live` gets its bytes: a pipe, a file, a file that it follows, or its own `log stream`. */
#pragma once

#include "analyzer/base/waiting.h"
#include "apple/log_command.h"
#include "live/drops.h"
#include "live/follow.h"
#include "live/plan.h"

/* How long `log stream` is given to print its banner, and then to attach. */
#define BANNER_NS (5 * NS_PER_S)
#define ATTACH_NS NS_PER_S

typedef struct {
    const char *name;
    int fd;         /* of a stream; -1 at its end */
    int read_error; /* an errno value, or 0 */
    bool is_followed, is_backlog;
    Follow follow;
    int64_t next_look_ns;
    Gunzip gunzip;
    bool has_more; /* without waiting */
    Buf bytes;

    bool has_log, has_banner;
    bool was_killed; /* `log` outlasted its grace, or crashed */
    Child log;
    Drops drops;

    int64_t stop_ns; /* when draining is given up; INT64_MAX until it is asked to stop */
    bool ended;
    bool has_unread; /* bytes were left at the end, or came after it */
} LiveInput;

/* Free it even if this fails. */
bool live_input_open(LiveInput *input, const LivePlan *plan, Buf *error);
void live_input_free(LiveInput *input);

void live_input_watch(const LiveInput *input, Waiting *waiting);
/* What has arrived, padded for the JSON parser; it may be nothing. Sets `ended`. */
Str live_input_read(LiveInput *input, const Waiting *ready, int64_t now_ns);
/* Whether a read would give something now, whatever the last wait said. */
bool live_input_is_waiting(const LiveInput *input);
/* Asks `log` to stop, and lets what is on its way arrive until `until_ns`. */
void live_input_stop(LiveInput *input, int64_t until_ns);
/* After the end: tells `into` what went wrong with the bytes after `line`, if anything did. */
void live_input_check_bytes(const LiveInput *input, Input *into, uint64_t line);
/* After the end: waits for `log`. If it exited unasked, tells `into` and is false. */
bool live_input_check_log(LiveInput *input, const Input *into, uint64_t line);
/* After that: tells `into` if the end of the input is missing after `line`. */
void live_input_check_end(const LiveInput *input, const Input *into, uint64_t line);
