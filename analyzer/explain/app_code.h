/* Which functions are the app's, and which of those can be blamed. */
#pragma once

#include "analyzer/model/stack.h"

/* `app_images` are those that the user named, in place of the guess; there may be none. */
bool function_is_apps(const Function *function, const StrList *app_images);
/* Whether it is an entry point, a thunk, a stub, or a helper that the compiler made. */
bool function_is_plumbing(const Function *function);
/* Without the words that the optimiser puts first, which can change with any build. */
Str symbol_as_written(Str symbol);
