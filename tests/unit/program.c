/* A program must give what the trees give. Expressions and records are random, and seeded. */
#include "tests/unit/suites.h"

#include "analyzer/expr/compiler.h"

enum { ROUNDS = 1500, EXPRESSIONS = 40, RECORDS = 30, DEPTH = 4 };

#define PICK(array, state) ((array)[next_random(state) % COUNT_OF(array)])

static void write_expression(Buf *out, uint64_t *random, int depth) {
    static const char *const leaves[] = {"a",          "b",
                                         "c",          "a",
                                         "b",          "c",
                                         "missing",    "begin.a",
                                         "duration",   "time",
                                         "start",      "name",
                                         "pairing",    "signpostName",
                                         "category",   "outcome",
                                         "pid",        "prev(a)",
                                         "prev(time)", "prev(prev(b))",
                                         "prev(name)", "0",
                                         "1",          "2.5",
                                         "1e308",      "5ms",
                                         "true",       "false",
                                         "'ok'",       "''",
                                         "'load'",     "'1'"};
    /* Each # is an expression. */
    static const char *const forms[] = {"# + #",
                                        "# - #",
                                        "# * #",
                                        "# / #",
                                        "-#",
                                        "abs(#)",
                                        "# > #",
                                        "# >= #",
                                        "# < #",
                                        "# <= #",
                                        "# == #",
                                        "# != #",
                                        "# == 1",
                                        "# != 'ok'",
                                        "# == ''",
                                        "# == true",
                                        "# AND #",
                                        "# OR # OR #",
                                        "NOT #",
                                        "# == nil",
                                        "# != nil",
                                        "# ?? #",
                                        "if(#, #)",
                                        "if(#, #, #)",
                                        "if(#, #, #, #, #)",
                                        "# IN {1, 'ok'}",
                                        "# BETWEEN {0, 2}",
                                        "# CONTAINS 'o'",
                                        "# BEGINSWITH 'lo'",
                                        "# ENDSWITH '5'",
                                        "# MATCHES 'o.'"};
    if (!depth || next_random(random) % 4 == 0) {
        buf_adds(out, PICK(leaves, random));
        return;
    }
    buf_addc(out, '(');
    for (const char *c = PICK(forms, random); *c; c++)
        if (*c == '#')
            write_expression(out, random, depth - 1);
        else
            buf_addc(out, *c);
    buf_addc(out, ')');
}

static Record *random_signpost(const Topic *topic, Edge edge, int64_t ms, uint64_t *random) {
    static const char *const keys[] = {"a", "b", "c", "outcome"};
    static const char *const usual[] = {"0", "1", "2.5", "-3", "1e308", "5ms", "-", "n/a"};
    static const char *const rare[] = {"ok", "load", "true", "NO", "<private>", "1,5x", ""};
    Buf message = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (next_random(random) % 3)
            buf_printf(&message, "%s=%s ", keys[i],
                       next_random(random) % 12 ? PICK(usual, random) : PICK(rare, random));
    Draft draft;
    draft_reset(&draft, RECORD_SIGNPOST, NULL, 1);
    draft_set_stamp(&draft, (Stamp){ms * NS_PER_MS, 0, STAMP_ZONED, 3});
    draft.record.event_type = EVENT_SIGNPOST;
    draft.record.edge = (uint8_t)edge;
    draft.record.pid = next_random(random) % 4 ? 1 : NO_PID;
    draft.record.message = buf_str(&message);
    Record *record = record_keep(&draft, topic);
    buf_free(&message);
    return record;
}

static Record *random_record(const Topic *topic, bool is_interval, uint64_t *random) {
    int64_t ms = (int64_t)(next_random(random) % 4);
    if (!is_interval)
        return random_signpost(topic, EDGE_EVENT, ms, random);
    Record *begin = random_signpost(topic, EDGE_BEGIN, ms, random);
    Record *end = random_signpost(topic, EDGE_END, ms + (int64_t)(next_random(random) % 7), random);
    Record *interval = interval_new(topic, begin, NULL);
    interval_close(interval, PAIRING_PAIRED, end, end->time_ns);
    record_unref(begin);
    record_unref(end);
    return interval;
}

typedef enum { AS_NUMBER, AS_TRUTH, AS_SELECTION, USE_COUNT } Use;

static double by_tree(const Expr *expr, Use use, Env *env) {
    if (use == AS_NUMBER)
        return expr_number(expr, env);
    return answer_of(use == AS_TRUTH ? expr_truth(expr, env) : expr_selects(expr, env));
}

typedef struct {
    Str source;
    const Expr *expr;
    Use use;
    Register answer;
} Trial;
typedef VEC(Trial) Trials;

static const Expr *bound(Arena *arena, Str source) {
    ExprError error = {0};
    Needs needs = {0};
    const Expr *syntax = expr_parse(arena, source, &error);
    const Expr *expr =
        syntax ? expr_bind(&(Binding){.arena = arena, .needs = &needs}, syntax, &error) : NULL;
    buf_free(&error.message);
    return expr;
}

static void add_trial(Trials *trials, Compiler *compiler, Arena *arena, uint64_t *random) {
    Buf text = {0};
    write_expression(&text, random, 1 + (int)(next_random(random) % DEPTH));
    Trial trial = {.source = str_keep(arena, buf_str(&text)),
                   .use = (Use)(next_random(random) % USE_COUNT)};
    trial.expr = bound(arena, trial.source);
    buf_free(&text);
    if (!trial.expr)
        return;
    trial.answer = trial.use == AS_NUMBER ? compile_number(compiler, trial.expr)
                                          : compile_truth(compiler, trial.expr, (NamedList){0},
                                                          trial.use == AS_SELECTION);
    if (trial.answer != NO_REGISTER)
        VEC_PUSH(*trials, trial);
}

typedef struct {
    size_t compared, unknown, given_up;
} Counts;

static void compare(Program *program, Trials trials, Env env, Counts *counts) {
    double *answers = mem_zeroed(program->constants.n + 1, sizeof *answers);
    for (size_t i = 0; i < program->constants.n; i++)
        answers[i] = program->constants.at[i];
    bool has_run = program_run(program, &env, answers);
    counts->given_up += has_run ? 0 : 1;
    for (size_t i = 0; has_run && i < trials.n; i++) {
        const Trial *trial = &trials.at[i];
        double got = answers[trial->answer];
        double expected = by_tree(trial->expr, trial->use, &env);
        if (got != expected && !(isnan(got) && isnan(expected)))
            fail_msg("%s (use %d) gave %g, not %g, for %.*s", trial->source.p, trial->use, got,
                     expected, STR_ARG(env.record->message));
        counts->compared++;
        counts->unknown += (trial->use == AS_NUMBER ? isnan(got) : got == ANSWER_UNKNOWN) ? 1 : 0;
    }
    free(answers);
}

static void play_round(uint64_t *random, Counts *counts) {
    const Topic topic = {.subsystem = STR("com.example.app"), .name = STR("load")};
    bool is_interval = next_random(random) % 2;
    Record *previous[DEEPEST_PREV] = {0};
    Record *record = random_record(&topic, is_interval, random);
    Arena arena = {0};
    Trials trials = {0};
    Compiler *compiler = compiler_new(NULL, record);
    for (size_t count = 1 + next_random(random) % EXPRESSIONS; count; count--)
        add_trial(&trials, compiler, &arena, random);
    Program program = compiler_finish(compiler);
    for (size_t i = 0; i < RECORDS; i++) {
        compare(&program, trials, (Env){.record = record, .previous = previous}, counts);
        record_unref(previous[1]);
        previous[1] = previous[0];
        previous[0] = record;
        record = random_record(&topic, is_interval, random);
    }
    record_unref(record);
    record_unref(previous[0]);
    record_unref(previous[1]);
    program_free(&program);
    free(trials.at);
    arena_free(&arena);
}

static void it_agrees_with_the_trees(void **state) {
    (void)state;
    uint64_t random = 28;
    Counts counts = {0};
    for (size_t i = 0; i < ROUNDS; i++)
        play_round(&random, &counts);
    assert_true(counts.compared > 50000);
    assert_in_range(counts.unknown, counts.compared / 10, counts.compared * 9 / 10);
    assert_true(counts.given_up > 0);
}

static void equal_parts_are_one_step(void **state) {
    (void)state;
    static const char *const sources[] = {"a * 2 > 1", "a * 2 > 3", "1 < a * 2"};
    const Topic topic = {.name = STR("load")};
    uint64_t random = 1;
    Record *record = random_record(&topic, false, &random);
    Arena arena = {0};
    Compiler *compiler = compiler_new(NULL, record);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        compile_truth(compiler, bound(&arena, str_of(sources[i])), (NamedList){0}, false);
    Program program = compiler_finish(compiler);
    assert_int_equal(program.fields.n, 1);
    assert_int_equal(program.steps.n, 4); /* the number, its double, and two comparisons */
    program_free(&program);
    record_unref(record);
    arena_free(&arena);
}

int run_program_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_the_trees),
        cmocka_unit_test(equal_parts_are_one_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
