/* A child process that runs beside the reader: nothing here blocks. */
#pragma once

#include "analyzer/base/child.h"
#include "analyzer/base/waiting.h"

enum { JOB_OUTPUT_BYTES = 64 * 1024 };

typedef struct {
    pid_t pid; /* 0 once it is reaped */
    int status;
    int input_fd, output_fd;
    Buf input, output;                     /* still to be written; the start of what it printed */
    int64_t started_ns, ended_ns, kill_ns; /* monotonic */
} Job;

/* Returns 0 or an errno value. Free the job either way. */
int job_start(Job *job, const TextList *argv, Str input, int64_t now_ns);
void job_free(Job *job);

void job_watch(const Job *job, Waiting *waiting);
/* Moves its input and output along, and says whether it has ended. */
bool job_poll(Job *job, int64_t now_ns);
/* Asks it to end, and kills it `grace_ns` later. */
void job_stop(Job *job, int signal_number, int64_t grace_ns, int64_t now_ns);
/* Kills and reaps it. */
void job_kill(Job *job, int64_t now_ns);
