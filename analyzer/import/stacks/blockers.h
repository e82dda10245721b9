/* What a spindump says that a thread is blocked by. */
#pragma once

#include "analyzer/model/profile.h"

/* `words` follow "blocked by". The result lives in the store; NULL if there are no words. */
const Blocker *blocker_of(StackStore *store, Str words, const Thread *waiter);
