#include "analyzer/base/scratch.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/file.h"

/* It holds nothing else open, or whoever reads spwatch's output would wait for it. */
static _Noreturn void sweep(const char *path, int fd) {
    char byte;
    setsid();
    dup2(fd, STDIN_FILENO);
    file_for_each_descriptor(STDOUT_FILENO, file_close);
    file_read_some(STDIN_FILENO, &byte, 1);
    file_remove_all(path);
    _exit(0);
}

/* The sweeper keeps all signals blocked, so that those meant for spwatch pass it by. */
static pid_t start_sweeper(const char *path, int fd) {
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    pid_t pid = fork();
    if (!pid)
        sweep(path, fd);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return pid;
}

bool scratch_open(Scratch *scratch, Buf *error) {
    int ends[2];
    *scratch = (Scratch){.path = file_temporary_folder(error), .fd = -1};
    if (!scratch->path)
        return false;
    if (!pipe(ends)) {
        scratch->fd = ends[1];
        scratch->sweeper = start_sweeper(scratch->path, ends[0]);
        close(ends[0]);
    }
    if (scratch->sweeper > 0)
        return true;
    file_error(error, scratch->path);
    scratch_remove(scratch);
    return false;
}

void scratch_seal(const Scratch *scratch) {
    if (scratch->path)
        fcntl(scratch->fd, F_SETFD, FD_CLOEXEC);
}

void scratch_remove(Scratch *scratch) {
    if (!scratch->path)
        return;
    file_remove_all(scratch->path);
    if (scratch->sweeper > 0) {
        kill(scratch->sweeper, SIGKILL);
        waitpid(scratch->sweeper, NULL, 0);
    }
    scratch_leave(scratch);
}

void scratch_leave(Scratch *scratch) {
    if (!scratch->path)
        return;
    file_close(scratch->fd);
    free(scratch->path);
    *scratch = (Scratch){0};
}
