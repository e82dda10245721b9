/* The way out for one input's drafts: through their format's Finisher, if it has one, to the sink.
 * A draft for another Finisher ends the work of the one before. */
#pragma once

#include "analyzer/model/importer.h"

/* A DraftSink's function, whose context is the Finishing. */
void finishers_take(void *context, Draft *draft);
void finishers_flush(Finishing *finishing);
