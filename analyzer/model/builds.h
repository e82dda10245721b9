/* The builds whose frames lack names, and what their debug symbols say of those frames. */
#pragma once

#include "analyzer/model/stack.h"

typedef struct {
    Str symbol;
    Str file;      /* may be empty */
    uint64_t line; /* may be 0 */
} SourceName;
/* Of one address, innermost first: all but the last were inlined. */
typedef VEC(SourceName) SourceNames;

typedef struct {
    Str uuid;
    const Image *image; /* in the first input that has it */
    bool is_system;     /* so nobody has a dSYM of it to look for */
    Places offsets;     /* to be named */

    Str binary;             /* its name in its dSYM; empty if none was found */
    VEC(SourceNames) names; /* by the place of their offset; empty if none were given */
} Build;

/* Zeroed is empty. */
typedef struct {
    Arena arena;       /* for the builds, their names and their texts */
    Map by_uuid;       /* of Build */
    TextList troubles; /* what went wrong in looking them up, tagged */
} Builds;

/* Where names come from. Zeroed gives none. */
typedef struct {
    StrList dsyms; /* --dsym */
    void (*look_up)(StrList dsyms, Builds *builds);
} SymbolSource;
