/* Apple's frameworks write some signposts afterwards, with the true times in the message, in Mach
 * ticks. */
#pragma once

#include "analyzer/model/input.h"

/* Moves such a begin or end to its true time, and makes such an event an interval. `timebase` is
 * for a draft that has none of its own, and may be unknown too. */
void backdated_apply(Draft *draft, Timebase timebase, const Input *input);
