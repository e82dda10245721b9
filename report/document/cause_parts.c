#include "report/document/cause_parts.h"

#include <math.h>

#include "analyzer/model/cause_text.h"

void entry_add_cause_details(Document *document, Entry *entry, const Cause *cause) {
    TextList lines = cause_details(cause);
    VEC_EACH (char *, line, lines) {
        Buf text = {0};
        buf_adds(&text, *line);
        document_add_detail(document, entry, NULL, &text);
    }
    text_list_free(&lines);
}

void entry_add_code(Document *document, Entry *entry, const Cause *cause) {
    if (document->redactor)
        return;
    const Suspect *culprit = &cause->blame.culprit;
    TextList lines = source_code_around(&document->source_files, culprit->file, culprit->line);
    VEC_EACH (char *, line, lines) {
        Str kept = str_keep(&document->arena, str_of(*line));
        ARENA_PUSH(&document->arena, entry->code, kept);
    }
    text_list_free(&lines);
}

static void add_frame(Grid *grid, CallPath path, size_t index) {
    Buf *cell = grid_cell(grid);
    if (index < path.n)
        suspect_describe(cell, &path.at[index]);
}

void document_add_holder_stacks(Document *document, const Cause *cause) {
    const Holder *holder = cause->waits_for.n ? cause->waits_for.at : NULL;
    if (!document->room.has_figures || !holder || holder->kind == HOLDER_SELF || !holder->path.n)
        return;
    Grid grid = {0};
    Buf heading = {0};
    grid_column(&grid, STR("waiting thread"), false);
    buf_printf(&heading, "%s holder: %.*s", certainty_names[holder->certainty],
               STR_ARG(holder->queue.n ? holder->queue : holder->thread));
    grid_column(&grid, buf_str(&heading), false);
    buf_free(&heading);
    for (size_t i = 0; i < MAX_OF(cause->blame.path.n, holder->path.n); i++) {
        add_frame(&grid, cause->blame.path, i);
        add_frame(&grid, holder->path, i);
    }
    document_add_table(document, grid);
}

/* The activity's, the wait's or, on the main thread, the class's; may be empty. */
static Str known_advice(Knowledge *unloaded, const Cause *cause) {
    const Knowledge *knowledge = knowledge_load(unloaded);
    const Known *known = known_named(knowledge->activities, cause->activity);
    VEC_EACH (const Known, wait, knowledge->waits)
        if (!known && wait->advice.n && str_eq(wait->words, cause->waiting_for))
            known = wait;
    if (!known && cause->thread == CAUSE_MAIN && !cause->class_is_elsewhere)
        known = known_named(knowledge->classes, cause->class_name);
    return known && cause->thread != CAUSE_OTHER ? known->advice : (Str){0};
}

static void advise_on_holder(Buf *out, const Cause *cause) {
    const Holder *holder = cause->waits_for.at;
    if (holder->kind == HOLDER_THREAD && !cause->is_deadlock && holder->certainty == CERTAIN)
        holder += cause->waits_for.n - 1; /* the end of the chain */
    buf_adds(out, "look at ");
    if (holder->suspect.function.n)
        suspect_describe(out, &holder->suspect);
    else
        holder_describe(out, holder);
    const char *hedge = holder->certainty == CERTAIN ? "" : "likely ";
    if (holder->kind == HOLDER_POOL)
        buf_printf(out,
                   ", which %sstarves the dispatch pool: limit how many run at once, or do not "
                   "block in it",
                   hedge);
    else if (holder->kind == HOLDER_SELF)
        buf_printf(
            out,
            ", which %sstill holds the lock that the thread waits for: release it before that call",
            hedge);
    else if (cause->is_deadlock)
        buf_printf(
            out,
            ", which is %sin a deadlock with this thread: make one of the two waits asynchronous",
            hedge);
    else
        buf_printf(out,
                   ", which %skeeps this thread waiting: shorten what it does meanwhile, or do not "
                   "wait for it",
                   hedge);
}

static void advise_on_work(Buf *out, Knowledge *knowledge, const Cause *cause, Str name) {
    Str advice = known_advice(knowledge, cause);
    if (blame_has_culprit(&cause->blame)) {
        buf_adds(out, "look at ");
        suspect_describe(out, &cause->blame.culprit);
        if (advice.n)
            buf_adds(out, str_has(advice, ", and ") ? ": " : ", and ");
        buf_add(out, advice);
    } else if (cause->blame.lacks_origins) {
        buf_adds(out, "look for the innermost function of yours among its frames");
    } else if (cause->activity.n && advice.n) {
        buf_add(out, advice);
    } else {
        buf_adds(out, cause->blame.nearest_count ? "the time is spread over many functions"
                                                 : "the time is in the system's code");
        buf_printf(out, "; see the flame graph %s%.*s%sin the HTML report", name.n ? "of " : "",
                   STR_ARG(name), name.n ? " " : "");
    }
}

/* Why a cause is no more than that, and what would settle it. */
static void write_reservation(Buf *out, const Cause *cause) {
    Certainty certainty = cause_certainty(cause);
    if (certainty == CERTAIN || isnan(cause_share(cause)))
        return;
    buf_printf(out, "; this cause is only %s, since ", certainty_names[certainty]);
    if (cause_is_partial(cause) || cause->is_presumed)
        buf_adds(out, "part of the interval was sampled; confirm it with `spwatch trace`, which "
                      "samples all of it");
    else if (cause->is_async || cause->thread == CAUSE_OTHER)
        buf_adds(out,
                 "the interval may not have waited for that work; a signpost around it would tell");
    else if (cause->is_minor)
        buf_adds(out, "it has under half of the time");
    else
        buf_adds(out, "there are under five samples");
}

void cause_write_advice(Buf *out, Knowledge *knowledge, const Cause *cause, Str name) {
    if (cause->thread == CAUSE_NO_THREAD) {
        buf_adds(out,
                 "its thread was not running; `spwatch live --slow 250ms` sees what it waited in");
        return;
    }
    const Known *activity = known_named(knowledge_load(knowledge)->activities, cause->activity);
    if (activity && activity->words.n) {
        buf_add(out, activity->advice);
        return;
    }
    if (cause->blame.lacks_names)
        buf_adds(out, "get names for the functions, from a dSYM or a build with debug symbols");
    else if (cause->waits_for.n && cause->waits_for.at->certainty != POSSIBLE &&
             cause->blame.culprit.function.n + cause->waits_for.at->suspect.function.n)
        advise_on_holder(out, cause);
    else
        advise_on_work(out, knowledge, cause, name);
    write_reservation(out, cause);
}
