/* The rules that --slow and --sample add. They are a rule file like any other, so a recording keeps
 * them. */
#pragma once

#include "rules/engine/ruleset.h"

#define OPTION_RULES "options" /* the path of their file */

/* After the other files, whose subsystems it shares. `slow_ns` may be 0, and `sampled` empty. */
bool ruleset_add_options(RuleSet *set, int64_t slow_ns, const StrList *sampled, Buf *error);
/* Fills an empty set with what `live` does about a hang when it was given no rule at all. */
void ruleset_sample_hangs(RuleSet *set);
