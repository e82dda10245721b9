/* From options to rules and settings. All of it is checked before any input is read. */
#pragma once

#include "cli/options.h"

#define DEFAULT_RULES "spwatch.yaml"

/* Loads options->ruleset, completes options->log, and compiles --predicate. With `may_default` and
 * no -r, the rules are ./spwatch.yaml if there is one. */
bool setup_rules(Options *options, bool may_default, Buf *error);
bool path_has_extension(const char *path, const char *extension);
/* Whether a folder is one input and not a folder of inputs. */
bool path_is_bundle(const char *path);

/* Tells the user of a command that spwatch is about to run. */
void say_command(const TextList *argv);
