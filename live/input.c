#include "live/input.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/base/file.h"

enum { READ_BYTES = 64 * 1024 };
/* The two systems share no way to wait for a file to grow. */
#define LOOK_NS (50 * NS_PER_MS)
/* How long a writer gets to fill a pipe that was just emptied. */
#define REFILL_NS (250 * NS_PER_MS)

static bool open_file(LiveInput *input, const char *path, bool may_follow, Buf *error) {
    if (file_is_folder(path))
        return FAIL(error, "%s: a folder cannot be followed; read it with: spwatch report %s", path,
                    path);
    input->fd = file_open(path, error);
    if (input->fd < 0)
        return false;
    char start[2];
    input->name = path;
    input->is_backlog = file_is_regular(input->fd);
    input->is_followed = may_follow && input->is_backlog &&
                         !(pread(input->fd, start, 2, 0) == 2 && is_gzip((Str){start, 2}));
    if (!input->is_followed)
        return true;
    input->follow = (Follow){.path = path, .fd = input->fd};
    input->fd = -1;
    return true;
}

bool live_input_open(LiveInput *input, const LivePlan *plan, Buf *error) {
    *input = (LiveInput){
        .name = LOG_STREAM_INPUT, .fd = -1, .has_log = plan->log_argv->n > 0, .stop_ns = INT64_MAX};
    if (!input->has_log)
        return open_file(input, plan->path, strcmp(plan->path, "-") != 0 && plan->replay_speed == 0,
                         error);
    bool ok = log_start(&input->log, plan->log_argv, CHILD_TO_TEXT, error);
    input->fd = child_take_output(&input->log);
    return ok && drops_start(&input->drops, plan->log_argv, error);
}

static void interrupt_log(LiveInput *input) {
    log_interrupt(&input->log);
    drops_stop(&input->drops);
}

/* `simctl` needs time to stop the `log` inside the simulator, and must not be stuck writing. */
static void await_log(LiveInput *input) {
    if (!input->log.is_running)
        return;
    child_unblock(input->fd);
    input->log.out.fd = input->fd; /* so that the wait reads what is left */
    input->fd = -1;
    child_stop(&input->log, 0, CHILD_GRACE_NS);
    child_wait(&input->log);
    input->was_killed = log_was_killed(&input->log);
    input->has_unread |= input->log.out.text.n > 0;
}

void live_input_free(LiveInput *input) {
    interrupt_log(input);
    await_log(input);
    child_free(&input->log);
    drops_finish(&input->drops);
    drops_free(&input->drops);
    if (input->is_followed)
        follow_free(&input->follow);
    gunzip_free(&input->gunzip);
    child_close(&input->fd);
    buf_free(&input->bytes);
}

void live_input_watch(const LiveInput *input, Waiting *waiting) {
    if (input->ended)
        return;
    child_watch(&input->log, waiting);
    child_watch(&input->drops.log, waiting);
    waiting_until(waiting, input->stop_ns);
    waiting_add(waiting, input->fd, false);
    if (input->has_more)
        waiting_until(waiting, 0);
    else if (input->is_followed)
        waiting_until(waiting, input->next_look_ns);
}

static void read_followed(LiveInput *input, int64_t now_ns) {
    bool is_last = input->stop_ns != INT64_MAX;
    if (!input->has_more && !is_last && now_ns < input->next_look_ns)
        return;
    input->bytes.n =
        follow_read(&input->follow, buf_reserve(&input->bytes, READ_BYTES), READ_BYTES, is_last);
    input->has_more = input->bytes.n > 0;
    input->is_backlog = input->is_backlog && input->has_more;
    input->next_look_ns = now_ns + LOOK_NS;
    input->read_error = input->follow.read_error;
    input->ended = (is_last || input->read_error) && !input->has_more;
}

static void read_stream(LiveInput *input, const Waiting *ready) {
    char *room = buf_reserve(&input->bytes, READ_BYTES);
    if (!input->has_more && waiting_can_read(ready, input->fd)) {
        ssize_t count = file_read_some(input->fd, room, READ_BYTES);
        if (count > 0)
            gunzip_push(&input->gunzip, (Str){room, (size_t)count});
        if (count < 0 && errno != EAGAIN)
            input->read_error = errno;
        if (!count || input->read_error)
            child_close(&input->fd);
    }
    input->bytes.n = gunzip_pull(&input->gunzip, room, READ_BYTES);
    input->has_more = input->bytes.n == READ_BYTES;
}

/* `log` prints this shortly before it attaches; simctl may print its own lines before. */
static bool is_banner(Str text) {
    return str_has(text, "Filtering the log data") || str_has(text, "Timestamp ");
}

/* Takes a byte to find out, so it is for the end. */
static bool has_bytes_left(LiveInput *input) {
    char bytes[2];
    if (input->is_followed)
        return follow_read(&input->follow, bytes, sizeof bytes, true) > 0;
    if (gunzip_pull(&input->gunzip, bytes, 1))
        return true;
    int64_t until_ns = input->bytes.n && input->fd >= 0 ? monotonic_now_ns() + REFILL_NS : 0;
    return waiting_for_one(input->fd, false, until_ns) && file_read_some(input->fd, bytes, 1) > 0;
}

Str live_input_read(LiveInput *input, const Waiting *ready, int64_t now_ns) {
    input->bytes.n = 0;
    if (input->ended)
        return (Str){0};
    if (input->is_followed)
        read_followed(input, now_ns);
    else
        read_stream(input, ready);
    child_read(&input->log);
    drops_listen(&input->drops);
    if (input->has_log && !input->has_banner)
        input->has_banner =
            is_banner(buf_str(&input->bytes)) || is_banner(buf_str(&input->log.err.text));

    bool is_drained = !input->is_followed && input->fd < 0 && !input->has_more;
    bool awaits_drops = input->stop_ns != INT64_MAX && !drops_has_ended(&input->drops);
    bool is_whole = input->ended || (is_drained && !awaits_drops);
    if (!is_whole && now_ns >= input->stop_ns)
        input->has_unread = has_bytes_left(input);
    input->ended = is_whole || now_ns >= input->stop_ns;
    drops_add_notices(&input->drops, &input->bytes, input->ended);
    return json_padded(&input->bytes);
}

bool live_input_is_waiting(const LiveInput *input) {
    return !input->ended && (input->has_more || waiting_for_one(input->fd, false, 0));
}

void live_input_stop(LiveInput *input, int64_t until_ns) {
    interrupt_log(input);
    if (input->ended)
        return;
    input->stop_ns = MIN_OF(input->stop_ns, until_ns);
    input->has_more |= input->is_followed;
}

void live_input_check_bytes(const LiveInput *input, Input *into, uint64_t line) {
    if (input->read_error)
        input_refuse(into, 0, "%s", strerror(input->read_error));
    else if (input->stop_ns == INT64_MAX)
        input_check_gzip(into, &input->gunzip, line);
}

bool live_input_check_log(LiveInput *input, const Input *into, uint64_t line) {
    await_log(input);
    input->has_unread |= drops_finish(&input->drops);
    if (!input->has_log || input->stop_ns != INT64_MAX)
        return true;
    Buf death = {0};
    log_complain(&input->log, "; read what came after with `spwatch report --last`", &death);
    input_note(into, PROBLEM_TOOL_FAILED, line, buf_cstr(&death));
    buf_free(&death);
    return false;
}

void live_input_check_end(const LiveInput *input, const Input *into, uint64_t line) {
    bool was_asked = input->stop_ns != INT64_MAX;
    if (input->was_killed && was_asked)
        input_note(into, PROBLEM_LOG_KILLED, line, NULL);
    else if (input->has_unread)
        input_note(into, PROBLEM_INPUT_UNREAD, line, NULL);
    else if (input->gunzip.state == GUNZIP_MEMBER && !was_asked)
        input_note(into, PROBLEM_CUT_GZIP, line, NULL);
    else if (input->drops.has_failed)
        input_note(into, PROBLEM_DROPS_UNHEARD, 0, NULL);
}
