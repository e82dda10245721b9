#include "analyzer/model/cause_json.h"

#include <math.h>

static const char *const code_names[] = {
    [CODE_UNTRIED] = "",        [CODE_SYSTEM] = "system", [CODE_PLUMBING] = "plumbing",
    [CODE_LIBRARY] = "library", [CODE_APP] = "app",       NULL};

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

static void write_shares(JsonOut *json, const char *key, const Suspect *suspects, size_t count) {
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        suspect_write_json(json, &suspects[i]);
        json_number(json, "share", suspects[i].share);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_path(JsonOut *json, CallPath path) {
    json_open(json, "path", '[');
    VEC_EACH (const Suspect, frame, path) {
        json_open(json, NULL, '{');
        suspect_write_json(json, frame);
        json_string(json, "kind", code_names[frame->code]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_holders(JsonOut *json, const char *key, Holders holders) {
    json_open(json, key, '[');
    VEC_EACH (const Holder, holder, holders) {
        json_open(json, NULL, '{');
        write_text_unless_empty(json, "process", holder->process);
        json_bool(json, "otherProcess", holder->is_elsewhere);
        write_text_unless_empty(json, "thread", holder->thread);
        write_text_unless_empty(json, "queue", holder->queue);
        suspect_write_json(json, &holder->suspect);
        write_text_unless_empty(json, "class", holder->class_name);
        write_text_unless_empty(json, "waitingFor", holder->waiting_for);
        json_string(json, "certainty", certainty_names[holder->certainty]);
        if (holder->kind == HOLDER_SELF)
            write_text_unless_empty(json, "reenteredThrough", holder->reentered_through);
        if (holder->kind == HOLDER_POOL)
            json_count(json, "threads", holder->threads);
        write_path(json, holder->path);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_others(JsonOut *json, const Cause *cause) {
    json_open(json, "others", '[');
    for (const OtherWork *other = cause->others; other < cause->others + cause->other_count;
         other++) {
        json_open(json, NULL, '{');
        json_text(json, "thread", cause_thread_name(other->thread));
        write_text_unless_empty(json, "class", other->class_name);
        suspect_write_json(json, &other->suspect);
        json_number(json, "functionMs", other->ms);
        json_number(json, "share", other->suspect.share);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void cause_write_path_and_holders(JsonOut *json, const Cause *cause) {
    write_path(json, cause->blame.path);
    write_holders(json, "waitsFor", cause->waits_for);
    json_bool(json, "deadlock", cause->is_deadlock);
}

void cause_write_json(JsonOut *json, const Cause *cause) {
    const Blame *blame = &cause->blame;
    write_text_unless_empty(json, "thread", cause_thread_name(cause->thread));
    write_text_unless_empty(json, "class", cause->class_name);
    write_text_unless_empty(json, "activity", cause->activity);
    json_string(json, "certainty", certainty_names[cause_certainty(cause)]);
    blame_write_json(json, blame);
    json_number(json, "functionMs", cause->function_ms);
    json_number(json, "share", cause_share(cause));
    if (cause->sampled_ms > 0) {
        json_string(json, "shareOf", "sampledMs");
        json_number(json, "sampledMs", cause->sampled_ms);
        json_bool(json, "partial", cause_is_partial(cause));
        json_bool(json, "presumed", cause->is_presumed);
    }
    write_shares(json, "nearest", blame->nearest, blame->nearest_count);
    write_shares(json, "callers", blame->callers, blame->caller_count);
    write_text_unless_empty(json, "waitingFor", cause->waiting_for);
    cause_write_path_and_holders(json, cause);
    write_holders(json, "fullPool", cause->full_pool);
    json_bool(json, "asynchronous", cause->is_async);
    write_others(json, cause);
}

void cause_write_member(JsonOut *json, const Cause *cause) {
    if (!cause) {
        json_raw(json, "cause", "null");
        return;
    }
    json_open(json, "cause", '{');
    cause_write_json(json, cause);
    json_close(json, '}');
}

static Str read_text(const Json *object, const char *key, Arena *arena) {
    const Json *value = json_get(object, key);
    return value && value->kind == JSON_STRING ? str_keep(arena, value->text) : (Str){0};
}

static int read_word(const Json *object, const char *key, const char *const *words, int otherwise) {
    int index = str_index(json_get_text(object, key), words);
    return index < 0 ? otherwise : index;
}

static Suspect read_suspect(const Json *object, Arena *arena) {
    double share = json_get_number(object, "share");
    return (Suspect){.function = read_text(object, "function", arena),
                     .image = read_text(object, "image", arena),
                     .file = read_text(object, "file", arena),
                     .line = (uint32_t)json_get_count(object, "line"),
                     .code = (CodeKind)read_word(object, "kind", code_names, CODE_UNTRIED),
                     .amount.samples = json_get_count(object, "samples"),
                     .share = isnan(share) ? 0 : share};
}

static size_t read_suspects(const Json *first, Suspect *suspects, size_t most, Arena *arena) {
    size_t count = 0;
    for (const Json *item = first; item && count < most; item = item->next)
        suspects[count++] = read_suspect(item, arena);
    return count;
}

static CallPath read_path(const Json *object, Arena *arena) {
    Suspect *frames = arena_alloc(arena, LONGEST_PATH * sizeof *frames);
    return (CallPath){frames,
                      read_suspects(json_first(object, "path"), frames, LONGEST_PATH, arena)};
}

Blame blame_from_json(const Json *object, Arena *arena) {
    Blame blame = {.culprit = read_suspect(object, arena),
                   .call = read_text(object, "call", arena),
                   .path = read_path(object, arena)};
    blame.nearest_count =
        read_suspects(json_first(object, "nearest"), blame.nearest, MOST_NEAREST, arena);
    blame.caller_count =
        read_suspects(json_first(object, "callers"), blame.callers, MOST_CALLERS, arena);
    for (size_t i = 1; i < blame.path.n; i++)
        if (blame.path.at[i].code == CODE_LIBRARY &&
            str_eq(blame.path.at[i - 1].function, blame.culprit.function))
            blame.library_call = blame.path.at[i].function;
    return blame;
}

static Holders read_holders(const Json *first, Arena *arena) {
    VEC(Holder) holders = {0};
    for (const Json *item = first; item; item = item->next) {
        Holder holder = {
            .kind = json_get(item, "reenteredThrough") ? HOLDER_SELF : HOLDER_THREAD,
            .certainty = (Certainty)read_word(item, "certainty", certainty_names, POSSIBLE),
            .process = read_text(item, "process", arena),
            .is_elsewhere = json_get_bool(item, "otherProcess"),
            .thread = str_keep_tagged(arena, TEXT_THREAD, read_text(item, "thread", arena)),
            .queue = str_keep_tagged(arena, TEXT_SECRET, read_text(item, "queue", arena)),
            .suspect = read_suspect(item, arena),
            .class_name = read_text(item, "class", arena),
            .waiting_for = read_text(item, "waitingFor", arena),
            .reentered_through = read_text(item, "reenteredThrough", arena),
            .threads = (uint32_t)json_get_count(item, "threads"),
            .path = read_path(item, arena)};
        if (holder.threads)
            holder.kind = HOLDER_POOL;
        ARENA_PUSH(arena, holders, holder);
    }
    return (Holders){holders.at, holders.n};
}

static CauseThread read_thread(const Json *object) {
    for (CauseThread thread = CAUSE_MAIN; thread <= CAUSE_OTHER; thread++)
        if (str_eq(cause_thread_name(thread), json_get_text(object, "thread")))
            return thread;
    return CAUSE_NO_THREAD;
}

Cause cause_from_json(const Json *object, Arena *arena) {
    Certainty certainty = (Certainty)read_word(object, "certainty", certainty_names, CERTAIN);
    Cause cause = {.thread = read_thread(object),
                   .class_name = read_text(object, "class", arena),
                   .activity = read_text(object, "activity", arena),
                   .waiting_for = read_text(object, "waitingFor", arena),
                   .blame = blame_from_json(object, arena),
                   .function_ms = json_get_number(object, "functionMs"),
                   .waits_for = read_holders(json_first(object, "waitsFor"), arena),
                   .is_deadlock = json_get_bool(object, "deadlock"),
                   .full_pool = read_holders(json_first(object, "fullPool"), arena),
                   .is_minor = certainty == POSSIBLE,
                   .has_few_samples = certainty == LIKELY && !json_get_bool(object, "partial"),
                   .sampled_ms = fmax(json_get_number(object, "sampledMs"), 0),
                   .is_presumed = json_get_bool(object, "presumed")};
    for (const Json *item = json_first(object, "others"); item && cause.other_count < MOST_OTHERS;
         item = item->next)
        cause.others[cause.other_count++] =
            (OtherWork){.thread = read_thread(item),
                        .suspect = read_suspect(item, arena),
                        .class_name = read_text(item, "class", arena),
                        .ms = json_get_number(item, "functionMs")};
    return cause;
}
