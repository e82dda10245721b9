#include "analyzer/model/problems.h"

#include <inttypes.h>

enum { MOST_NAMED = 5 };

void problems_free(Problems *problems) {
    map_free(&problems->by_owner, NULL);
    arena_free(&problems->arena);
    *problems = (Problems){0};
}

static const char *owner_of(ProblemPlace place) {
    return place.rule.n ? place.rule.p : place.input;
}

ProblemList problems_at(const Problems *problems, ProblemPlace owner) {
    const char *key = owner_of(owner);
    const ProblemList *list = map_get(&problems->by_owner, KEY_OF(key));
    return list ? *list : (ProblemList){0};
}

uint64_t problem_list_count(ProblemList list, ProblemKind kind) {
    uint64_t count = 0;
    VEC_EACH (Problem *const, problem, list)
        if ((*problem)->kind == kind)
            count += (*problem)->count;
    return count;
}

const Problem *problem_list_find(ProblemList list, Severity least, Severity most) {
    VEC_EACH (Problem *const, problem, list)
        if (problem_severity(*problem) >= least && problem_severity(*problem) <= most)
            return *problem;
    return NULL;
}

static Problem *add(Problems *problems, ProblemKind kind, ProblemPlace place, Str detail) {
    const char *key = owner_of(place);
    MapEntry *entry = map_put(&problems->by_owner, KEY_OF(key));
    Arena *arena = &problems->arena;
    if (!entry->value)
        entry->value = ARENA_NEW(arena, ProblemList);
    ProblemList *list = entry->value;
    Problem *problem = ARENA_NEW(arena, Problem);
    *problem = (Problem){.kind = kind,
                         .place = place,
                         .detail = (char *)str_keep(arena, detail).p,
                         .order = problems->all.n};
    ARENA_PUSH(arena, *list, problem);
    ARENA_PUSH(arena, problems->all, problem);
    return problem;
}

/* Whether further ones of its kind and owner only add to its count. */
static bool counts_others(const Problem *problem) {
    return problem->is_rest || !problem_types[problem->kind].more;
}

static Problem *find_or_add(Problems *problems, ProblemKind kind, ProblemPlace place, Str detail) {
    ProblemList list = problems_at(problems, place);
    VEC_EACH (Problem *const, problem, list)
        if ((*problem)->kind == kind && counts_others(*problem))
            return *problem;
    if (problem_list_count(list, kind) < MOST_NAMED)
        return add(problems, kind, place, detail);
    place.line = 0;
    Problem *rest = add(problems, kind, place, STR(""));
    rest->is_rest = true;
    return rest;
}

void problems_note(Problems *problems, ProblemKind kind, ProblemPlace place, Str detail) {
    Problem *problem = problems->counting[kind];
    if (!problem || owner_of(problem->place) != owner_of(place))
        problem = find_or_add(problems, kind, place, detail);
    problems->counting[kind] = counts_others(problem) ? problem : NULL;
    /* Stages read ahead of each other by different amounts, which must not move the place. */
    if (!detail.n && place.input == problem->place.input && place.line &&
        place.line < problem->place.line)
        problem->place.line = place.line;
    problems->counts[kind]++;
    problem->count++;
}

void problems_note_command(Problems *problems, int status) {
    if (!status)
        return;
    char *number = format_new("%d", status);
    problems_note(problems, PROBLEM_COMMAND_FAILED, (ProblemPlace){0}, str_of(number));
    free(number);
}

void problems_note_all(Problems *problems, const Problems *others) {
    VEC_EACH (Problem *const, other, others->all)
        problems_note(problems, (*other)->kind, (*other)->place, str_of((*other)->detail));
}

static int in_report_order(const void *left, const void *right) {
    const Problem *a = *(Problem *const *)left;
    const Problem *b = *(Problem *const *)right;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    int order = str_compare(a->place.rule, b->place.rule);
    if (!order)
        order = str_compare(str_of(a->place.input), str_of(b->place.input));
    return order ? order : COMPARE(a->order, b->order);
}

void problems_sort(Problems *problems) {
    VEC_SORT(problems->all, in_report_order);
}

static void fill_in(Buf *out, const char *text, const Problem *problem) {
    Str rest = str_of(text);
    while (rest.n) {
        if (str_eat(&rest, "{}")) {
            buf_adds(out, problem->detail);
        } else if (str_eat(&rest, "{n}")) {
            buf_printf(out, "%" PRIu64, problem->count);
        } else {
            buf_addc(out, *rest.p);
            rest = str_skip(rest, 1);
        }
    }
}

void write_input_line(Buf *out, const char *input, uint64_t line) {
    write_tagged(out, TEXT_INPUT, str_of(input));
    if (line)
        buf_printf(out, ":%" PRIu64, line);
}

void problem_write(Buf *out, const Problem *problem) {
    const ProblemType *type = &problem_types[problem->kind];
    write_input_line(out, problem->place.input, problem->place.line);
    buf_adds(out, problem->place.input ? ": " : "");
    if (problem->is_rest) {
        fill_in(out, type->more, problem);
        return;
    }
    Buf text = {0};
    fill_in(&text, type->message, problem);
    buf_adds(&text, type->cure ? "; " : "");
    fill_in(&text, type->cure, problem);
    if (type->detail_is_personal)
        write_tagged(out, TEXT_REASON, buf_str(&text));
    else
        buf_add(out, buf_str(&text));
    buf_free(&text);
}

bool problems_write_errors(Buf *out, const Problems *problems) {
    VEC_EACH (Problem *const, problem, problems->all) {
        if (problem_severity(*problem) != SEVERITY_ERROR)
            continue;
        buf_separate(out, "\n");
        problem_write(out, *problem);
    }
    return problems_reach(problems, SEVERITY_ERROR);
}

void problems_write_json(JsonOut *json, ProblemList list) {
    json_open(json, "doubts", '[');
    VEC_EACH (Problem *const, problem, list) {
        if (problem_severity(*problem) == SEVERITY_HINT)
            continue;
        Buf message = {0};
        problem_write(&message, *problem);
        json_open(json, NULL, '{');
        json_string(json, "kind", problem_types[(*problem)->kind].category);
        json_text_or_null(json, "rule", (*problem)->place.rule);
        json_text(json, "message", buf_str(&message));
        json_close(json, '}');
        buf_free(&message);
    }
    json_close(json, ']');
}

bool problem_category_is_incomplete(Str category) {
    for (ProblemKind kind = 0; kind < PROBLEM_KIND_COUNT; kind++)
        if (str_is(category, problem_types[kind].category))
            return problem_types[kind].severity >= SEVERITY_INCOMPLETE;
    return true;
}
