/* A growable string; zeroed is empty. A function that can fail takes `Buf *error` and appends the
 * cause there, for the caller to print. */
#pragma once

#include <stdarg.h>

#include "analyzer/base/str.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct {
    char *p;
    size_t n, cap;
} Buf;

/* Room for `more` bytes after the content; returns where they go. */
static inline char *buf_reserve(Buf *buf, size_t more) {
    buf->p = vec_room(buf->p, buf->n + more + 1, &buf->cap, 1);
    return buf->p + buf->n;
}
static inline void buf_add(Buf *buf, Str s) {
    if (s.n)
        memcpy(buf_reserve(buf, s.n), s.p, s.n);
    buf->n += s.n;
}
static inline void buf_addc(Buf *buf, char c) {
    *buf_reserve(buf, 1) = c;
    buf->n++;
}
static inline void buf_adds(Buf *buf, const char *text) {
    buf_add(buf, str_of(text));
}
static inline Str buf_str(const Buf *buf) {
    return (Str){buf->p ? buf->p : "", buf->n};
}

void buf_repeat(Buf *buf, const char *text, size_t times);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(Buf *buf, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
void buf_pop_front(Buf *buf, size_t count);
/* Adds `separator` unless the buffer is empty. */
void buf_separate(Buf *buf, const char *separator);
/* Adds "a, b or c". `words` ends with NULL. */
void buf_add_choices(Buf *buf, const char *const *words);
/* Adds `; did you mean "..."?` if something was near. */
void buf_suggest(Buf *buf, const Nearest *nearest);
const char *buf_cstr(Buf *buf);
/* Hands over the content as a C string and leaves the buffer empty. */
char *buf_take(Buf *buf);
void buf_free(Buf *buf);

/* buf_printf as an expression that is false, for `return FAIL(error, ...)`. */
#define FAIL(...) (buf_printf(__VA_ARGS__), false)

/* A new C string. */
char *format_new(const char *format, ...) PRINTF_LIKE(1);

/* C strings that the list owns. */
typedef VEC(char *) TextList;
void text_list_free(TextList *list);
