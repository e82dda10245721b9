/* Turns alerts into running actions, and sees each through to its result. */
#pragma once

#include "analyzer/base/waiting.h"
#include "driver/analysis.h"
#include "triggers/actions.h"

enum { MOST_RUNNING = 64 };

typedef enum { TRIGGERS_FRESH, TRIGGERS_ALWAYS, TRIGGERS_NEVER } TriggerMode;

/* One moment on three clocks. */
typedef struct {
    int64_t monotonic_ns, wall_ns, log_ns;
} Now;

typedef struct {
    void (*started)(void *context, const ActionResult *action);
    void (*finished)(void *context, const ActionResult *action);
    void (*sampling)(void *context, OwnEvent edge);
    /* The folder for a new sample, or NULL with the cause. */
    const char *(*folder)(void *context, Buf *error);
    void *context;
    Redactor *redactor; /* for the finding on a command's standard input; may be NULL */
} TriggerHooks;

typedef struct Triggers Triggers;

Triggers *triggers_new(const RuleSet *rules, const StrList *app_images, TriggerMode mode,
                       TriggerHooks hooks);
/* Kills what still runs. */
void triggers_free(Triggers *triggers);

/* `is_backlog`: the record was there before spwatch began to watch, which matters if it has no
 * date. */
void triggers_fire(Triggers *triggers, const Alert *alert, bool is_backlog, Now now);
void triggers_watch(const Triggers *triggers, Waiting *waiting, Now now);
/* With `input_ended`, no verdict waits for its interval any longer. */
void triggers_poll(Triggers *triggers, bool input_ended, Now now);
/* Ends all running actions soon. */
void triggers_abort(Triggers *triggers, Now now);

size_t triggers_running(const Triggers *triggers);
Actions *triggers_actions(Triggers *triggers);
/* The finding as a line of JSON, as `run` gets it on its standard input. */
void alert_write_json(Buf *out, Redactor *redactor, const Alert *alert);
