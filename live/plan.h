/* What `live` is to do, and where it tells of it. */
#pragma once

#include "live/recorder.h"
#include "triggers/triggers.h"

typedef struct {
    /* One thing worth looking up from the app for. VERDICT_PASS is faint. The text is not escaped.
     */
    void (*line)(void *context, Stamp stamp, Verdict verdict, const char *word, Str text);
    void (*json)(void *context, Str line);         /* the same for programs, with its newline */
    void (*note)(void *context, const char *text); /* about spwatch itself */
    void *context;
} LiveOutput;

typedef struct {
    const RuleSet *rules;
    const RuleSet *alert_rules; /* those, or if there are none, what is done about a hang */
    const Settings *settings;
    const TextList *log_argv; /* of `log stream`; empty to read `path` */
    const char *path;         /* "-" is standard input */
    double replay_speed;      /* 0 unless it replays */
    const TextList *program;  /* the COMMAND of `live -- COMMAND`; may be empty */
    TriggerMode trigger_mode;
    bool keeps_timeline;
    Labels labels;
    RecorderPlan recording; /* with no folder, there is none */
    LiveOutput output;
} LivePlan;
