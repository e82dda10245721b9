/* Runs the `tests` of a rule file. */
#pragma once

#include "driver/analysis.h"

/* `rules` holds that file alone. Appends a line to `failures` for each expectation that was not
 * met, with what was found; false if the test's input could not be read. */
bool rule_test_run(const RuleSet *rules, const RuleTest *test, const Settings *settings,
                   TextList *failures, Buf *error);
