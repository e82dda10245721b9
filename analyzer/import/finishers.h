/* The way out for one input's drafts: through their format's Finisher, if it has one, to the sink.
 * Zeroed but for the plan is ready. */
#pragma once

#include "analyzer/model/importer.h"

typedef struct {
    Finishing plan; /* only its input, boots and sink */
    VEC(Finishing) started;
} Finishers;

/* A DraftSink's function, whose context is the Finishers. */
void finishers_take(void *context, Draft *draft);
void finishers_preview(Finishers *finishers);
void finishers_flush(Finishers *finishers);
void finishers_free(Finishers *finishers);
