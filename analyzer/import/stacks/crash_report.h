/* A report of a crash or a watchdog's kill, whatever its format: one sample of each thread. */
#pragma once

#include "analyzer/model/evidence.h"

/* What a report says before its threads. Any text may be empty. */
typedef struct {
    Str process, path, app_version;
    int32_t pid;
    Str date;
    Str termination; /* all that it says of why the process ended */
    uint64_t line;
} CrashHead;

typedef struct {
    uint64_t number, id; /* the id is 0 if it is not given */
    Str name, queue;
} CrashThread;

typedef struct {
    Profiles *profiles;
    Input *input;
    CrashHead head;
    Process *process;
    Profile profile;
    Thread *on_main_queue, *numbered_zero;
    FrameList frames; /* of the thread that is being read, innermost first */
} CrashReport;

/* The head's texts must last until crash_report_finish. */
CrashReport crash_report_start(Profiles *profiles, Input *input, CrashHead head);
/* Takes the frames as this thread's. `line` is for an error. */
void crash_report_end_thread(CrashReport *report, CrashThread names, uint64_t line);
/* Adds its set of samples or refuses the input, and frees it. */
void crash_report_finish(CrashReport *report);

/* A hang if the words are those of a watchdog's kill, and else a crash. */
Incident incident_of_termination(Str words);
void frames_reverse(FrameList *frames);
