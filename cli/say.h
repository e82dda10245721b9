/* Everything that spwatch prints, other than results, goes through here to standard error. */
#pragma once

#include "analyzer/base/buf.h"
#include "driver/status.h"

/* "spwatch: " and the text, escaped for a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1);
/* What `say` would print. */
void say_into(Buf *out, Str text);
void say_problems(ProblemList problems);
/* Says and frees the error, and gives STATUS_ERROR. */
int say_error(Buf *error);
/* Writes and frees a result. Gives `status`, or STATUS_ERROR if it could not be written. */
int print_result(Buf *result, int status);

/* Whether it is a terminal that can move its cursor. */
bool terminal_is_capable(int fd);
bool terminal_has_colour(int fd);
/* 0 if it is no terminal. */
size_t terminal_width(int fd);
/* Replaces the last, unfinished line of standard error, if that is a capable terminal. An empty
 * text clears it. */
void terminal_status(const char *text);
/* What `terminal_status` would print to `fd`. */
void terminal_status_into(Buf *out, int fd, Str text);
