/* The hangs that were found in each run's samples, as one list in time order. They are found after
 * the trace is sealed, and before its first record is drawn. */
#pragma once

#include "analyzer/model/record.h"
#include "analyzer/model/samples.h"

typedef struct {
    const SampleSet *set;
    unsigned run;
    size_t next;
} HangSource;
typedef VEC(HangSource) HangSources;

/* The one with the earliest hang that starts by `due_ns`; NULL if there is none. */
HangSource *hang_sources_due(HangSources sources, int64_t due_ns);

static inline const ProfileHang *hang_source_next(const HangSource *source) {
    return &source->set->run.hangs.at[source->next];
}
/* Fills a draft that is already stamped with the next hang's start, and moves on. */
void hang_source_take(HangSource *source, Draft *draft, FieldList *fields);
