/* Signals. Children have process groups of their own, so nothing reaches them unless it is passed
 * on. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* For a command that reads to the end: a signal that ends spwatch ends these children too. They get
 * SIGINT, and are killed if they outlast CHILD_GRACE_NS. Start one between these two calls: signals
 * wait meanwhile, so that none finds a child that it does not know. Add 0 if it did not start. */
void signals_expect_child(void);
void signals_add_child(pid_t child);
void signals_remove_child(pid_t child);
/* Such a signal then writes this to standard error. It is borrowed; NULL for nothing. */
void signals_set_last_words(const char *text);
/* For `log stream | spwatch report`: the first Ctrl-C ends `log`, and leaves spwatch to report. */
void signals_outlast_interrupt(void);

/* For the live loop: signals become events. Gives a descriptor that is readable when there are
 * some. */
int signals_catch(void);

typedef struct {
    int interrupts;
    bool terminate; /* SIGTERM, SIGHUP or SIGQUIT */
    bool report;    /* Ctrl-T */
    bool redraw;
    bool resumed; /* SIGCONT */
} Signals;

Signals signals_take(void);
