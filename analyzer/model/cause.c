#include "analyzer/model/cause.h"

#include <math.h>

const char *const certainty_names[] = {
    [POSSIBLE] = "possible", [LIKELY] = "likely", [CERTAIN] = "certain", NULL};

static void move_text(Str *text, Arena *arena) {
    *text = str_keep(arena, *text);
}

static void move_suspect(Suspect *suspect, Arena *arena) {
    move_text(&suspect->function, arena);
    move_text(&suspect->image, arena);
    move_text(&suspect->file, arena);
}

static void move_path(CallPath *path, Arena *arena) {
    Suspect *frames = arena_alloc(arena, path->n * sizeof *frames);
    for (size_t i = 0; i < path->n; i++) {
        frames[i] = path->at[i];
        move_suspect(&frames[i], arena);
    }
    path->at = frames;
}

void blame_move_to(Blame *blame, Arena *arena) {
    move_suspect(&blame->culprit, arena);
    move_text(&blame->library_call, arena);
    move_text(&blame->call, arena);
    for (size_t i = 0; i < blame->nearest_count; i++)
        move_suspect(&blame->nearest[i], arena);
    for (size_t i = 0; i < blame->caller_count; i++)
        move_suspect(&blame->callers[i], arena);
    move_path(&blame->path, arena);
}

static void move_holders(Holders *holders, Arena *arena) {
    Holder *copies = arena_alloc(arena, holders->n * sizeof *copies);
    for (size_t i = 0; i < holders->n; i++) {
        Holder *holder = &copies[i];
        *holder = holders->at[i];
        move_text(&holder->process, arena);
        move_text(&holder->thread, arena);
        move_text(&holder->queue, arena);
        move_suspect(&holder->suspect, arena);
        move_text(&holder->class_name, arena);
        move_text(&holder->waiting_for, arena);
        move_text(&holder->reentered_through, arena);
        move_path(&holder->path, arena);
    }
    holders->at = copies;
}

void cause_move_to(Cause *cause, Arena *arena) {
    move_text(&cause->class_name, arena);
    move_text(&cause->activity, arena);
    move_text(&cause->waiting_for, arena);
    blame_move_to(&cause->blame, arena);
    move_holders(&cause->waits_for, arena);
    move_holders(&cause->full_pool, arena);
    for (size_t i = 0; i < cause->other_count; i++) {
        move_suspect(&cause->others[i].suspect, arena);
        move_text(&cause->others[i].class_name, arena);
    }
}

Str cause_thread_name(CauseThread thread) {
    static const char *const names[] = {[CAUSE_NO_THREAD] = "",
                                        [CAUSE_MAIN] = "main",
                                        [CAUSE_OWN] = "own",
                                        [CAUSE_OTHER] = "other"};
    return str_of(names[thread]);
}

double cause_share(const Cause *cause) {
    if (blame_has_culprit(&cause->blame))
        return cause->blame.culprit.share;
    return cause->class_name.n ? cause->class_share : NAN;
}

bool cause_is_partial(const Cause *cause) {
    return cause->sampled_ms > 0 && cause_share(cause) * cause->sampled_ms < cause->interval_ms / 2;
}

Certainty cause_certainty(const Cause *cause) {
    bool is_on_own_thread = cause->thread == CAUSE_MAIN || cause->thread == CAUSE_OWN;
    if (!is_on_own_thread || cause->is_async || cause->is_minor || cause->is_presumed)
        return POSSIBLE;
    return cause_is_partial(cause) || cause->has_few_samples ? LIKELY : CERTAIN;
}

bool cause_is_like(const Cause *a, const Cause *b) {
    return a->thread == b->thread && str_eq(a->class_name, b->class_name) &&
           str_eq(a->blame.culprit.function, b->blame.culprit.function) &&
           str_eq(str_basename(a->blame.culprit.file), str_basename(b->blame.culprit.file));
}
