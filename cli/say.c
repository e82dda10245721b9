#include "cli/say.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "analyzer/base/tagged.h"

void say_into(Buf *out, Str text) {
    Buf scratch = {0};
    text = tagged_resolve(&scratch, NULL, text);
    buf_adds(out, "spwatch: ");
    while (text.n) {
        escape_terminal(out, str_next(&text, '\n'));
        buf_addc(out, '\n');
    }
    buf_free(&scratch);
}

void say(const char *format, ...) {
    Buf text = {0}, out = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    say_into(&out, buf_str(&text));
    file_write_all(STDERR_FILENO, buf_str(&out));
    buf_free(&text);
    buf_free(&out);
}

void say_problems(ProblemList problems) {
    VEC_EACH (Problem *const, problem, problems) {
        Buf text = {0};
        problem_write(&text, *problem);
        say("%s", buf_cstr(&text));
        buf_free(&text);
    }
}

int say_error(Buf *error) {
    say("%s", buf_cstr(error));
    buf_free(error);
    return STATUS_ERROR;
}

int print_result(Buf *result, int status) {
    Buf error = {0};
    bool ok = file_write_all(STDOUT_FILENO, buf_str(result)) ||
              file_error(&error, "cannot write to standard output");
    buf_free(result);
    return ok ? status : say_error(&error);
}

bool terminal_is_capable(int fd) {
    return isatty(fd) && !str_is(str_of(getenv("TERM")), "dumb");
}

bool terminal_has_colour(int fd) {
    return terminal_is_capable(fd) && !str_of(getenv("NO_COLOR")).n;
}

size_t terminal_width(int fd) {
    enum { USUAL_WIDTH = 80 };
    if (!isatty(fd))
        return 0;
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) || !size.ws_col)
        return USUAL_WIDTH;
    return size.ws_col;
}

void terminal_status_into(Buf *out, int fd, Str text) {
    Buf line = {0};
    escape_terminal(&line, text);
    buf_adds(out, "\r\033[K");
    buf_add(out, utf8_fit(buf_str(&line),
                          MAX_OF(terminal_width(fd), 4) - 3)); /* room for the echo of ^C */
    buf_free(&line);
}

void terminal_status(const char *text) {
    if (!terminal_is_capable(STDERR_FILENO))
        return;
    Buf out = {0};
    terminal_status_into(&out, STDERR_FILENO, str_of(text));
    file_write_all(STDERR_FILENO, buf_str(&out));
    buf_free(&out);
}
