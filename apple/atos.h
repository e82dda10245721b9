/* Asks `atos` for the names of a build's addresses. */
#pragma once

#include "analyzer/model/builds.h"
#include "apple/dsym_files.h"

/* Asks once, for all its offsets. The names live in the arena. */
bool atos_name(Build *build, const DsymSlice *slice, Arena *arena, Buf *error);
