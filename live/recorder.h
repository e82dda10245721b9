/* Writes the folder of `live --record`. It is readable at every moment, and when it cannot grow it
 * stops and says so, without holding up anything else. */
#pragma once

#include <zlib.h>

#include "report/report.h"

typedef struct {
    const char *folder;
    uint64_t max_bytes;
    const TextList *own_command; /* how spwatch was started */
    const TextList *options;     /* those that shape verdicts, each as "--name=value" */
} RecorderPlan;

typedef struct {
    RecorderPlan plan;
    Arena arena;
    const char *samples; /* the folder */
    TextList rule_files, missing;
    VEC(const TextList *) commands;
    Stamp started;

    gzFile input;    /* NULL unless it is recording */
    int findings_fd; /* 0 until it is created, since standard input is never closed */
    uint64_t other_bytes, unflushed_bytes;
    int64_t flush_ns; /* when to poll it next */
    bool has_told;
} Recorder;

/* With no folder in the plan, it takes everything and keeps nothing. Free it even if this fails. */
bool recorder_open(Recorder *recorder, RecorderPlan plan, const RuleSet *rules, Buf *error);
void recorder_free(Recorder *recorder);

/* `argv` must outlive the recorder. */
void recorder_note_command(Recorder *recorder, const TextList *argv);
void recorder_add_input(Recorder *recorder, Str bytes);
/* A line of JSON, with its newline. */
void recorder_add_finding(Recorder *recorder, Str line);
void recorder_count_sample(Recorder *recorder, const char *path);

/* Flushes when that is due. Gives the reason why it has stopped, once; else NULL. */
const char *recorder_poll(Recorder *recorder, int64_t now_ns);
/* Writes the summary and, last of all, the manifest with `ended`. */
bool recorder_finish(Recorder *recorder, const Report *report, Buf *error);
