/* One pass from bytes to verdicts: the pipeline, and the rules' engine behind it.
 *
 *     Analysis *analysis = analysis_new(&rules, &settings, (Observer){0});
 *     pipeline_read(analysis->pipeline, &files, (Progress){0});   // or pipeline_take
 *     analysis_finish(analysis);
 *     const Results *results = analysis_results(analysis);
 */
#pragma once

#include "analyzer/pipeline/pipeline.h"
#include "driver/results.h"
#include "driver/settings.h"
#include "rules/engine/engine.h"

typedef struct {
    Results results; /* inputs, stack reports and exits may be added to its evidence */
    Settings settings;
    Scopes scopes;
    Mappings mappings;
    Topics topics;
    Map names_with_read_fields;
    const Topic *sampling, *mark;
    Pipeline *pipeline;
    Engine *engine;
} Analysis;

/* With an observer that has `alert`, it serves alerts and keeps nothing for a report. */
Analysis *analysis_new(const RuleSet *rules, const Settings *settings, Observer observer);
/* Free it after everything that holds one of its records. */
void analysis_free(Analysis *analysis);

/* Something that spwatch itself did: a mark (EDGE_EVENT), or an edge of one of its actions. */
typedef struct {
    Edge edge;
    uint64_t id;
    int64_t time_ns;
    Stamp stamp;
    int32_t pid; /* of a mark: the only process in scope, or 0 */
} OwnEvent;
void analysis_inject(Analysis *analysis, OwnEvent event);

/* For noting the problems that lie outside the inputs. */
Problems *analysis_problems(Analysis *analysis);

void analysis_finish(Analysis *analysis);
const Results *analysis_results(const Analysis *analysis);
/* For the profiles in its evidence. */
Classifier *analysis_classifier(Analysis *analysis);
