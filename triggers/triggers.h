/* Turns alerts into running actions, and sees each through to its result. */
#pragma once

#include "triggers/gate.h"
#include "triggers/reading_queue.h"

enum { MOST_RUNNING = 64 };

typedef enum { TRIGGERS_FRESH, TRIGGERS_ALWAYS, TRIGGERS_NEVER } TriggerMode;

typedef struct {
    void (*started)(void *context, const ActionResult *action);
    void (*finished)(void *context, const ActionResult *action);
    /* The folder for a new sample, or NULL with the cause. */
    const char *(*folder)(void *context, Buf *error);
    void *context;
    Redactor *redactor; /* for the finding on a command's standard input; may be NULL */
} TriggerHooks;

/* Zeroed but for the first three is ready. */
typedef struct {
    TriggerMode mode;
    TriggerHooks hooks;
    ReadingQueue readings;

    VEC(Gate) gates; /* two for each rule: that of `sample`, then that of `run` */
    RunningList running;
    Actions actions;
    VEC(OwnEvent) own_events; /* for the owner to take when its analyses are between records */
    uint64_t serial;
    bool sample_is_missing;
    bool sample_cannot_stop; /* it wrote nothing when it was stopped early */
} Triggers;
/* Kills what still runs. */
void triggers_free(Triggers *triggers);

/* `is_backlog`: the record was there before spwatch began to watch, which matters if it has no
 * date. */
void triggers_fire(Triggers *triggers, const Alert *alert, bool is_backlog, Now now);
void triggers_watch(const Triggers *triggers, Waiting *waiting, Now now);
/* With `input_ended`, no verdict waits for its interval any longer. */
void triggers_poll(Triggers *triggers, bool input_ended, Now now);
/* Watching is to end. A sample that follows its interval stops as soon as it has seen enough. */
void triggers_wind_down(Triggers *triggers);
/* After that: whether a sample has yet to learn how much of it lay in its interval. */
bool triggers_need_log(const Triggers *triggers);
/* Ends all running actions soon. */
void triggers_abort(Triggers *triggers, Now now);

/* These two are for firing.c, which starts actions. The first takes over `message`. */
void triggers_finish(Triggers *triggers, ActionResult result, ActionStatus status, char *message);
void triggers_note_sampling(Triggers *triggers, const Running *running, Edge edge,
                            int64_t after_ns);
/* The finding as a line of JSON, as `run` gets it on its standard input. */
void alert_write_json(Buf *out, Redactor *redactor, const Alert *alert);
