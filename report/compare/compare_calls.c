#include "report/compare/compare_calls.h"

#include <math.h>

#include "analyzer/explain/knowledge.h"
#include "report/compare/compare_runs.h"

enum { DEEPEST_CALL_READ = 300, CUT_NAME_BYTES = 300 };
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
/* A function that is gone and a new one whose times differ by less are taken for one, renamed. */
#define RENAMED_SHARE 0.2

static const Json *outline_of(const Run *run, const Growth *growth) {
    if (run->skipped)
        return NULL;
    if (growth->is_in_shares)
        return json_get(run->report, "profile");
    const Json *interval = run_interval(run, growth->topic, growth->name);
    const Json *profile =
        json_get(growth->outcome.n ? member_named(interval, "outcomes", growth->outcome) : interval,
                 "profile");
    return json_get(profile, growth->is_of_other_threads ? "other" : "own");
}

/* `part` is what one of the run's milliseconds adds to an average interval. */
static void read_calls(Arena *arena, Growth *growth, const Json *outline, Side side, double part) {
    Call *path[DEEPEST_CALL_READ];
    size_t height = 0;
    for (const Json *node = json_first(outline, "calls"); node; node = node->next) {
        size_t depth = json_get_count(node, "depth");
        double amount = json_get_number(node, growth->is_in_shares ? "share" : "ms") * part;
        if (depth > height || depth >= DEEPEST_CALL_READ || !isfinite(amount))
            continue;
        Call *call = ARENA_NEW(arena, Call);
        *call = (Call){.caller = depth ? path[depth - 1] : NULL,
                       .side = side,
                       .function = json_get_text(node, "function"),
                       .image = json_get_text(node, "image"),
                       .line = (uint32_t)json_get_count(node, "line"),
                       .depth = depth,
                       .is_app = json_get_bool(node, "app"),
                       .self = amount};
        const Json *file = json_get(node, "file");
        if (file && file->kind == JSON_STRING)
            call->file = file->text;
        if (depth)
            path[depth - 1]->self -= amount;
        path[depth] = call;
        height = depth + 1;
        ARENA_PUSH(arena, growth->calls, call);
    }
}

/* Stored reports may have only the first CUT_NAME_BYTES of a name, with replacement characters for
 * one that the cut split. Gives what is left of such a name, and nothing for a whole one. */
static Str start_of_cut_name(Str name) {
    Str start = name;
    while (str_ends(start, REPLACEMENT_CHARACTER))
        start.n -= strlen(REPLACEMENT_CHARACTER);
    bool is_cut =
        name.n >= CUT_NAME_BYTES && start.n <= CUT_NAME_BYTES && start.n + 3 >= CUT_NAME_BYTES;
    return is_cut ? start : (Str){0};
}

static bool has_start(const Call *call, Str image, Str start) {
    Str written = symbol_as_written(start);
    return str_eq(call->image, image) &&
           str_eq(str_head(symbol_as_written(call->function), written.n), written);
}

/* The one whole name that has this start; or else the start, marked as cut. */
static Str name_for_start(Arena *arena, const Calls *calls, Str image, Str start) {
    Str whole = {0};
    bool are_several = false;
    VEC_EACH (Call *const, each, *calls) {
        Str name = (*each)->function;
        if (!has_start(*each, image, start) || start_of_cut_name(name).n)
            continue;
        are_several |= whole.n && !str_eq(symbol_as_written(whole), symbol_as_written(name));
        whole = name;
    }
    if (whole.n && !are_several)
        return whole;
    Buf marked = {0};
    buf_printf(&marked, "%.*s... (cut in a stored report)", STR_ARG(start));
    Str kept = str_keep(arena, buf_str(&marked));
    buf_free(&marked);
    return kept;
}

/* Functions that one report cannot tell apart are one on both sides, or each would look new. */
static void identify_calls(Arena *arena, Calls *calls) {
    VEC_EACH (Call *, cut, *calls) {
        Str start = start_of_cut_name((*cut)->function), image = (*cut)->image;
        if (!start.n)
            continue;
        Str name = name_for_start(arena, calls, image, start);
        VEC_EACH (Call *, call, *calls)
            if (has_start(*call, image, start))
                (*call)->function = name;
    }
    VEC_EACH (Call *, call, *calls)
        (*call)->identity =
            str_hash(symbol_as_written((*call)->function), str_hash((*call)->image, 0));
}

/* The time in which an app function was the innermost one. */
typedef struct {
    double amount[SIDE_COUNT];
    double shared;
} Innermost;
typedef VEC(Innermost) Innermosts;

static size_t place_of(Places *places, const Call *call) {
    while (!call->is_app && call->caller)
        call = call->caller;
    return places_put(places, call->is_app ? call->identity : 0);
}

static void match_renamed(Innermosts *all, Innermost *gone) {
    double old = gone->amount[SIDE_OLD];
    Innermost *best = NULL;
    VEC_EACH (Innermost, other, *all) {
        double distance = fabs(other->amount[SIDE_NEW] - old);
        if (other->amount[SIDE_OLD] <= 0 && other->shared <= 0 && distance < old * RENAMED_SHARE &&
            (!best || distance < fabs(best->amount[SIDE_NEW] - old)))
            best = other;
    }
    if (!best)
        return;
    best->shared = fmin(old, best->amount[SIDE_NEW]);
    gone->shared = best->shared;
}

/* A new caller around old work, or a new name for it, is no growth. Shares always add up to the
 * same, so equal ones are no sign of a new name. */
static void set_aside_shared_time(Calls *calls, bool are_shares) {
    Innermosts all = {0};
    Places places = {0};
    VEC_EACH (Call *, call, *calls) {
        size_t place = place_of(&places, *call);
        VEC_SLOT(all, place)->amount[(*call)->side] += (*call)->self;
    }
    VEC_EACH (Innermost, function, all)
        function->shared = fmin(function->amount[SIDE_OLD], function->amount[SIDE_NEW]);
    VEC_EACH (Innermost, function, all)
        if (function->amount[SIDE_NEW] <= 0 && !are_shares)
            match_renamed(&all, function);
    VEC_EACH (Call *, each, *calls) {
        Call *call = *each;
        size_t place = place_of(&places, call);
        const Innermost *function = VEC_SLOT(all, place);
        double whole = function->amount[call->side];
        call->net = whole > 0 ? call->self * (1 - function->shared / whole) : 0;
    }
    free(all.at);
    places_free(&places);
}

double growth_read_calls(Comparison *comparison, Growth *growth) {
    double counts[SIDE_COUNT] = {0}, total_ms[SIDE_COUNT] = {0};
    VEC_EACH (const Run, run, comparison->runs) {
        counts[run->side] += (double)json_get_count(outline_of(run, growth), "count");
        total_ms[run->side] +=
            fmax(json_get_number(outline_of(run, growth), "totalMs"), 0) * run->time_scale;
    }
    if (counts[SIDE_OLD] == 0 || counts[SIDE_NEW] == 0)
        return NAN;
    VEC_EACH (const Run, run, comparison->runs)
        read_calls(&comparison->arena, growth, outline_of(run, growth), run->side,
                   run->time_scale / counts[run->side]);
    identify_calls(&comparison->arena, &growth->calls);
    set_aside_shared_time(&growth->calls, growth->is_in_shares);
    for (Side side = 0; side < SIDE_COUNT; side++)
        growth->length[side] = total_ms[side] / counts[side];
    return growth->length[SIDE_NEW] - growth->length[SIDE_OLD];
}
