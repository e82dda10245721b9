/* Times the records of `log`'s JSON styles by their Mach ticks, which never step. A record waits
 * here while its stamp fits no timebase, until a later one decides. */
#pragma once

#include "analyzer/model/importer.h"

extern const Finisher ticks_finisher;
