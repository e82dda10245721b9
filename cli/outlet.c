#include "cli/outlet.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/background.h"
#include "analyzer/base/file.h"

struct Outlet {
    int fd;
    bool has_thread;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    Buf queued;
    OutletState state;
};

/* Whole lines, and so few that a pipe takes them in one piece. */
static Str next_piece(Str bytes) {
    Str piece = str_head(bytes, PIPE_BUF);
    size_t whole = piece.n;
    while (whole && piece.p[whole - 1] != '\n')
        whole--;
    return whole ? str_head(piece, whole) : piece;
}

static void write_out(Outlet *outlet, Str bytes) {
    int error = 0;
    while (bytes.n && !error) {
        Str piece = next_piece(bytes);
        ssize_t count = write(outlet->fd, piece.p, piece.n);
        if (count < 0 && errno == EAGAIN) /* another process has made it non-blocking */
            waiting_for_one(outlet->fd, true, INT64_MAX);
        else if (count < 0 && errno != EINTR)
            error = errno;
        size_t written = (size_t)MAX_OF(count, 0);
        bytes = str_skip(bytes, written);
        pthread_mutex_lock(&outlet->lock);
        outlet->state.waiting_bytes = error ? 0 : outlet->state.waiting_bytes - written;
        outlet->state.error = error;
        pthread_mutex_unlock(&outlet->lock);
    }
}

static void *keep_writing(void *context) {
    Outlet *outlet = context;
    while (true) {
        pthread_mutex_lock(&outlet->lock);
        while (!outlet->queued.n || outlet->state.error)
            pthread_cond_wait(&outlet->changed, &outlet->lock);
        Buf taken = outlet->queued;
        outlet->queued = (Buf){0};
        pthread_mutex_unlock(&outlet->lock);
        write_out(outlet, buf_str(&taken));
        buf_free(&taken);
    }
    return NULL;
}

static bool has_reader(int fd) {
    struct stat info;
    return isatty(fd) || (!fstat(fd, &info) && (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode)));
}

Outlet *outlet_new(int fd) {
    Outlet *outlet = NEW(Outlet);
    outlet->fd = fd;
    pthread_mutex_init(&outlet->lock, NULL);
    pthread_cond_init(&outlet->changed, NULL);
    pthread_t thread;
    outlet->has_thread = has_reader(fd) && thread_start(&thread, keep_writing, outlet);
    return outlet;
}

void outlet_free(Outlet *outlet) {
    if (!outlet->has_thread)
        free(outlet);
}

bool outlet_also_serves(const Outlet *outlet, int fd) {
    struct stat own, other;
    return outlet->has_thread && !fstat(outlet->fd, &own) && !fstat(fd, &other) && own.st_ino &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

void outlet_write(Outlet *outlet, Str bytes) {
    pthread_mutex_lock(&outlet->lock);
    if (!outlet->state.error && outlet->has_thread) {
        buf_add(&outlet->queued, bytes);
        outlet->state.waiting_bytes += bytes.n;
        pthread_cond_signal(&outlet->changed);
    } else if (!outlet->state.error && !file_write_all(outlet->fd, bytes)) {
        outlet->state.error = errno;
    }
    pthread_mutex_unlock(&outlet->lock);
}

OutletState outlet_state(Outlet *outlet) {
    pthread_mutex_lock(&outlet->lock);
    OutletState state = outlet->state;
    pthread_mutex_unlock(&outlet->lock);
    return state;
}
