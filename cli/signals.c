#include "cli/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/stamp.h"

#ifndef SIGINFO
#define SIGINFO SIGUSR1
#endif

enum { MOST_CHILDREN = 1024, PAUSE_US = 10000 };

static volatile sig_atomic_t interrupts_to_outlast;
static volatile sig_atomic_t children[MOST_CHILDREN]; /* 0 is a free place */
static const char *volatile last_words;
static int events[2] = {-1, -1};
static sigset_t usual_mask;

static void handle(int signal_number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(signal_number, &action, NULL);
}

/* Under nohup, a hang-up is to be ignored. */
static void handle_endings(void (*handler)(int)) {
    struct sigaction before;
    handle(SIGINT, handler);
    handle(SIGTERM, handler);
    handle(SIGQUIT, handler);
    if (!sigaction(SIGHUP, NULL, &before) && before.sa_handler != SIG_IGN)
        handle(SIGHUP, handler);
}

/* Runs in a signal handler, which cannot touch a Child. */
static void end_children(void) {
    int64_t deadline_ns = monotonic_now_ns() + CHILD_GRACE_NS;
    for (int i = 0; i < MOST_CHILDREN; i++)
        if (children[i])
            kill(-children[i], SIGINT);
    for (int i = 0; i < MOST_CHILDREN; i++) {
        if (!children[i])
            continue;
        while (!waitpid(children[i], NULL, WNOHANG) && monotonic_now_ns() < deadline_ns)
            select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = PAUSE_US});
        kill(-children[i], SIGKILL);
    }
}

static void end_together(int signal_number) {
    if (signal_number == SIGINT && interrupts_to_outlast) {
        interrupts_to_outlast = 0;
        return;
    }
    end_children();
    if (last_words && write(STDERR_FILENO, last_words, strlen(last_words)) < 0)
        last_words = NULL;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void replace_child(pid_t old, pid_t new) {
    for (int i = 0; i < MOST_CHILDREN; i++) {
        if (children[i] == old) {
            children[i] = new;
            return;
        }
    }
}

void signals_expect_child(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual_mask);
}

void signals_add_child(pid_t child) {
    replace_child(0, child);
    handle_endings(end_together);
    pthread_sigmask(SIG_SETMASK, &usual_mask, NULL);
}

void signals_remove_child(pid_t child) {
    replace_child(child, 0);
}

void signals_set_last_words(const char *text) {
    last_words = text;
    handle_endings(end_together);
}

void signals_outlast_interrupt(void) {
    interrupts_to_outlast = 1;
    handle_endings(end_together);
}

static void post(int signal_number) {
    int saved = errno;
    char event = (char)signal_number;
    if (write(events[1], &event, 1) < 0)
        errno = saved; /* a full pipe wakes the loop anyway */
}

int signals_catch(void) {
    static const int others[] = {SIGCHLD, SIGINFO, SIGUSR1, SIGWINCH, SIGCONT};
    if (!child_pipe(events))
        return -1;
    child_unblock(events[0]);
    child_unblock(events[1]);
    handle_endings(post);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        handle(others[i], post);
    return events[0];
}

Signals signals_take(void) {
    Signals signals = {0};
    char posted[256];
    for (ssize_t count = read(events[0], posted, sizeof posted); count-- > 0;) {
        int event = (unsigned char)posted[count];
        if (event == SIGINT)
            signals.interrupts++;
        signals.terminate |= event == SIGTERM || event == SIGHUP || event == SIGQUIT;
        signals.report |= event == SIGINFO;
        signals.report |= event == SIGUSR1;
        signals.resumed |= event == SIGCONT;
        signals.redraw |= event == SIGWINCH || event == SIGCONT;
    }
    return signals;
}
