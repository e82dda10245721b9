/* What `live` shows as it goes: a line for each thing worth looking up from the app for, which is
 * never rewritten, and under them a status line. It never changes the terminal's modes. */
#pragma once

#include "analyzer/base/waiting.h"
#include "cli/options.h"

typedef struct {
    int fd;
    bool is_json, is_terminal, has_colour, has_status;
    bool has_lines;
    bool failed; /* the lines can no longer be written */

    Buf status;
    bool is_stale, is_shown;
    int64_t drawn_ns;
    int keyboard_fd;

    int64_t second_ns; /* a terminal gets only so many lines a second */
    size_t lines_in_second;
    uint64_t lines_dropped;
} Console;

Console console_new(const Options *options);
/* Takes the status line away. */
void console_free(Console *console);

/* "14:02:19.021  FAIL    text". `verdict` picks the colour; VERDICT_PASS is faint. Empties `text`.
 */
void console_line(Console *console, Stamp stamp, Verdict verdict, const char *word, Buf *text);
/* Writes as it is. */
void console_write(Console *console, Str text);
void console_bell(Console *console);
/* Makes room for something else to be printed. */
void console_hide_status(Console *console);
/* Shows `status` if it has changed, ten times a second at most. */
void console_show_status(Console *console, Str status, int64_t now_ns);

/* Starts to listen for Enter. Not before the input flows: `sudo log` may be asking for a password.
 */
void console_listen(Console *console);
void console_watch(const Console *console, Waiting *waiting);
bool console_enter_pressed(Console *console, const Waiting *ready);
