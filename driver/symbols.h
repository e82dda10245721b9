/* Gives names to the frames that lack them, and says what is wanted for the rest. */
#pragma once

#include "analyzer/explain/app_code.h"
#include "analyzer/model/builds.h"
#include "analyzer/model/profiles.h"

/* Call it once, after the inputs are loaded and before anything is explained. */
void symbols_resolve(Builds *builds, Profiles *profiles, const Guide *guide,
                     const SymbolSource *source);
void builds_free(Builds *builds);

typedef VEC(const Blame *) Blames;
/* Adds what went wrong, and how to get the names that the blames lack. */
void symbols_add_hints(TextList *hints, const Builds *builds, const Profiles *profiles,
                       Blames blames);
