#include "triggers/actions.h"

#include "analyzer/explain/overview_text.h"
#include "analyzer/model/cause_text.h"

const char *const action_status_names[] = {
    [ACTION_OK] = "ok",
    [ACTION_FAILED] = "failed",
    [ACTION_TIMEOUT] = "timeout",
    [ACTION_SUPPRESSED] = "suppressed",
    [ACTION_REPLACED] = "replaced",
    [ACTION_DRY_RUN] = "dry-run",
    [ACTION_STATUS_COUNT] = NULL,
};

static bool found_nothing(const ActionResult *action) {
    return action->status == ACTION_OK && action->file && !action_has_cause(action);
}

const char *action_label(const ActionResult *action) {
    if (action_has_cause(action))
        return action_cause(action) ? cause_label(action_cause(action)) : "CAUSE";
    if (action->missed_ms > 0)
        return "missed";
    return found_nothing(action) ? "no cause" : action_status_names[action->status];
}

/* The others are in spwatch's own words, and have their tags. */
TextKind action_message_kind(const ActionResult *action) {
    bool may_quote =
        action->status == ACTION_FAILED || (action->status == ACTION_OK && !action->stacks);
    return may_quote ? TEXT_REASON : TEXT_NAME;
}

void action_free(ActionResult *action) {
    text_list_free(&action->argv);
    free(action->rule);
    free(action->record_name);
    free(action->file);
    free(action->output);
    free(action->message);
    overview_free(action->stacks);
    call_tree_free(&action->calls);
}

bool actions_want_calls(const Actions *actions, const ActionResult *action) {
    size_t kept = action_has_cause(action) ? actions->trees_with_cause : actions->trees_without;
    return action->stacks && kept < MOST_CALL_TREES;
}

void actions_add(Actions *actions, ActionResult action) {
    if (!actions_want_calls(actions, &action))
        call_tree_free(&action.calls);
    else if (action_has_cause(&action))
        actions->trees_with_cause++;
    else
        actions->trees_without++;
    if (action.cause) {
        uint64_t id = occurrence_id(&action.cause->interval);
        map_put(&actions->by_interval, KEY_OF(id));
    }
    actions->counts[action.status]++;
    if (found_nothing(&action))
        actions->found_nothing++;
    if (actions->counts[action.status] <= ACTIONS_KEPT || action_has_cause(&action))
        VEC_PUSH(actions->kept, action);
    else
        action_free(&action);
}

void actions_free(Actions *actions) {
    VEC_EACH (ActionResult, action, actions->kept)
        action_free(action);
    free(actions->kept.at);
    map_free(&actions->by_interval, NULL);
    cause_tally_free(&actions->tally);
    free(actions->listed.at);
}

void action_write_json(JsonOut *json, const ActionResult *action) {
    json_string(json, "rule", action->rule);
    json_open(json, "argv", '[');
    for (size_t i = 0; i < action->argv.n; i++)
        json_tagged(json, NULL, action_word_kind(i), str_of(action->argv.at[i]));
    json_close(json, ']');
    json_string(json, "status", action_status_names[action->status]);
    json_stamp(json, "time", action->stamp);
    json_string(json, "recordName", action->record_name);
    json_stamp(json, "recordTime", action->record_stamp);
    json_tagged(json, "file", TEXT_PATH, str_of(action->file));
    json_tagged(json, "message", action_message_kind(action), str_of(action->message));
    json_tagged(json, "output", TEXT_FREE, str_of(action->output));
    if (action->missed_ms > 0)
        json_number(json, "missedMs", action->missed_ms);
    if (!action->stacks) {
        json_raw(json, "stacks", "null");
        return;
    }
    json_open(json, "stacks", '{');
    overview_write_json(json, action->stacks);
    json_number(json, "intervalMs", action->interval_ms);
    json_number(json, "sampledMs", action->sampled_ms);
    if (action->cause) {
        json_open(json, "cause", '{');
        sampled_cause_write_json(json, action->cause);
        json_close(json, '}');
    } else if (action_cause(action)) {
        cause_write_member(json, action_cause(action));
    }
    json_close(json, '}');
}

static char *text_or_null(const Json *object, const char *key) {
    Str text = json_get_text(object, key);
    return text.n ? str_dup(text) : NULL;
}

/* A recording keeps no tags. This restores one where the message quotes a tagged text. */
static void restore_tag(char **message, Str tagged) {
    Buf scratch = {0};
    Str clear = tagged_resolve(&scratch, NULL, tagged);
    char *old = *message;
    const char *found = clear.n ? str_find(str_of(old), clear) : NULL;
    if (found) {
        *message =
            format_new("%.*s%.*s%s", (int)(found - old), old, STR_ARG(tagged), found + clear.n);
        free(old);
    }
    buf_free(&scratch);
}

ActionResult action_from_json(const Json *object, const Zone *zone) {
    int status = str_index(json_get_text(object, "status"), action_status_names);
    ActionResult action = {
        .rule = str_dup(json_get_text(object, "rule")),
        .status = status < 0 ? ACTION_FAILED : (ActionStatus)status,
        .file = text_or_null(object, "file"),
        .output = text_or_null(object, "output"),
        .message = text_or_null(object, "message"),
        .record_name = text_or_null(object, "recordName"),
        .missed_ms = json_get_number(object, "missedMs"),
    };
    for (const Json *word = json_first(object, "argv"); word; word = word->next)
        VEC_PUSH(action.argv, str_dup(word->text));
    if (!stamp_parse_in(zone, json_get_text(object, "time"), &action.stamp))
        action.stamp = (Stamp){0};
    if (!stamp_parse_in(zone, json_get_text(object, "recordTime"), &action.record_stamp))
        action.record_stamp = (Stamp){0};
    const Json *stacks = json_get(object, "stacks");
    if (stacks && stacks->kind == JSON_OBJECT) {
        action.stacks = overview_from_json(stacks);
        restore_tag(&action.message, action.stacks->blocked_by);
        if (action.stacks->heaviest.n)
            restore_tag(&action.message, action.stacks->heaviest.at[0]);
        action.interval_ms = json_get_number(stacks, "intervalMs");
        action.sampled_ms = json_get_number(stacks, "sampledMs");
    }
    if (action.stacks && json_get(json_get(stacks, "cause"), "name")) {
        Arena *arena = &action.stacks->arena;
        action.cause = ARENA_NEW(arena, SampledCause);
        *action.cause = sampled_cause_from_json(json_get(stacks, "cause"), zone, arena);
    }
    return action;
}
