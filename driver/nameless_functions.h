/* With no symbols, each address looks like a function of its own, so one cause looks like many. */
#pragma once

#include "analyzer/model/profiles.h"

/* Makes one function of the addresses that one call led to, and names it by the lowest. */
void join_nameless_functions(Profiles *profiles);
