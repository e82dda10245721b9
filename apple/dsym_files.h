/* Finds debug symbols on disk, and reads which builds they are of. */
#pragma once

#include "analyzer/model/stack.h"

/* One architecture of one Mach-O file. */
typedef struct {
    char *path;
    const char *architecture; /* as `atos` calls it */
    char uuid[UUID_LENGTH + 1];
} DsymSlice;
typedef VEC(DsymSlice) DsymSlices;

/* Adds those at `path`: a dSYM, the file inside one, or a folder that holds some. */
void dsym_slices_add(DsymSlices *slices, const char *path);
void dsym_slices_free(DsymSlices *slices);
