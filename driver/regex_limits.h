/* A regular expression gives up where it stands, far from any place to say so. */
#pragma once

#include "rules/engine/ruleset.h"

/* Notes each one of the rules' and the predicate's that hit its match limit. */
void regex_limits_note(Problems *problems, const RuleSet *rules, const Needs *of_predicate);
