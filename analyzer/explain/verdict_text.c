#include "analyzer/explain/verdict_text.h"

#include <math.h>

void stack_verdict_describe(Buf *out, const StackVerdict *verdict) {
    static const char *const threads[] = {[THREAD_MAIN] = "the main thread",
                                          [THREAD_OTHER] = "another thread",
                                          [THREAD_ANY] = "a thread"};
    const ClassTotal *winner = verdict->winner;
    bool landmark_has_all =
        winner && verdict->landmark.n && verdict->landmark_samples == winner->amount.samples;
    buf_printf(out, "%.*s: ", STR_ARG(stack_verdict_name(verdict)));
    if (landmark_has_all)
        buf_printf(out, "%s was in %.*s for ", threads[winner->thread], STR_ARG(verdict->landmark));
    buf_add(out, verdict->reason);
    if (winner && !landmark_has_all && verdict->landmark.n)
        buf_printf(out, ", %llu of them in %.*s", (unsigned long long)verdict->landmark_samples,
                   STR_ARG(verdict->landmark));
    if (verdict->blocked_by.n)
        buf_printf(out, "; blocked by %.*s", STR_ARG(verdict->blocked_by));
    if (!verdict->is_complete)
        buf_adds(out, "; the input is cut off or damaged, so this may be wrong");
}

void stack_verdict_describe_blame(Buf *out, const StackVerdict *verdict) {
    const Blame *blame = &verdict->blame;
    if (blame_has_culprit(blame)) {
        blame_describe_culprit(out, blame);
    } else if (blame->nearest_count) {
        buf_adds(out, NO_CULPRIT);
        blame_describe_nearest(out, blame);
    }
}

static void write_culprit(JsonOut *json, const Blame *blame) {
    if (!blame_has_culprit(blame)) {
        json_raw(json, "culprit", "null");
        return;
    }
    json_open(json, "culprit", '{');
    blame_write_json(json, blame);
    json_count(json, "samples", blame->culprit.amount.samples);
    json_number(json, "share", blame->culprit.share);
    json_close(json, '}');
}

void stack_verdict_write_json(JsonOut *json, const StackVerdict *verdict) {
    json_text(json, "verdict", stack_verdict_name(verdict));
    json_text(json, "reason", verdict->reason);
    json_bool(json, "complete", verdict->is_complete);
    write_culprit(json, &verdict->blame);
    json_text_or_null(json, "blockedBy", verdict->blocked_by.n ? verdict->blocked_by : (Str){0});
    json_open(json, "main", '{');
    json_count(json, "samples", verdict->main.samples);
    json_count(json, "idle", verdict->idle.samples);
    json_close(json, '}');
    json_open(json, "classes", '{');
    VEC_EACH (const ClassTotal, class, verdict->classes) {
        json_key(json, class->name);
        json_open(json, NULL, '{');
        json_count(json, "samples", class->amount.samples);
        json_number(json, "share", class->share);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_open(json, "heaviest", '[');
    VEC_EACH (const Str, label, verdict->heaviest)
        json_text(json, NULL, *label);
    json_close(json, ']');
}

StackVerdict *stack_verdict_from_json(const Json *object) {
    StackVerdict *verdict = NEW(StackVerdict);
    Arena *arena = &verdict->arena;
    const Json *complete = json_get(object, "complete");
    verdict->reason = str_keep(arena, json_get_text(object, "reason"));
    verdict->is_complete = !complete || str_is(complete->text, "true");
    verdict->blame = blame_from_json(json_get(object, "culprit"));
    blame_move_to(&verdict->blame, arena);
    verdict->blocked_by = str_keep(arena, json_get_text(object, "blockedBy"));
    verdict->main.samples = json_get_count(json_get(object, "main"), "samples");
    verdict->idle.samples = json_get_count(json_get(object, "main"), "idle");
    for (const Json *class = json_first(object, "classes"); class; class = class->next)
        ARENA_PUSH(arena, verdict->classes,
                   (ClassTotal){.name = str_keep(arena, class->key),
                                .amount.samples = json_get_count(class, "samples"),
                                .share = json_get_number(class, "share")});
    VEC_EACH (const ClassTotal, class, verdict->classes)
        if (str_eq(class->name, json_get_text(object, "verdict")))
            verdict->winner = class;
    for (const Json *label = json_first(object, "heaviest"); label; label = label->next)
        ARENA_PUSH(arena, verdict->heaviest, str_keep(arena, label->text));
    return verdict;
}
