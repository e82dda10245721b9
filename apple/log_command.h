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
/* The same stream in a text style. */
TextList log_command_as_text(const TextList *stream_argv);

/* Its standard output is for child_take_output. Free it even if this fails. */
bool log_start(Child *log, const TextList *argv, ChildRoute err, Buf *error);
/* Only SIGINT is known to make `log` flush what it holds. */
void log_interrupt(Child *log);
/* After that, and its end: whether it outlasted its grace, or crashed. */
bool log_was_killed(const Child *log);
/* Appends the status that it ended with, its own words, and `cure` unless a better is known. */
void log_complain(const Child *log, const char *cure, Buf *error);
