/* What became of each action, for the report. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/base/json_tree.h"
#include "analyzer/explain/call_tree.h"
#include "analyzer/explain/causes.h"
#include "analyzer/explain/overview.h"

enum {
    ACTIONS_KEPT = 2000, /* of each status */
    MOST_CALL_TREES = 12 /* of samples that name a cause, and as many of the others */
};

/* An interval this long is worth a line even where no rule says so. */
#define STALL_MS 250.0

typedef enum {
    ACTION_OK,
    ACTION_FAILED,
    ACTION_TIMEOUT,
    ACTION_SUPPRESSED,
    ACTION_REPLACED,
    ACTION_DRY_RUN,
    ACTION_STATUS_COUNT
} ActionStatus;
extern const char *const action_status_names[];

/* It owns its texts. Those that do not apply are NULL. */
typedef struct {
    char *rule;
    TextList argv;
    ActionStatus status;
    Stamp stamp;
    char *record_name;  /* of the record that set it off */
    Stamp record_stamp; /* of that; an interval's is that of its start */
    char *file, *output;
    char *message; /* what happened, and the cure */
                   /* Only for a sample whose report could be read. */
    StackOverview *stacks;
    double interval_ms, sampled_ms; /* the interval that it is about, and how much of that it saw */
    SampledCause *cause;            /* of that interval, or NULL; it lives in `stacks` */
    SampledCause *settled;          /* the same, once the interval has closed; or NULL */
    CallTree calls;                 /* empty past MOST_CALL_TREES */
    double missed_ms; /* the length of an interval that ended before `sample` attached; else 0 */
    bool shares_file; /* with the action whose sample was running already */
    bool was_stale;   /* a dry run because its record was old, not because one was asked for */
} ActionResult;

/* Zeroed is empty. */
typedef struct {
    VEC(ActionResult) kept;
    uint64_t counts[ACTION_STATUS_COUNT];
    uint64_t found_nothing; /* samples among those that are ok */
    size_t trees_with_cause, trees_without;

    Map by_interval; /* by id; after actions_list_causes, the cause that says most of each */
    CauseTally tally;
    CauseGroups listed;
} Actions;

static inline bool action_has_cause(const ActionResult *action) {
    return action->stacks && (action->stacks->winner || blame_has_culprit(&action->stacks->blame));
}

/* Of its interval or, if it is about none, of all that it sampled. May be NULL. */
static inline const Cause *action_cause(const ActionResult *action) {
    if (action->cause)
        return &action->cause->cause;
    return action_has_cause(action) ? action->stacks->cause : NULL;
}

/* Its status, or for a sample what it found. */
const char *action_label(const ActionResult *action);

/* Of its message, and of a word of its command. */
TextKind action_message_kind(const ActionResult *action);
static inline TextKind action_word_kind(size_t index) {
    return index ? TEXT_FREE : TEXT_PATH;
}

void action_free(ActionResult *action);
/* Whether actions_add would keep its call tree. */
bool actions_want_calls(const Actions *actions, const ActionResult *action);
/* Takes over all that the action owns. */
void actions_add(Actions *actions, ActionResult action);
void actions_free(Actions *actions);

/* A sample may be judged while its interval is open. This gives its cause the whole length, and
 * withdraws it if the interval had ended before most of the work that was seen. */
void actions_settle(Actions *actions, const Record *closed, Problems *problems);
/* Their causes together with `others`, the largest total first. It lasts as long as both. */
CauseGroups actions_list_causes(Actions *actions, CauseGroups others);
/* After that: what they found for an interval, or NULL. */
const Cause *actions_find_cause(const Actions *actions, uint64_t interval_id);

/* Writes the members of its JSON object, and reads them back. `zone` is that of a stamp that names
 * none. */
void action_write_json(JsonOut *json, const ActionResult *action);
ActionResult action_from_json(const Json *object, const Zone *zone);
