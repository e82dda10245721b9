/* From bytes to records in time order. A draft from an importer goes through the clocks, the
 * intake, the merge of all inputs, and the reordering window. */
#pragma once

#include "analyzer/pipeline/merge.h"

typedef struct Pipeline Pipeline;

Pipeline *pipeline_new(PipelinePlan plan);
void pipeline_free(Pipeline *pipeline);

/* Reads files to their ends. */
void pipeline_read(Pipeline *pipeline, const InputFiles *files, Progress progress);
/* Or takes one input's drafts as they come. */
void pipeline_take(Pipeline *pipeline, Draft *draft);
/* A record that spwatch made, timed on the clock that the input began with. Takes over the
 * reference. */
void pipeline_add_own(Pipeline *pipeline, Record *record);
/* Passes on what the reordering window holds. */
void pipeline_flush(Pipeline *pipeline);
void pipeline_finish(Pipeline *pipeline);

/* Finds the latest stamp in the files, and keeps no record. False if they have none. */
bool pipeline_find_end(const ImportSettings *import, const Mappings *mappings, const Filter *filter,
                       const InputFiles *files, int64_t *end_ns);
