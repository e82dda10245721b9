#include "analyzer/model/cause_text.h"

#include <math.h>

#include "analyzer/base/number.h"

void suspect_describe(Buf *out, const Suspect *suspect) {
    buf_add(out, suspect->function);
    if (suspect->file.n)
        buf_printf(out, "  %.*s", STR_ARG(str_basename(suspect->file)));
    if (suspect->line)
        buf_printf(out, ":%u", (unsigned)suspect->line);
}

void blame_describe_culprit(Buf *out, const Blame *blame, Str waiting_for) {
    suspect_describe(out, &blame->culprit);
    buf_printf(out, "  %.0f %%", blame->culprit.share * 100);
    if (blame->library_call.n)
        buf_printf(out, ", by way of %.*s", STR_ARG(blame->library_call));
    if (waiting_for.n)
        buf_printf(out, ", waiting for %.*s", STR_ARG(waiting_for));
    else if (blame->is_mostly_in_call)
        buf_printf(out, ", in %.*s", STR_ARG(blame->call));
}

const char *blame_excuse(const Blame *blame) {
    double nearest_share = 0;
    for (size_t i = 0; i < blame->nearest_count; i++)
        nearest_share += blame->nearest[i].share;
    if (blame->lacks_names)
        return "its stacks have no names";
    if (blame->lacks_origins)
        return "its frames name no image or file, so whose code they are is not known";
    return nearest_share < 0.005 ? "none of the app's code is to blame" : NO_CULPRIT;
}

void blame_describe_nearest(Buf *out, const Blame *blame) {
    for (size_t i = 0; i < blame->nearest_count && blame->nearest[i].share >= 0.005; i++)
        buf_printf(out, "%s%.*s %.0f %%", i ? ", " : "; ", STR_ARG(blame->nearest[i].function),
                   blame->nearest[i].share * 100);
}

const char *cause_label(const Cause *cause) {
    Certainty certainty = cause_certainty(cause);
    return certainty == CERTAIN ? "CAUSE" : certainty_names[certainty];
}

/* " (ipc, keychain)", with either or neither. */
static void write_kinds(Buf *out, Str class_name, Str activity) {
    if (str_eq(class_name, activity))
        activity = (Str){0};
    if (class_name.n || activity.n)
        buf_printf(out, " (%.*s%s%.*s)", STR_ARG(class_name),
                   class_name.n && activity.n ? ", " : "", STR_ARG(activity));
}

void cause_describe_work(Buf *out, const Cause *cause) {
    if (cause->thread == CAUSE_NO_THREAD) {
        buf_adds(out, CLASS_WAITING ": its thread was blocked or idle, and did not run for ");
        write_duration(out, cause->waiting_ms);
        return;
    }
    if (cause->thread == CAUSE_OTHER)
        buf_adds(out, "meanwhile, on other threads: ");
    if (blame_has_culprit(&cause->blame)) {
        blame_describe_culprit(out, &cause->blame, cause->waiting_for);
        write_kinds(out, cause->class_is_elsewhere ? (Str){0} : cause->class_name, cause->activity);
        if (cause->class_is_elsewhere)
            buf_printf(out, "; %.*s has %.0f %%, mostly outside it", STR_ARG(cause->class_name),
                       cause->class_share * 100);
        return;
    }
    buf_adds(out, blame_excuse(&cause->blame));
    if (cause->class_name.n)
        buf_printf(out, ": %.*s, %.0f %%", STR_ARG(cause->class_name), cause->class_share * 100);
    if (cause->waiting_for.n)
        buf_printf(out, ", waiting for %.*s", STR_ARG(cause->waiting_for));
    write_kinds(out, (Str){0}, cause->activity);
    blame_describe_nearest(out, &cause->blame);
}

/* What a partial or presumed cause leaves open. */
static void add_doubts(TextList *lines, const Cause *cause) {
    if (cause_is_partial(cause))
        VEC_PUSH(*lines,
                 format_new(
                     "the sample saw under half of the whole, whose cause may be something else"));
    if (!cause->is_presumed)
        return;
    VEC_PUSH(*lines, format_new("this holds only if the interval was spent on work, and not idle"));
    VEC_PUSH(*lines,
             format_new("the sample overran it; `until: end` or `spwatch trace` would settle it"));
}

void cause_describe(Buf *out, const Cause *cause) {
    if (cause->sampled_ms > 0) {
        buf_adds(out, "of the ");
        write_duration(out, cause->sampled_ms);
        buf_adds(out, " that was sampled: ");
    }
    cause_describe_work(out, cause);
}

void cause_describe_doubts(Buf *out, const Cause *cause) {
    TextList doubts = {0};
    add_doubts(&doubts, cause);
    VEC_EACH (char *, doubt, doubts)
        buf_printf(out, "; %s", *doubt);
    text_list_free(&doubts);
}

/* Who called the culprit or, with none, the system's frames that say most. */
static void describe_origin(Buf *out, const Blame *blame) {
    for (size_t i = 0; i < blame->caller_count; i++) {
        buf_adds(out, i ? "; " : "from ");
        suspect_describe(out, &blame->callers[i]);
        if (blame->callers[0].share < 0.9 || blame->caller_count > 1)
            buf_printf(out, "  %.0f %%", blame->callers[i].share * 100);
    }
    for (size_t i = 0; !blame_has_culprit(blame) && i < blame->path.n; i++)
        buf_printf(out, "%s%.*s", i ? " > " : "in ", STR_ARG(blame->path.at[i].function));
}

void holder_describe(Buf *out, const Holder *holder) {
    size_t start = out->n;
    suspect_describe(out, &holder->suspect);
    if (holder->is_elsewhere)
        buf_printf(out, "%s%.*s", out->n > start ? ", in " : "", STR_ARG(holder->process));
    if (holder->queue.n || holder->thread.n)
        buf_adds(out, out->n > start ? ", on " : "");
    if (holder->queue.n)
        buf_printf(out, "queue %.*s", STR_ARG(holder->queue));
    else
        buf_add(out, holder->thread);
    if (holder->waiting_for.n)
        buf_printf(out, ", which waits for %.*s", STR_ARG(holder->waiting_for));
    else
        write_kinds(out, holder->class_name, (Str){0});
}

void full_pool_describe(Buf *out, Holders pool) {
    VEC_EACH (const Holder, holder, pool) {
        buf_adds(out, holder == pool.at ? "the dispatch pool is full: " : "; ");
        write_counted(out, holder->threads, "thread");
        buf_adds(out, " in ");
        suspect_describe(out, &holder->suspect);
    }
}

static void describe_wait(Buf *out, const Cause *cause, const Holder *holder) {
    static const char *const adverbs[] = {
        [POSSIBLE] = "possibly", [LIKELY] = "likely", [CERTAIN] = "certainly"};
    buf_printf(out, "%s ", adverbs[holder->certainty]);
    if (holder->kind == HOLDER_POOL) {
        buf_adds(out, "because ");
        full_pool_describe(out, cause->waits_for);
    } else if (holder->kind == HOLDER_SELF) {
        buf_adds(out, "a deadlock: it is waiting for itself");
        if (holder->reentered_through.n) {
            buf_printf(out, ", re-entered through %.*s from ", STR_ARG(holder->reentered_through));
            suspect_describe(out, &holder->suspect);
        }
    } else {
        bool is_in_chain = holder->certainty == CERTAIN && holder != cause->waits_for.at;
        bool is_first_of_cycle = cause->is_deadlock && holder == cause->waits_for.at;
        buf_adds(out, is_first_of_cycle ? "a deadlock with "
                      : is_in_chain     ? "held in turn by "
                                        : "held by ");
        holder_describe(out, holder);
    }
}

static void describe_other(Buf *out, const OtherWork *other) {
    buf_adds(out, "also ");
    if (isnan(other->ms))
        buf_printf(out, "%.0f %%", other->suspect.share * 100);
    else
        write_duration(out, other->ms);
    buf_adds(out, other->suspect.function.n ? " in " : " in other work");
    suspect_describe(out, &other->suspect);
    buf_adds(out, other->thread == CAUSE_OTHER ? ", on another thread" : ", on its own thread");
    write_kinds(out, other->class_name, (Str){0});
}

static void end_line(TextList *lines, Buf *line) {
    if (line->n)
        VEC_PUSH(*lines, buf_take(line));
}

TextList cause_details(const Cause *cause) {
    TextList lines = {0};
    Buf line = {0};
    describe_origin(&line, &cause->blame);
    end_line(&lines, &line);
    bool waits_for_pool = cause->waits_for.n && cause->waits_for.at->kind == HOLDER_POOL;
    for (size_t i = 0; i < (waits_for_pool ? 1 : cause->waits_for.n); i++) {
        describe_wait(&line, cause, &cause->waits_for.at[i]);
        end_line(&lines, &line);
    }
    if (!waits_for_pool)
        full_pool_describe(&line, cause->full_pool);
    end_line(&lines, &line);
    for (size_t i = 0; i < cause->other_count; i++) {
        describe_other(&line, &cause->others[i]);
        end_line(&lines, &line);
    }
    buf_free(&line);
    add_doubts(&lines, cause);
    return lines;
}
