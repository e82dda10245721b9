#include "analyzer/model/cause.h"

#include <math.h>

static void suspect_move_to(Suspect *suspect, Arena *arena) {
    suspect->function = str_keep(arena, suspect->function);
    suspect->image = str_keep(arena, suspect->image);
    suspect->file = str_keep(arena, suspect->file);
}

void blame_move_to(Blame *blame, Arena *arena) {
    suspect_move_to(&blame->culprit, arena);
    blame->call = str_keep(arena, blame->call);
    for (size_t i = 0; i < blame->nearest_count; i++)
        suspect_move_to(&blame->nearest[i], arena);
}

void suspect_describe(Buf *out, const Suspect *suspect) {
    buf_add(out, suspect->function);
    if (suspect->file.n)
        buf_printf(out, "  %.*s", STR_ARG(str_basename(suspect->file)));
    if (suspect->line)
        buf_printf(out, ":%u", (unsigned)suspect->line);
}

void blame_describe_culprit(Buf *out, const Blame *blame) {
    suspect_describe(out, &blame->culprit);
    buf_printf(out, "  %.0f %%", blame->culprit.share * 100);
    if (blame->is_mostly_in_call)
        buf_printf(out, ", in %.*s", STR_ARG(blame->call));
}

void blame_describe_nearest(Buf *out, const Blame *blame) {
    for (size_t i = 0; i < blame->nearest_count && blame->nearest[i].share >= 0.005; i++)
        buf_printf(out, "%s%.*s %.0f %%", i ? ", " : "; ", STR_ARG(blame->nearest[i].function),
                   blame->nearest[i].share * 100);
}

static void write_text_unless_empty(JsonOut *json, const char *key, Str text) {
    json_text_or_null(json, key, text.n ? text : (Str){0});
}

void suspect_write_json(JsonOut *json, const Suspect *suspect) {
    write_text_unless_empty(json, "function", suspect->function);
    write_text_unless_empty(json, "image", suspect->image);
    json_tagged(json, "file", TEXT_SOURCE_PATH, suspect->file.n ? suspect->file : (Str){0});
    json_number(json, "line", suspect->line ? (double)suspect->line : NAN);
}

void blame_write_json(JsonOut *json, const Blame *blame) {
    suspect_write_json(json, &blame->culprit);
    write_text_unless_empty(json, "call", blame->call);
}

Str cause_thread_name(CauseThread thread) {
    static const char *const names[] = {[CAUSE_NO_THREAD] = "",
                                        [CAUSE_MAIN] = "main",
                                        [CAUSE_OWN] = "own",
                                        [CAUSE_OTHER] = "other"};
    return str_of(names[thread]);
}

static double share_of_cause(const Cause *cause) {
    if (blame_has_culprit(&cause->blame))
        return cause->blame.culprit.share;
    return cause->class_name.n ? cause->class_share : NAN;
}

bool cause_is_partial(const Cause *cause) {
    return cause->sampled_ms > 0 &&
           share_of_cause(cause) * cause->sampled_ms < cause->interval_ms / 2;
}

const char *cause_label(const Cause *cause) {
    if (cause_is_partial(cause))
        return "in part";
    return cause->is_presumed ? "CAUSE?" : "CAUSE";
}

void cause_write_json(JsonOut *json, const Cause *cause) {
    const Blame *blame = &cause->blame;
    write_text_unless_empty(json, "thread", cause_thread_name(cause->thread));
    write_text_unless_empty(json, "class", cause->class_name);
    blame_write_json(json, blame);
    json_number(json, "functionMs", cause->function_ms);
    json_number(json, "share", share_of_cause(cause));
    if (cause->sampled_ms > 0) {
        json_string(json, "shareOf", "sampledMs");
        json_number(json, "sampledMs", cause->sampled_ms);
        json_bool(json, "partial", cause_is_partial(cause));
        json_bool(json, "presumed", cause->is_presumed);
    }
    json_open(json, "nearest", '[');
    for (size_t i = 0; i < blame->nearest_count; i++) {
        json_open(json, NULL, '{');
        suspect_write_json(json, &blame->nearest[i]);
        json_number(json, "share", blame->nearest[i].share);
        json_close(json, '}');
    }
    json_close(json, ']');
}

bool cause_is_like(const Cause *a, const Cause *b) {
    return a->thread == b->thread && str_eq(a->class_name, b->class_name) &&
           str_eq(a->blame.culprit.function, b->blame.culprit.function) &&
           str_eq(str_basename(a->blame.culprit.file), str_basename(b->blame.culprit.file));
}

static void describe_work(Buf *out, const Cause *cause) {
    if (cause->thread == CAUSE_NO_THREAD) {
        buf_adds(out, CLASS_WAITING ": its thread was blocked or idle, and did not run for ");
        write_duration(out, cause->waiting_ms);
        return;
    }
    if (cause->thread == CAUSE_OTHER)
        buf_adds(out, "meanwhile, on other threads: ");
    if (blame_has_culprit(&cause->blame)) {
        blame_describe_culprit(out, &cause->blame);
        if (cause->class_is_elsewhere)
            buf_printf(out, "; %.*s has %.0f %%, mostly outside it", STR_ARG(cause->class_name),
                       cause->class_share * 100);
        else if (cause->class_name.n)
            buf_printf(out, " (%.*s)", STR_ARG(cause->class_name));
        return;
    }
    buf_adds(out, cause->blame.lacks_names ? "its stacks have no names" : NO_CULPRIT);
    if (cause->class_name.n)
        buf_printf(out, ": %.*s, %.0f %%", STR_ARG(cause->class_name), cause->class_share * 100);
    blame_describe_nearest(out, &cause->blame);
}

void cause_describe_doubts(Buf *out, const Cause *cause) {
    if (cause_is_partial(cause))
        buf_adds(out, "; that is under half of the whole, whose cause may be something else");
    if (cause->is_presumed)
        buf_adds(out, "; this holds only if the interval was spent on work, and not idle: nothing "
                      "else in a longer sample could fill it, but this may have run outside it. "
                      "`until: end` or `spwatch trace` would settle it");
}

void cause_describe(Buf *out, const Cause *cause) {
    if (cause->sampled_ms > 0) {
        buf_adds(out, "of the ");
        write_duration(out, cause->sampled_ms);
        buf_adds(out, " that was sampled: ");
    }
    describe_work(out, cause);
    cause_describe_doubts(out, cause);
}

static Str text_unless_null(const Json *object, const char *key) {
    const Json *value = json_get(object, key);
    return value && value->kind == JSON_STRING ? value->text : (Str){0};
}

static Suspect suspect_from_json(const Json *object) {
    double share = json_get_number(object, "share");
    return (Suspect){.function = text_unless_null(object, "function"),
                     .image = text_unless_null(object, "image"),
                     .file = text_unless_null(object, "file"),
                     .line = (uint32_t)json_get_count(object, "line"),
                     .amount.samples = json_get_count(object, "samples"),
                     .share = isnan(share) ? 0 : share};
}

Blame blame_from_json(const Json *object) {
    Blame blame = {.culprit = suspect_from_json(object), .call = text_unless_null(object, "call")};
    for (const Json *near = json_first(object, "nearest");
         near && blame.nearest_count < MOST_NEAREST; near = near->next)
        blame.nearest[blame.nearest_count++] = suspect_from_json(near);
    return blame;
}

Cause cause_from_json(const Json *object) {
    Cause cause = {.class_name = text_unless_null(object, "class"),
                   .blame = blame_from_json(object),
                   .function_ms = json_get_number(object, "functionMs"),
                   .sampled_ms = fmax(json_get_number(object, "sampledMs"), 0),
                   .is_presumed = json_get_bool(object, "presumed")};
    for (CauseThread thread = CAUSE_MAIN; thread <= CAUSE_OTHER; thread++)
        if (str_eq(cause_thread_name(thread), json_get_text(object, "thread")))
            cause.thread = thread;
    return cause;
}
