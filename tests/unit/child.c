#include "tests/unit/suites.h"

#include <signal.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"

static Child start_script(const char *script, ChildPlan plan) {
    TextList argv = {0};
    Buf error = {0};
    Child child;
    argv_add(&argv, "/bin/sh");
    argv_add(&argv, "-c");
    argv_add(&argv, script);
    assert_true(child_start(&child, &argv, plan, &error));
    text_list_free(&argv);
    return child;
}

static void both_texts_and_the_status(void **state) {
    (void)state;
    for (ChildRoute route = CHILD_TO_TEXT; route <= CHILD_TO_FILE; route++) {
        ChildPlan plan = {.out = route, .err = route, .text_limit = 4};
        Child child = start_script("printf out; printf errors >&2; exit 3", plan);
        assert_int_equal(child_wait(&child), 3);
        assert_string_equal(buf_cstr(&child.out.text), "out");
        assert_string_equal(buf_cstr(&child.err.text), "erro");
        child_free(&child);
    }
}

static void more_than_a_pipe_holds_goes_both_ways(void **state) {
    (void)state;
    Buf input = {0};
    for (int i = 0; i < 100000; i++)
        buf_printf(&input, "%d\n", i);
    Child child = start_script("cat", (ChildPlan){.input = buf_str(&input)});
    assert_int_equal(child_wait(&child), 0);
    assert_true(str_eq(buf_str(&child.out.text), buf_str(&input)));
    child_free(&child);
    buf_free(&input);
}

static void a_missing_program(void **state) {
    (void)state;
    TextList argv = {0};
    Buf error = {0};
    Child child;
    argv_add(&argv, "/no/such/program");
    child_start(&child, &argv, (ChildPlan){0}, &error);
    assert_int_equal(child_wait(&child), CHILD_CANNOT_RUN);
    child_free(&child);
    buf_free(&error);
    text_list_free(&argv);
}

static void a_deaf_child_is_killed_after_its_grace(void **state) {
    (void)state;
    char byte;
    Child child = start_script("trap '' TERM; echo; sleep 60", (ChildPlan){0});
    int fd = child_take_output(&child);
    assert_int_equal(file_read_some(fd, &byte, 1), 1);
    child_stop(&child, SIGTERM, 20 * NS_PER_MS);
    assert_int_equal(child_wait(&child), 128 + SIGKILL);
    child_free(&child);
    close(fd);
}

/* The pipe ends when its last writer does. */
static void leftovers_end_unless_they_are_spared(void **state) {
    (void)state;
    char byte;
    for (int is_spared = 0; is_spared < 2; is_spared++) {
        ChildPlan plan = {.spares_leftovers = is_spared};
        Child child = start_script("(sleep 60; echo) &", plan);
        int fd = child_take_output(&child);
        assert_int_equal(child_wait(&child), 0);
        if (is_spared) {
            assert_int_equal(kill(-child.pid, 0), 0);
            child_kill(&child);
        }
        assert_int_equal(file_read_some(fd, &byte, 1), 0);
        child_free(&child);
        close(fd);
    }
}

int run_child_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_texts_and_the_status),
        cmocka_unit_test(more_than_a_pipe_holds_goes_both_ways),
        cmocka_unit_test(a_missing_program),
        cmocka_unit_test(a_deaf_child_is_killed_after_its_grace),
        cmocka_unit_test(leftovers_end_unless_they_are_spared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
