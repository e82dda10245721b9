/* A recording of the host lacks the signposts of its simulators. This streams a simulator's log
 * meanwhile, and saves it in the trace, where `report` finds it. */
#pragma once

#include "live/input.h"

/* Zeroed is one that was never started. */
typedef struct {
    LiveInput input;
    bool has_started, has_ended;
    int fd;              /* of the temporary file that takes it */
    int64_t attached_ns; /* from when nothing that is logged is missed */
    Buf error;
} SimulatorLog;

/* If this fails it has ended, and simulator_log_save says why. */
void simulator_log_start(SimulatorLog *log, const LogRequest *request,
                         void (*on_command)(const TextList *argv));
void simulator_log_free(SimulatorLog *log);

void simulator_log_watch(const SimulatorLog *log, Waiting *waiting);
void simulator_log_step(SimulatorLog *log, const Waiting *ready);
bool simulator_log_is_attached(const SimulatorLog *log);
void simulator_log_stop(SimulatorLog *log);
/* Stops it and reads the rest. `problems` is told whatever is missing. */
void simulator_log_save(SimulatorLog *log, const char *trace_path, Problems *problems);
