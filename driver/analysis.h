/* One pass from bytes to verdicts: the pipeline, and the rules' engine behind it.
 *
 *     Analysis *analysis = analysis_new(&rules, &settings, (Observer){0});
 *     analysis_read(analysis, &files, (Progress){0});   // or analysis_open, then analysis_take
 *     analysis_finish(analysis);
 *     const Results *results = analysis_results(analysis);
 */
#pragma once

#include "analyzer/pipeline/pipeline.h"
#include "driver/results.h"
#include "driver/settings.h"

typedef struct Analysis Analysis;

/* With an observer that has `alert`, it serves alerts and keeps nothing for a report. */
Analysis *analysis_new(const RuleSet *rules, const Settings *settings, Observer observer);
/* Free it after everything that holds one of its records. */
void analysis_free(Analysis *analysis);

/* Reads files to their ends. */
void analysis_read(Analysis *analysis, const InputFiles *files, Progress progress);

/* Adds a report from `sample` to the evidence. */
void analysis_read_stack_report(Analysis *analysis, const char *path);

/* Or takes the drafts of one input as they come. */
Input *analysis_open(Analysis *analysis, const char *name);
void analysis_take(Analysis *analysis, Draft *draft);
/* For alerts: uses what has come, without waiting for records that may be out of order. */
void analysis_flush(Analysis *analysis);
/* For alerts: runs timers up to `now_ns`; gives the next moment that matters, or INT64_MAX. */
int64_t analysis_advance(Analysis *analysis, int64_t now_ns);

/* Something that spwatch itself did: a mark (EDGE_EVENT), or an edge of one of its actions. */
typedef struct {
    Edge edge;
    uint64_t id;
    int64_t time_ns;
    Stamp stamp;
    int32_t pid; /* of a mark: the only process in scope, or 0 */
} OwnEvent;
void analysis_inject(Analysis *analysis, OwnEvent event);

/* Says that a process was gone by that moment on the log's clock. */
void analysis_note_exit(Analysis *analysis, int32_t pid, int64_t time_ns);
/* For noting the problems that lie outside the inputs. */
Problems *analysis_problems(Analysis *analysis);
/* The likeliest reason why no signpost has come, and its cure. */
void analysis_explain_silence(const Analysis *analysis, Buf *out);

void analysis_finish(Analysis *analysis);
const Results *analysis_results(const Analysis *analysis);
/* For the profiles in its evidence. */
Classifier *analysis_classifier(Analysis *analysis);
