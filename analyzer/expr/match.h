/* Text comparisons that need PCRE2: LIKE, MATCHES, and anything with [c] or [d]. */
#pragma once

#include "analyzer/base/regex.h"
#include "analyzer/expr/expr.h"

typedef struct Matcher Matcher;

/* It lives in the arena. `fold` holds FOLD_ flags. */
Matcher *matcher_new(Arena *arena, Op op, int fold);
/* Compiles the right-hand side, unless it is the same as last time. */
bool matcher_prepare(Matcher *matcher, Str pattern, Buf *error);
/* Unknown if the pattern is bad or runs away. */
Truth matcher_test(Matcher *matcher, Str text, Str pattern);
/* The latest pattern, or NULL. */
const Regex *matcher_regex(const Matcher *matcher);
