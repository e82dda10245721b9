/* What `live` shows as it goes: a line for each thing worth looking up from the app for, which is
 * never rewritten, and under them a status line. It never changes the terminal's modes, and
 * never waits for a reader. */
#pragma once

#include "analyzer/base/waiting.h"
#include "cli/options.h"
#include "cli/outlet.h"

typedef struct {
    int fd;
    bool is_json, is_terminal, has_colour, has_status;
    bool has_lines;
    bool is_ending;        /* nothing more is dropped */
    Stamp latest;          /* of the lines so far */
    bool has_failed;       /* standard output, as of the last console_check */
    Outlet *out, *err;     /* the same one if they have the same reader */
    uint64_t lines_unread; /* dropped because too many were waiting */

    Buf status;
    bool is_stale, is_shown;
    int64_t drawn_ns;
    int keyboard_fd;
    bool has_sought_keyboard;

    int64_t second_ns; /* a terminal gets only so many lines a second */
    size_t lines_in_second;
    uint64_t lines_dropped;
    Redactor *redactor; /* may be NULL */
} Console;

Console console_new(const Options *options);
/* Takes the status line away. */
void console_free(Console *console);

/* Writes whole lines as they are, or drops and counts them if the reader is far behind. */
void console_write(Console *console, int fd, Str text);
/* These three are a LiveOutput, whose context is the console. A line reads
 * "14:02:19.021  FAIL    text", one with no word continues the one above, and a note is as from
 * `say`. */
void console_line(void *context, Stamp stamp, Verdict verdict, const char *word, Str text);
void console_json(void *context, Str line);
void console_note(void *context, const char *text);
/* Says whether standard output has failed since the last call. */
bool console_check(Console *console);
/* Falls as the readers of the two streams take bytes, and is 0 when they have taken all. */
size_t console_backlog(const Console *console);
/* Makes room for something else to be printed. */
void console_hide_status(Console *console);
/* Shows `status` if it has changed, ten times a second at most. */
void console_show_status(Console *console, Str status, int64_t now_ns);

/* Starts to listen for Enter. Not before the input flows: `sudo log` may be asking for a password.
 */
void console_listen(Console *console);
void console_watch(const Console *console, Waiting *waiting);
bool console_enter_pressed(Console *console, const Waiting *ready);
