/* Matches builds with their dSYMs: those that were given, then those that Spotlight knows. */
#pragma once

#include "analyzer/model/builds.h"

/* The `look_up` of a SymbolSource. Each of `paths` is followed by a NUL. */
void dsyms_look_up(StrList paths, Builds *builds);
