#include "cli/console.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"
#include "cli/say.h"
#include "report/formats/printers.h"
#include "report/wording.h"
#include "report/wrap.h"

enum { MOST_LINES_A_SECOND = 30, WORD_WIDTH = 9, NARROWEST_TEXT = 30 };
enum { MOST_WAITING_BYTES = 4 << 20, MOST_BYTES_BEFORE_STATUS = 4096 };
/* How soon it is noticed that a write has failed. */
#define CHECK_NS (50 * NS_PER_MS)
#define NEW_TIME_LINE_NS (60 * NS_PER_S)
#define REDRAW_NS (100 * NS_PER_MS)

Console console_new(const Options *options) {
    Str format = str_of(options->format);
    Console console = {.is_json = str_is(format, "ndjson"),
                       .keyboard_fd = -1,
                       .redactor = options->settings.redactor};
    console.fd =
        !format.n || str_is(format, "text") || console.is_json ? STDOUT_FILENO : STDERR_FILENO;
    console.is_terminal = isatty(console.fd) && !console.is_json;
    console.has_colour = terminal_has_colour(console.fd);
    /* A command's own output would be written over it. */
    console.has_status =
        console.is_terminal && terminal_is_capable(console.fd) && !options->program.n;
    console.out = outlet_new(STDOUT_FILENO);
    console.err =
        outlet_also_serves(console.out, STDERR_FILENO) ? console.out : outlet_new(STDERR_FILENO);
    return console;
}

static Outlet *outlet_of(const Console *console, int fd) {
    return fd == STDOUT_FILENO ? console->out : console->err;
}

static void draw_status(Console *console, Str status) {
    Buf out = {0};
    terminal_status_into(&out, console->fd, status);
    outlet_write(outlet_of(console, console->fd), buf_str(&out));
    buf_free(&out);
}

void console_hide_status(Console *console) {
    if (console->is_shown)
        draw_status(console, STR(""));
    console->is_shown = false;
    console->is_stale = console->has_status;
}

void console_free(Console *console) {
    console_hide_status(console);
    if (console->err != console->out)
        outlet_free(console->err);
    outlet_free(console->out);
    child_close(&console->keyboard_fd);
    buf_free(&console->status);
}

static uint64_t count_lines(Str text) {
    uint64_t count = 0;
    for (size_t i = 0; i < text.n; i++)
        count += text.p[i] == '\n';
    return count;
}

void console_write(Console *console, int fd, Str text) {
    Outlet *outlet = outlet_of(console, fd);
    console_hide_status(console);
    if (console->is_ending || outlet_state(outlet).waiting_bytes < MOST_WAITING_BYTES)
        outlet_write(outlet, text);
    else
        console->lines_unread += count_lines(text);
}

void console_note(void *context, const char *text) {
    Buf out = {0};
    say_into(&out, str_of(text));
    console_write(context, STDERR_FILENO, buf_str(&out));
    buf_free(&out);
}

void console_json(void *context, Str line) {
    Console *console = context;
    if (console->is_json)
        console_write(console, console->fd, line);
}

bool console_check(Console *console) {
    bool had_failed = console->has_failed;
    console->has_failed = outlet_state(console->out).error != 0;
    return console->has_failed && !had_failed;
}

size_t console_backlog(const Console *console) {
    return outlet_state(console->out).waiting_bytes + outlet_state(console->err).waiting_bytes;
}

static bool is_flooding(Console *console) {
    int64_t now_ns = monotonic_now_ns();
    if (now_ns - console->second_ns >= NS_PER_S) {
        console->second_ns = now_ns;
        console->lines_in_second = 0;
    }
    console->lines_in_second++;
    return console->lines_in_second > MOST_LINES_A_SECOND;
}

/* A long text goes on under itself if that leaves it room. It keeps off the last column, where some
 * terminals break the line themselves. */
static void add_text(const Console *console, Buf *out, Str text, size_t indent) {
    size_t width = terminal_width(console->fd);
    if (width < indent + NARROWEST_TEXT)
        indent = 2;
    wrap_add(out, text, indent, width ? width - 1 : 0);
}

/* An action is stamped when it began, and a record may come late, so such a line takes the time of
 * the one above it. A finding from much earlier means a new time line, and that is said. */
static Stamp onward(Console *console, Stamp stamp, bool is_finding) {
    Stamp latest = console->latest;
    if (stamp.kind == STAMP_NONE)
        return stamp;
    bool is_comparable =
        stamp.kind == latest.kind || (stamp_has_date(stamp) && stamp_has_date(latest));
    if (is_comparable && stamp.ns < latest.ns) {
        if (!is_finding || latest.ns - stamp.ns < NEW_TIME_LINE_NS)
            return latest;
        if (!console->is_json)
            console_note(console,
                         "the next finding is from much earlier, so the times start again");
    }
    console->latest = stamp;
    return stamp;
}

void console_line(void *context, Stamp stamp, Verdict verdict, const char *word, Str text) {
    Console *console = context;
    Buf out = {0};
    bool is_dropped = console->is_terminal && verdict != VERDICT_INFO && is_flooding(console);
    if (is_dropped)
        console->lines_dropped++;
    stamp_write_clock(&out, onward(console, stamp, !strcmp(word, verdict_shout(verdict))));
    if (!*word) {
        size_t clock_width = out.n;
        out.n = 0;
        buf_repeat(&out, " ", clock_width);
    }
    buf_separate(&out, "  ");
    size_t indent = out.n + WORD_WIDTH;
    if (console->has_colour)
        buf_adds(&out, verdict == VERDICT_PASS ? "\033[2m" : verdict_colour(verdict));
    buf_printf(&out, "%-*s ", WORD_WIDTH - 1, word);
    if (console->has_colour && verdict != VERDICT_PASS)
        buf_adds(&out, "\033[0m");
    Buf scratch = {0};
    add_text(console, &out, tagged_resolve(&scratch, console->redactor, text), indent);
    buf_free(&scratch);
    buf_adds(&out, console->has_colour ? "\033[0m\n" : "\n");
    if (console->is_terminal && verdict == VERDICT_FAIL)
        buf_addc(&out, '\a');
    if (!console->is_json && !is_dropped)
        console_write(console, console->fd, buf_str(&out));
    console->has_lines = !console->is_json;
    buf_free(&out);
}

void console_show_status(Console *console, Str status, int64_t now_ns) {
    if (!str_eq(status, buf_str(&console->status)))
        console->is_stale = true;
    if (!console->is_stale || (console->is_shown && now_ns < console->drawn_ns + REDRAW_NS))
        return;
    console->drawn_ns = now_ns;
    if (outlet_state(outlet_of(console, console->fd)).waiting_bytes > MOST_BYTES_BEFORE_STATUS)
        return;
    console->status.n = 0;
    buf_add(&console->status, status);
    draw_status(console, status);
    console->is_shown = true;
    console->is_stale = false;
}

void console_listen(Console *console) {
    if (console->has_sought_keyboard)
        return;
    console->has_sought_keyboard = true;
    /* macOS cannot select on /dev/tty itself, so the terminal is opened by its own name. */
    const char *name = ttyname(isatty(console->fd) ? console->fd : STDIN_FILENO);
    if (name)
        console->keyboard_fd = open(name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* Reading the terminal from the background would stop the process. A pager that takes the output
 * turns line mode off, and the keys are then its own. */
static bool may_read_keys(const Console *console) {
    struct termios modes;
    if (console->keyboard_fd < 0 || tcgetpgrp(console->keyboard_fd) != getpgrp())
        return false;
    return console->is_terminal ||
           (!tcgetattr(console->keyboard_fd, &modes) && (modes.c_lflag & ICANON));
}

void console_watch(const Console *console, Waiting *waiting) {
    OutletState state = outlet_state(console->out);
    if (state.waiting_bytes || (state.error && !console->has_failed))
        waiting_until(waiting, monotonic_now_ns() + CHECK_NS);
    if (may_read_keys(console))
        waiting_add(waiting, console->keyboard_fd, false);
    if (console->is_stale && console->has_status)
        waiting_until(waiting, console->drawn_ns + REDRAW_NS);
}

bool console_enter_pressed(Console *console, const Waiting *ready) {
    char typed[256];
    if (!waiting_can_read(ready, console->keyboard_fd) || !may_read_keys(console))
        return false;
    ssize_t count = file_read_some(console->keyboard_fd, typed, sizeof typed);
    if (count <= 0 || typed[count - 1] != '\n')
        return false;
    if (console->is_shown)
        outlet_write(outlet_of(console, console->fd),
                     STR("\033[A")); /* the echo left the status line above */
    return true;
}
