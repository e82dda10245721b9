/* Picks the samples that `spwatch stacks` adds up. */
#pragma once

#include "analyzer/explain/work.h"
#include "analyzer/model/evidence.h"

/* The first that `names` has, or else the one that a report is about, or else the one whose main
 * thread is least idle. */
const SampledProcess *selection_likeliest_process(Classifier *classifier, const SampleSet *set,
                                                  const StrList *names);
/* Gives each input's likeliest process, or those of `processes`, which are names or pids. False if
 * there are none, or they cannot be added up. */
bool selection_of_processes(Classifier *classifier, const Profiles *profiles,
                            const StrList *processes, Stretches *stretches, Buf *error);
/* Cuts intervals so that no sample lies in two. Unless `processes` names some, it keeps only those
 * of one app. False if no sample lies in any. */
bool selection_of_intervals(const Profiles *profiles, const StrList *processes,
                            Stretches *stretches, Buf *error);

/* How much of a process's time is in code that can be blamed. */
uint64_t sampled_process_app_weight(Classifier *classifier, const SampledProcess *process);
