/* Picks the samples that `spwatch stacks` adds up. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/evidence.h"

typedef struct {
    int32_t pid; /* NO_PID for any */
    int64_t from_ns, to_ns;
    bool lacks_clock;
} Window;
typedef VEC(Window) Windows;

/* How much of the windows the profiles cover, and for how much of that the main thread has samples.
 */
typedef struct {
    double covered_ms, sampled_ms;
} WindowTime;

typedef struct {
    const StrList *processes; /* names or pids; with none, each input's likeliest */
    Windows *windows;         /* NULL for all the time; they may overlap, and get sorted */
    WindowTime *window_time;  /* is added to; needed only with windows */
} Selection;

/* Fills an empty profile. False if it stays empty, or cannot be added up. */
bool selection_gather(Selection selection, Classifier *classifier, const Profiles *profiles,
                      Profile *profile, Buf *error);

/* How much of a process's time is in code that can be blamed. */
uint64_t sampled_process_app_weight(Classifier *classifier, const SampledProcess *process);
