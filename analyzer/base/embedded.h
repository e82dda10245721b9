/* Files that the build compiles in; build-aux/embed.sh writes their tables. */
#pragma once

#include "analyzer/base/str.h"

/* A table ends with a NULL name. */
typedef struct {
    const char *name; /* the file's, without its folder */
    const unsigned char *bytes;
    size_t size;
} Embedded;

static inline Str embedded_text(const Embedded *file) {
    return (Str){(const char *)file->bytes, file->size};
}
