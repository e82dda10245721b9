/* Stacks that somebody quoted in an issue or a message, from a report or from a debugger. */
#pragma once

#include "analyzer/import/stacks/stack_format.h"

/* Reads whatever frames the text has, even if it is a log. False if it has none. */
bool pasted_stacks_read(Profiles *profiles, Input *input, Str text);
