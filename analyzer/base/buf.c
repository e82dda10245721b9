#include "analyzer/base/buf.h"

#include <stdio.h>

void buf_repeat(Buf *buf, const char *text, size_t times) {
    while (times--)
        buf_adds(buf, text);
}

void buf_vprintf(Buf *buf, const char *format, va_list args) {
    enum { GUESS = 127 };
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(buf_reserve(buf, GUESS), GUESS + 1, format, args);
    if (length > GUESS)
        vsnprintf(buf_reserve(buf, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    buf->n += (size_t)MAX_OF(length, 0);
}

void buf_printf(Buf *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_pop_front(Buf *buf, size_t count) {
    buf->n -= count;
    if (buf->n)
        memmove(buf->p, buf->p + count, buf->n);
}

void buf_add_choices(Buf *buf, const char *const *words) {
    for (size_t i = 0; words[i]; i++)
        buf_printf(buf, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
}

void buf_separate(Buf *buf, const char *separator) {
    if (buf->n)
        buf_adds(buf, separator);
}

void buf_suggest(Buf *buf, const Nearest *nearest) {
    if (nearest->best.n)
        buf_printf(buf, "; did you mean \"%.*s\"?", STR_ARG(nearest->best));
}

const char *buf_cstr(Buf *buf) {
    *buf_reserve(buf, 0) = '\0';
    return buf->p;
}

char *buf_take(Buf *buf) {
    buf_cstr(buf);
    char *text = buf->p;
    *buf = (Buf){0};
    return text;
}

void buf_free(Buf *buf) {
    free(buf->p);
    *buf = (Buf){0};
}

char *format_new(const char *format, ...) {
    Buf buf = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&buf, format, args);
    va_end(args);
    return buf_take(&buf);
}

void text_list_free(TextList *list) {
    VEC_EACH (char *, text, *list)
        free(*text);
    free(list->at);
    *list = (TextList){0};
}
