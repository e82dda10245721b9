/* knowledge.yaml's own examples, and the reading of symbols. */
#include "tests/unit/suites.h"

#include "analyzer/explain/explain.h"
#include "analyzer/explain/symbol_type.h"
#include "analyzer/import/stacks/stack_reports.h"

static void write_example(Buf *out, const Known *activity) {
    buf_adds(out, "Analysis of sampling App (pid 7) every 1 millisecond\n"
                  "    90 Thread_1: Main Thread\n"
                  "    + 90 start  (in dyld) + 4  [0x1]\n"
                  "    +   90 main  (in App) + 4  [0x2]\n"
                  "    +     90 __CFRunLoopRun  (in CoreFoundation) + 4  [0x3]\n"
                  "    +       90 Screen.tap()  (in App) + 4  [0x4]  Screen.swift:7\n");
    int indent = 9;
    VEC_EACH (const Str, frame, activity->example) {
        buf_printf(out, "    +%*s90 %.*s + 4  [0x5]\n", indent, "", STR_ARG(*frame));
        indent += 2;
    }
    buf_adds(out, "Binary Images:\n");
}

static void check_example(Knowledge *knowledge, const Known *activity) {
    Buf report = {0};
    Evidence evidence = {0};
    write_example(&report, activity);
    assert_false(stack_reports_read_text(&evidence, "s", buf_str(&report))->is_refused);
    Classifier classifier = {.store = evidence.profiles.sets.at[0]->store,
                             .guide.knowledge = knowledge};
    Stretch stretch = stretch_of_whole_set(sample_set_process(evidence.profiles.sets.at[0], 7));
    Diagnosis diagnosis = explain(&classifier, (Stretches){.at = &stretch, .n = 1});
    const Cause *cause = &diagnosis.cause;
    if (!str_eq(cause->activity, activity->name) ||
        !str_is(cause->blame.culprit.function, "Screen.tap()"))
        fail_msg("the example of %.*s gives \"%.*s\" in \"%.*s\"", STR_ARG(activity->name),
                 STR_ARG(cause->activity), STR_ARG(cause->blame.culprit.function));
    diagnosis_free(&diagnosis);
    classifier_free(&classifier);
    evidence_free(&evidence);
    buf_free(&report);
}

static void each_activity_has_advice_and_an_example_that_gives_it(void **state) {
    (void)state;
    Arena arena = {0};
    Knowledge *knowledge = knowledge_new(&arena);
    KnownList activities = knowledge_load(knowledge)->activities;
    assert_true(activities.n >= 40);
    VEC_EACH (const Known, activity, activities) {
        assert_true(activity->advice.n > 0);
        assert_true(activity->example.n > 0);
        check_example(knowledge, activity);
    }
    arena_free(&arena);
}

static void a_symbol_gives_its_type(void **state) {
    static const char *const cases[][2] = {
        {"Store.save()", "Store"},
        {"Store.Page.load(from:)", "Store.Page"},
        {"static Store.open(at:)", "Store"},
        {"specialized Store.map<A>(_:)", "Store"},
        {"closure #2 in closure #1 in Store.save()", "Store"},
        {"closure #1 in static Store.open(at:)", "Store"},
        {"Store.items.getter", "Store"},
        {"Store.items.didset", "Store"},
        {"Store.read()", "Store"},
        {"Store.subscript.getter", "Store"},
        {"Store.load(in:)", "Store"},
        {"Store.(flush in _0123456789ABCDEF0123456789ABCDEF)()", "Store"},
        {"static Store.< infix(_:_:)", "Store"},
        {"compactAll()", ""},
        {"settings.getter", ""},
        {"-[Store save:]", "Store"},
        {"+[Store(Sync) shared]", "Store"},
        {"__14-[Store save:]_block_invoke", "Store"},
        {"store_save", ""},
        {"store_save.cold.1", ""},
        {"db::Store::save(std::string const&)", "db::Store"},
        {"db::Store<a::B>::save(int) const", "db::Store<a::B>"},
        {"void db::Store::each<int>(int)", "db::Store"},
        {"db::Store::operator()(int)", "db::Store"},
        {"db::Store::save()::$_0::operator()() const", "db::Store"},
        {"(anonymous namespace)::Store::save()", "(anonymous namespace)::Store"},
        {"db::(anonymous namespace)::Store::save()", "db::(anonymous namespace)::Store"},
        {"app::store::Store::save::h0123456789abcdef", "app::store::Store"},
        {"app::store::Store::save::{{closure}}::h0123456789abcdef", "app::store::Store"},
        {"app::store::Store::save::_$u7b$$u7b$closure$u7d$$u7d$", "app::store::Store"},
        {"<app::store::Store as core::ops::Drop>::drop", "app::store::Store"},
        {"", ""},
    };
    (void)state;
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Str type = symbol_type(str_of(cases[i][0]));
        if (str_is(type, cases[i][1]))
            continue;
        print_error("%s gives \"%.*s\"\n", cases[i][0], STR_ARG(type));
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

int run_knowledge_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_activity_has_advice_and_an_example_that_gives_it),
        cmocka_unit_test(a_symbol_gives_its_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
