#include "analyzer/explain/overview_text.h"

#include <math.h>

#include "analyzer/model/cause_json.h"
#include "analyzer/model/cause_text.h"

void overview_describe(Buf *out, const StackOverview *overview) {
    static const char *const threads[] = {[THREAD_MAIN] = "the main thread",
                                          [THREAD_OTHER] = "another thread",
                                          [THREAD_ANY] = "a thread"};
    const ClassTotal *winner = overview->winner;
    bool is_meanwhile = winner && winner->thread == THREAD_MAIN && overview->thread == CAUSE_OTHER;
    bool landmark_has_all = !is_meanwhile && winner && overview->landmark.n &&
                            overview->landmark_samples == winner->amount.samples;
    buf_printf(out, "%.*s: ", STR_ARG(overview_name(overview)));
    if (landmark_has_all)
        buf_printf(out, "%s was in %.*s%s ",
                   overview->is_main ? threads[winner->thread] : "its own thread",
                   STR_ARG(overview->landmark), overview->main.samples == 1 ? "," : " for");
    buf_add(out, overview->reason);
    if (winner && !is_meanwhile && !landmark_has_all && overview->landmark.n)
        buf_printf(out, ", %llu of them in %.*s", (unsigned long long)overview->landmark_samples,
                   STR_ARG(overview->landmark));
    if (overview->blocked_by.n)
        buf_printf(out, "; blocked by %.*s", STR_ARG(overview->blocked_by));
    if (!overview->is_complete)
        buf_adds(out, "; the input is cut off or damaged, so this may be wrong");
}

void overview_describe_blame(Buf *out, const StackOverview *overview) {
    const Blame *blame = &overview->blame;
    if (blame_has_culprit(blame)) {
        blame_describe_culprit(out, blame,
                               overview->cause ? overview->cause->waiting_for : (Str){0});
    } else if (overview->blamed.samples) {
        buf_adds(out, blame_excuse(blame));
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

void overview_write_json(JsonOut *json, const StackOverview *overview) {
    json_text(json, "verdict", overview_name(overview));
    json_text(json, "reason", overview->reason);
    json_bool(json, "complete", overview->is_complete);
    write_culprit(json, &overview->blame);
    json_text_or_null(json, "blockedBy", overview->blocked_by.n ? overview->blocked_by : (Str){0});
    json_open(json, "main", '{');
    json_count(json, "samples", overview->main.samples);
    json_count(json, "idle", overview->idle.samples);
    json_close(json, '}');
    json_open(json, "classes", '{');
    VEC_EACH (const ClassTotal, class, overview->classes) {
        json_key(json, class->name);
        json_open(json, NULL, '{');
        json_count(json, "samples", class->amount.samples);
        json_number(json, "share", class->share);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_open(json, "heaviest", '[');
    VEC_EACH (const Str, label, overview->heaviest)
        json_text(json, NULL, *label);
    json_close(json, ']');
}

StackOverview *overview_from_json(const Json *object) {
    StackOverview *overview = NEW(StackOverview);
    Arena *arena = &overview->arena;
    const Json *complete = json_get(object, "complete");
    overview->reason = str_keep(arena, json_get_text(object, "reason"));
    overview->is_complete = !complete || str_is(complete->text, "true");
    overview->blame = blame_from_json(json_get(object, "culprit"), arena);
    const Json *stored = json_get(object, "cause");
    if (stored && stored->kind == JSON_OBJECT) {
        Cause *cause = ARENA_NEW(arena, Cause);
        *cause = cause_from_json(stored, arena);
        overview->cause = cause;
    }
    overview->blocked_by = str_keep_tagged(arena, TEXT_SECRET, json_get_text(object, "blockedBy"));
    overview->main.samples = json_get_count(json_get(object, "main"), "samples");
    overview->idle.samples = json_get_count(json_get(object, "main"), "idle");
    for (const Json *class = json_first(object, "classes"); class; class = class->next)
        ARENA_PUSH(arena, overview->classes,
                   (ClassTotal){.name = str_keep(arena, class->key),
                                .amount.samples = json_get_count(class, "samples"),
                                .share = json_get_number(class, "share")});
    VEC_EACH (const ClassTotal, class, overview->classes)
        if (str_eq(class->name, json_get_text(object, "verdict")))
            overview->winner = class;
    for (const Json *label = json_first(object, "heaviest"); label; label = label->next) {
        TextKind kind = overview->heaviest.n ? TEXT_NAME : TEXT_THREAD;
        ARENA_PUSH(arena, overview->heaviest, str_keep_tagged(arena, kind, label->text));
    }
    return overview;
}
