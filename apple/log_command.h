/* Starts Apple's `log` with the flags and the predicate that the rules need. */
#pragma once

#include "analyzer/base/child.h"
#include "driver/settings.h"

/* A text that does not apply is NULL. */
typedef struct {
    const RuleSet *rules;
    const Settings *settings;
    const char *predicate; /* the text of the settings' own */
    const char *simulator;
    /* For `log show`, as they were typed. */
    const char *archive, *last;
    int64_t last_ns;
    Level level;      /* in place of the rules' own, or LEVEL_NONE */
    bool wants_hangs; /* even if no rule names them */
} LogRequest;

/* Both fail if nothing gives a scope. */
bool log_command_stream(const LogRequest *request, TextList *argv, Buf *error);
bool log_command_show(const LogRequest *request, TextList *argv, Buf *error);

typedef struct {
    TextList argv;
    pid_t pid; /* 0 once it is reaped */
    int output_fd;
} LogChild;

/* Its standard error goes to `stderr_fd`. Free it even if this fails. */
bool log_child_start(LogChild *log, const TextList *argv, int stderr_fd, Buf *error);
/* Whether `log` said that it refuses this account. */
bool log_wants_admin(Str words);
/* Appends that it ended with `status`, its own words, and the cure if one is known. */
void log_child_complain(const LogChild *log, int status, Str words, Buf *error);
/* Kills it if it still runs. */
void log_child_free(LogChild *log);
