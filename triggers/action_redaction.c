#include "triggers/action_redaction.h"

static void replace(char **text, Str shown) {
    if (!*text)
        return;
    char *copy = str_dup(shown);
    free(*text);
    *text = copy;
}

/* Changes a text of the action's stacks, and also where its message quotes that. */
static void redact_part(ActionResult *action, Str *part, Str shown) {
    char *message = action->message;
    const char *found = part->n ? str_find(str_of(message), *part) : NULL;
    if (found) {
        action->message = format_new("%.*s%.*s%s", (int)(found - message), message, STR_ARG(shown),
                                     found + part->n);
        free(message);
    }
    *part = shown;
}

static void redact_command(TextList *argv, Redactor *redactor) {
    for (size_t i = 0; i < argv->n; i++) {
        Str word = str_of(argv->at[i]);
        replace(&argv->at[i], i ? redact(redactor, TEXT_FREE, word) : str_basename(word));
    }
}

static void redact_stacks(ActionResult *action, Redactor *redactor) {
    StackOverview *overview = action->stacks;
    redact_part(action, &overview->blocked_by, redact_wholly(redactor, overview->blocked_by));
    if (overview->heaviest.n)
        redact_part(action, &overview->heaviest.at[0],
                    thread_shown_title(redactor, overview->heaviest.at[0]));
    blame_redact(&overview->blame, redactor);
    if (action->cause)
        blame_redact(&action->cause->cause.blame, redactor);
    VEC_EACH (CallNode, node, action->calls.nodes)
        if (node->depth)
            node->file = redact(redactor, TEXT_SOURCE_PATH, node->file);
        else
            node->label = thread_shown_title(redactor, node->label);
}

/* The others are in spwatch's own words, with only names and numbers. */
static bool message_may_quote(const ActionResult *action) {
    return action->status == ACTION_FAILED || (action->status == ACTION_OK && !action->stacks);
}

void action_redact(ActionResult *action, Redactor *redactor) {
    if (!redactor)
        return;
    redact_command(&action->argv, redactor);
    replace(&action->file, str_basename(str_of(action->file)));
    replace(&action->output, redact(redactor, TEXT_FREE, str_trim(str_of(action->output))));
    if (action->stacks)
        redact_stacks(action, redactor);
    if (message_may_quote(action))
        replace(&action->message, STR("it went wrong; run without --redact to see why"));
}
