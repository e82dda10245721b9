/* The COMMAND of `live -- COMMAND` and `trace -- COMMAND`. */
#pragma once

#include "analyzer/base/child.h"

/* It prints to standard error, and reads standard input unless that is the terminal. What it leaves
 * running is for the caller to end. Free it even if this fails. */
bool program_start(Child *program, const TextList *argv, Buf *error);
