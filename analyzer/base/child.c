#include "analyzer/base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "analyzer/base/stamp.h"

/* Without a handler for SIGCHLD, nothing says when a child has ended. */
#define EXIT_LOOK_NS (5 * NS_PER_MS)
enum { READ_BYTES = 16 * 1024, READS_IN_A_TURN = 8 };

extern char **environ; /* NOLINT: only some C libraries declare it */

static void seal(int fd) {
    fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void child_seal_descriptors(void) {
    file_for_each_descriptor(STDERR_FILENO + 1, seal);
}

/* This process's environment, with another TMPDIR unless that is NULL. It ends with NULL. */
static TextList environment_with(const char *temporary_folder) {
    TextList variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!temporary_folder || !str_starts(str_of(*variable), "TMPDIR="))
            argv_add(&variables, *variable);
    if (temporary_folder)
        VEC_PUSH(variables, format_new("TMPDIR=%s/", temporary_folder));
    VEC_PUSH(variables, NULL);
    return variables;
}

/* `sources` become its standard streams; -1 is /dev/null. Returns 0 or an errno value. */
static int spawn(const TextList *argv, const int sources[3], Child *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++) {
        if (sources[fd] < 0)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, sources[fd], fd);
    }
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);

    char **words = mem_zeroed(argv->n + 1, sizeof *words);
    memcpy(words, argv->at, argv->n * sizeof *words);
    TextList variables = environment_with(child->scratch.path);
    int spawn_errno =
        posix_spawnp(&child->pid, argv->at[0], &actions, &attributes, words, variables.at);
    text_list_free(&variables);
    free(words);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return spawn_errno;
}

static Child child_new(const char *program, ChildPlan plan) {
    plan.text_limit = plan.text_limit ? plan.text_limit : SIZE_MAX;
    return (Child){
        .program = str_dup(str_of(program)), .plan = plan, .in.fd = -1, .out.fd = -1, .err.fd = -1};
}

static void write_input(ChildStream *in) {
    if (in->fd < 0)
        return;
    ssize_t count = write(in->fd, in->text.p, in->text.n);
    if (count > 0)
        buf_pop_front(&in->text, (size_t)count);
    if (!in->text.n || (count < 0 && errno != EAGAIN && errno != EINTR))
        child_close(&in->fd);
}

static bool open_pipe(ChildStream *stream, bool is_input, int *far_end, Buf *error) {
    int ends[2];
    if (!child_pipe(ends))
        return file_error(error, "a pipe");
    stream->fd = ends[is_input];
    *far_end = ends[!is_input];
    child_unblock(stream->fd);
    return true;
}

static bool open_output(ChildStream *output, ChildRoute route, int *far_end, Buf *error) {
    output->is_file = route == CHILD_TO_FILE;
    if (!output->is_file)
        return route != CHILD_TO_TEXT || open_pipe(output, false, far_end, error);
    output->fd = file_temporary(error);
    return output->fd >= 0;
}

bool child_start(Child *child, const TextList *argv, ChildPlan plan, Buf *error) {
    int far_ends[3] = {-1, -1, -1};
    *child = child_new(argv->at[0], plan);
    buf_add(&child->in.text, plan.input);
    if ((!plan.input.n || open_pipe(&child->in, true, &far_ends[0], error)) &&
        open_output(&child->out, plan.out, &far_ends[1], error) &&
        open_output(&child->err, plan.err, &far_ends[2], error) &&
        (!plan.litters || scratch_open(&child->scratch, error))) {
        int out = child->out.is_file ? child->out.fd : far_ends[1];
        int err = child->err.is_file ? child->err.fd : far_ends[2];
        int sources[] = {plan.shares_stdin ? STDIN_FILENO : far_ends[0],
                         plan.out == CHILD_TO_STDERR ? STDERR_FILENO : out, err};
        if (plan.err == CHILD_TO_OUT)
            sources[2] = sources[1];
        write_input(&child->in);
        child->start_errno = spawn(argv, sources, child);
        scratch_seal(&child->scratch);
        child->is_running = !child->start_errno;
    }
    for (size_t i = 0; i < COUNT_OF(far_ends); i++)
        child_close(&far_ends[i]);
    if (!child->start_errno)
        return child->is_running;
    scratch_remove(&child->scratch);
    child->pid = 0;
    child->status = CHILD_CANNOT_RUN;
    return FAIL(error, "cannot start %s: %s", child->program, strerror(child->start_errno));
}

bool child_start_command(Child *child, const TextList *argv, Buf *error) {
    ChildPlan plan = {.out = CHILD_TO_STDERR,
                      .err = CHILD_TO_OUT,
                      .shares_stdin = !isatty(STDIN_FILENO),
                      .spares_leftovers = true};
    return child_start(child, argv, plan, error);
}

int child_fork(Child *child) {
    int far_end = -1;
    *child = child_new("spwatch", (ChildPlan){0});
    pid_t pid = open_pipe(&child->out, false, &far_end, NULL) ? fork() : -1;
    if (!pid) {
        child_close(&child->out.fd);
        return far_end;
    }
    child_close(&far_end);
    if (pid > 0) {
        setpgid(pid, pid);
        child->pid = pid;
        child->is_running = true;
    }
    return -1;
}

void child_free(Child *child) {
    if (!child->program)
        return;
    if (child->is_running)
        child_kill(child);
    scratch_leave(&child->scratch);
    child_close(&child->in.fd);
    child_close(&child->out.fd);
    child_close(&child->err.fd);
    buf_free(&child->in.text);
    buf_free(&child->out.text);
    buf_free(&child->err.text);
    free(child->program);
    *child = (Child){0};
}

int child_take_output(Child *child) {
    int fd = child->out.fd;
    lseek(fd, 0, SEEK_SET);
    fcntl(fd, F_SETFL, 0);
    child->out.fd = -1;
    return fd;
}

static int pipe_to_read(const ChildStream *output) {
    return output->is_file ? -1 : output->fd;
}

void child_watch(const Child *child, Waiting *waiting) {
    if (!child->is_running)
        return;
    waiting_add(waiting, child->in.fd, true);
    waiting_add(waiting, pipe_to_read(&child->out), false);
    waiting_add(waiting, pipe_to_read(&child->err), false);
    if (child->kill_ns)
        waiting_until(waiting, child->kill_ns);
}

static void read_output(ChildStream *output, size_t limit) {
    char bytes[READ_BYTES];
    Buf *text = &output->text;
    while (output->is_file && text->n < limit) {
        size_t room = MIN_OF(sizeof bytes, limit - text->n);
        ssize_t count = pread(output->fd, bytes, room, (off_t)text->n);
        if (count <= 0)
            return;
        buf_add(text, (Str){bytes, (size_t)count});
    }
    /* A flood must not hold up the caller. */
    for (int reads = 0; pipe_to_read(output) >= 0 && reads < READS_IN_A_TURN; reads++) {
        ssize_t count = file_read_some(output->fd, bytes, sizeof bytes);
        if (count < 0 && errno == EAGAIN)
            return;
        if (count <= 0)
            child_close(&output->fd);
        else
            buf_add(text, str_head((Str){bytes, (size_t)count}, limit - text->n));
    }
}

void child_read(Child *child) {
    if (!child->program)
        return;
    read_output(&child->out, child->plan.text_limit);
    read_output(&child->err, child->plan.text_limit);
}

static void kill_group(Child *child) {
    if (child->pid)
        kill(-child->pid, SIGKILL);
    child->pid = 0;
}

static void reap(Child *child, pid_t pid, int options) {
    int raw = 0;
    pid_t reaped;
    do
        reaped = waitpid(pid, &raw, options);
    while (reaped < 0 && errno == EINTR);
    if (!reaped)
        return;
    child->is_running = false;
    child->status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    if (!child->plan.spares_leftovers)
        kill_group(child);
    scratch_remove(&child->scratch);
    child_read(child);
}

bool child_poll(Child *child) {
    if (!child->is_running)
        return true;
    write_input(&child->in);
    child_read(child);
    reap(child, child->pid, WNOHANG);
    if (child->is_running && child->kill_ns && monotonic_now_ns() >= child->kill_ns)
        child_kill(child);
    return !child->is_running;
}

int child_wait(Child *child) {
    Waiting waiting = {0};
    while (!child_poll(child)) {
        waiting_reset(&waiting);
        child_watch(child, &waiting);
        waiting_until(&waiting, monotonic_now_ns() + EXIT_LOOK_NS);
        waiting_wait(&waiting);
    }
    waiting_free(&waiting);
    return child->status;
}

void child_signal(const Child *child, int signal_number) {
    if (child->is_running)
        kill(-child->pid, signal_number);
}

void child_stop(Child *child, int signal_number, int64_t grace_ns) {
    if (child->kill_ns)
        return;
    child_signal(child, signal_number);
    child->kill_ns = monotonic_now_ns() + grace_ns;
}

void child_kill(Child *child) {
    pid_t pid = child->pid;
    kill_group(child);
    if (child->is_running)
        reap(child, pid, 0);
}

bool child_pipe(int ends[2]) {
    return !pipe(ends) && !fcntl(ends[0], F_SETFD, FD_CLOEXEC) &&
           !fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

void child_close(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void child_unblock(int fd) {
    fcntl(fd, F_SETFL, O_NONBLOCK);
}

void argv_add(TextList *argv, const char *word) {
    VEC_PUSH(*argv, str_dup(str_of(word)));
}

void argv_add_option(TextList *argv, const char *name, const char *value) {
    if (!value)
        return;
    argv_add(argv, name);
    argv_add(argv, value);
}

void argv_write(Buf *out, const TextList *argv) {
    for (size_t i = 0; i < argv->n; i++) {
        if (i)
            buf_addc(out, ' ');
        escape_shell(out, str_of(argv->at[i]));
    }
}

const char *tool_path(const char *variable, const char *path) {
    const char *chosen = getenv(variable);
    return chosen && *chosen ? chosen : path;
}
