/* Apart from str.h, whose functions C++ cannot compile. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *p;
    size_t n;
} Str;
