/* Writes the folder of `live --record`. It is readable at every moment, and when it cannot grow it
 * stops and says so, without holding up anything else. All but recorder_finish accept NULL. */
#pragma once

#include "analyzer/base/waiting.h"
#include "report/report.h"

typedef struct Recorder Recorder;

typedef struct {
    const char *folder;
    uint64_t max_bytes;
    const TextList *own_command; /* how spwatch was started */
    const TextList *options;     /* those that shape verdicts, each as "--name=value" */
} RecorderPlan;

/* NULL on failure. */
Recorder *recorder_new(RecorderPlan plan, const RuleSet *rules, Buf *error);
void recorder_free(Recorder *recorder);

/* `argv` must outlive the recorder. */
void recorder_note_command(Recorder *recorder, const TextList *argv);
void recorder_add_input(Recorder *recorder, Str bytes);
/* A line of JSON, with its newline. */
void recorder_add_finding(Recorder *recorder, Str line);
/* NULL once it has stopped. */
const char *recorder_sample_folder(const Recorder *recorder);
void recorder_count_sample(Recorder *recorder, const char *path);

void recorder_watch(const Recorder *recorder, Waiting *waiting);
/* Flushes when that is due. Gives the reason why it has stopped, once; else NULL. */
const char *recorder_poll(Recorder *recorder, int64_t now_ns);
/* Writes the summary and, last of all, the manifest with `ended`. */
bool recorder_finish(Recorder *recorder, const Report *report, Buf *error);
