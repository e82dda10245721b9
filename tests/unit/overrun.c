/* A scripted stall, sampled with every attach time and every kind of work around it. No real time
 * passes: the report that `sample` would write is built from the script. */
#include "tests/unit/suites.h"

#include "analyzer/import/stacks/report_lines.h"
#include "analyzer/import/stacks/stack_reports.h"
#include "triggers/sample_reading.h"

typedef struct {
    const char *function, *leaf, *class;
} Task;

static const Task idle = {0};
static const Task tasks[] = {
    {"Writer.save()", "fsync  (in libsystem_kernel.dylib)", "file-io"},
    {"Lane.body.getter", "AG::Graph::update()  (in AttributeGraph)", "swiftui"},
    {"Cache.get()", "__psynch_mutexwait  (in libsystem_kernel.dylib)", "locks"},
    {"Cards.sort()", "memcmp  (in libsystem_platform.dylib)", "cpu"},
    {"Index.flush()", "fsync  (in libsystem_kernel.dylib)", "file-io"},
};

enum { ASKED_MS = 10000 };

/* Times are milliseconds from when `sample` was started. The stall is the interval. */
typedef struct {
    const Task *before, *stall, *after;
    int before_ms, stall_ms, after_ms, attach_ms;
    int tail_ms;   /* of `after`, which is still inside the interval */
    int lag_ms;    /* by which the log is late */
    int quit_ms;   /* when watching and the sample are stopped, if that is not 0 */
    bool reads_on; /* in the log after that, as after Ctrl-C and not after SIGTERM */
    bool stops_at_end, is_dated, is_dated_at_launch;
} Script;

static int interval_ms(const Script *script) {
    return script->stall_ms + script->tail_ms;
}

static int end_heard_ms(const Script *script) {
    enum { LEAST_LAG_MS = 8 };
    return script->before_ms + interval_ms(script) + LEAST_LAG_MS + script->lag_ms;
}

static int stop_ms(const Script *script) {
    return script->quit_ms ? MIN_OF(script->quit_ms, end_heard_ms(script)) : end_heard_ms(script);
}

/* How far into the script the log has got when the sample is judged. */
static int heard_ms(const Script *script) {
    return script->reads_on ? stop_ms(script) : MAX_OF(stop_ms(script) - script->lag_ms, 1);
}

static bool stays_open(const Script *script) {
    return heard_ms(script) < script->before_ms + interval_ms(script);
}

static int window_end_ms(const Script *script) {
    if (script->stops_at_end)
        return MAX_OF(stop_ms(script), script->attach_ms + 2);
    return script->attach_ms + ASKED_MS;
}

static int sampled_ms(const Script *script, int from_ms, int length_ms) {
    int shared =
        MIN_OF(from_ms + length_ms, window_end_ms(script)) - MAX_OF(from_ms, script->attach_ms);
    return MAX_OF(shared, 0);
}

/* Ticks come more slowly than asked. */
static int ticks_in(int ms) {
    return ms * 85 / 100;
}

static int add_task(Buf *out, const Task *task, int ticks) {
    if (task == &idle || !ticks)
        return 0;
    buf_printf(out, "    +   %d %s  (in App) + 4  [0x1]  File.swift:7\n", ticks, task->function);
    buf_printf(out, "    +     %d %s + 4  [0x2]\n", ticks, task->leaf);
    return ticks;
}

static void write_report(Buf *out, const Script *script) {
    int stall_end_ms = script->before_ms + script->stall_ms;
    int all = MAX_OF(ticks_in(window_end_ms(script) - script->attach_ms), 1), busy = 0;
    buf_adds(out, "Analysis of sampling App (pid 7) every 1 millisecond\n");
    if (script->is_dated)
        buf_printf(out, "Date/Time: 1970-01-01 00:00:%06.3f +0000\n",
                   script->is_dated_at_launch ? 0.02 : script->attach_ms / 1000.0);
    buf_printf(out, "    %d Thread_1: Main Thread\n    + %d start  (in dyld) + 4  [0x0]\n", all,
               all);
    busy += add_task(out, script->before, ticks_in(sampled_ms(script, 0, script->before_ms)));
    busy += add_task(out, script->stall,
                     ticks_in(sampled_ms(script, script->before_ms, script->stall_ms)));
    busy +=
        add_task(out, script->after, ticks_in(sampled_ms(script, stall_end_ms, script->after_ms)));
    buf_printf(out, "    +   %d __CFRunLoopServiceMachPort  (in CoreFoundation) + 4  [0x3]\n",
               all - busy);
    buf_printf(out, "    +     %d mach_msg2_trap  (in libsystem_kernel.dylib) + 4  [0x4]\n",
               all - busy);
    buf_adds(out, "Binary Images:\n");
}

static ActionResult play(const Script *script, Knowledge *knowledge) {
    ActionResult action = {0};
    int ran_ms = script->stops_at_end ? stop_ms(script) : window_end_ms(script);
    int end_ms = stays_open(script) ? heard_ms(script) : script->before_ms + interval_ms(script);
    SampleReading reading = {
        .classifier = {.guide.knowledge = knowledge},
        .times = {.ran_ns = ran_ms * NS_PER_MS,
                  .asked_ns = ASKED_MS * NS_PER_MS,
                  .was_stopped = script->stops_at_end},
        .interval = {.name = STR("stall"),
                     .pid = 7,
                     .start_ns = script->before_ms * NS_PER_MS,
                     .end_ns = end_ms * NS_PER_MS,
                     .is_open = stays_open(script)},
        .follows_interval = script->stops_at_end,
        .action = &action,
    };
    Buf report = {0};
    write_report(&report, script);
    assert_false(stack_reports_read_text(&reading.evidence, "s", buf_str(&report))->is_refused);
    sample_find_stretch(&reading);
    sample_conclude(&reading);
    buf_free(&report);
    return action;
}

/* Whether work of another kind was sampled for long enough to fill half of the sampled stall. */
static bool has_other_account(const Script *script, int inside_ms) {
    int before_ms = script->before == &idle ? 0 : sampled_ms(script, 0, script->before_ms);
    int after_ms = script->after == &idle
                       ? 0
                       : sampled_ms(script, script->before_ms + script->stall_ms, script->after_ms);
    return (before_ms + after_ms + 5) * 2 >= inside_ms;
}

typedef struct {
    size_t named, withheld, missed;
} Counts;

static void check(const Script *script, Knowledge *knowledge, Counts *counts) {
    ActionResult action = play(script, knowledge);
    int inside_ms = sampled_ms(script, script->before_ms, script->stall_ms);
    if (action_has_cause(&action)) {
        assert_true(str_is(action.cause->cause.blame.culprit.function, script->stall->function));
        assert_true(str_is(overview_name(action.stacks), script->stall->class));
        if (!strcmp(action_label(&action), "CAUSE"))
            assert_true(inside_ms * 2 >= script->stall_ms);
        counts->named++;
    } else {
        assert_true(inside_ms < 300 || has_other_account(script, inside_ms));
        counts->withheld++;
    }
    if (!inside_ms) {
        assert_non_null(strstr(action.message, "spwatch trace --process 7"));
        counts->missed++;
    }
    action_free(&action);
}

#define PICK(array, state) ((array)[next_random(state) % COUNT_OF(array)])

static const Task *other_task(const Task *stall, uint64_t *random) {
    const Task *task = &PICK(tasks, random);
    return task == stall ? &idle : task;
}

static void no_script_gets_a_wrong_cause(void **state) {
    static const int lengths[] = {100, 280, 400, 800, 1200, 1840, 2600, 5000};
    static const int around[] = {0, 0, 60, 400, 1000, 3000};
    (void)state;
    Arena arena = {0};
    Knowledge *knowledge = knowledge_new(&arena);
    Counts counts = {0};
    uint64_t random = 13;
    for (int i = 0; i < 5000; i++) {
        Script script = {.stall = &PICK(tasks, &random)};
        script.before = other_task(script.stall, &random);
        script.after = other_task(script.stall, &random);
        script.before_ms = PICK(around, &random);
        script.stall_ms = PICK(lengths, &random);
        script.after_ms = PICK(around, &random);
        script.attach_ms = 300 + (int)(next_random(&random) % 1701);
        script.stops_at_end = !script.before_ms && next_random(&random) % 2;
        script.is_dated = next_random(&random) % 4;
        script.is_dated_at_launch = next_random(&random) % 4 == 0;
        check(&script, knowledge, &counts);
    }
    assert_true(counts.named > 1000 && counts.withheld > 1000 && counts.missed > 500);
    arena_free(&arena);
}

/* Whether the log showed so much of a busy stall that later work cannot have outweighed it. */
static bool must_be_named(const Script *script) {
    int shown_ms = stop_ms(script) - script->lag_ms - script->attach_ms;
    return script->stall != &idle && shown_ms >= 500 + 4 * script->lag_ms;
}

static void neither_lag_nor_a_stop_gets_a_wrong_cause(void **state) {
    static const int lengths[] = {400, 800, 1200, 2000, 3000, 4000, 6000, 7500};
    static const int later[] = {0, 400, 1000, 20000}, lags[] = {0, 100, 300, 1000, 2000};
    (void)state;
    Arena arena = {0};
    Knowledge *knowledge = knowledge_new(&arena);
    size_t named = 0;
    uint64_t random = 25;
    for (int i = 0; i < 3000; i++) {
        Script script = {.before = &idle, .stops_at_end = true};
        script.stall = i % 3 ? &PICK(tasks, &random) : &idle;
        script.after = other_task(script.stall, &random);
        script.stall_ms = PICK(lengths, &random);
        script.after_ms = PICK(later, &random);
        script.lag_ms = PICK(lags, &random);
        script.attach_ms = 300 + (int)(next_random(&random) % 1701);
        script.quit_ms = i % 2 ? 1 + (int)(next_random(&random) % 6000) : 0;
        script.reads_on = i % 4 == 1;
        script.is_dated = next_random(&random) % 4;
        script.is_dated_at_launch = next_random(&random) % 4 == 0;
        ActionResult action = play(&script, knowledge);
        if (action_has_cause(&action)) {
            assert_non_null(script.stall->function);
            assert_true(str_is(action.cause->cause.blame.culprit.function, script.stall->function));
            named++;
        } else {
            assert_false(must_be_named(&script));
        }
        action_free(&action);
    }
    assert_true(named > 500);
    arena_free(&arena);
}

/* Whatever ran before or after an idle pause is at most presumed, and the line says so. */
static void an_idle_pause_gets_no_plain_cause(void **state) {
    (void)state;
    Arena arena = {0};
    Knowledge *knowledge = knowledge_new(&arena);
    size_t presumed = 0;
    for (int pause_ms = 100; pause_ms <= 3000; pause_ms += 60) {
        for (int work_ms = 100; work_ms <= 4000; work_ms += 100) {
            Script script = {.before = &idle,
                             .stall = &idle,
                             .after = &tasks[1],
                             .before_ms = 3000,
                             .stall_ms = pause_ms,
                             .after_ms = work_ms,
                             .attach_ms = 500,
                             .is_dated = true};
            ActionResult action = play(&script, knowledge);
            if (action_has_cause(&action)) {
                assert_true(action.cause->cause.is_presumed);
                assert_string_not_equal(action_label(&action), "CAUSE");
                assert_non_null(strstr(action.message, "`until: end`"));
                presumed++;
            }
            action_free(&action);
        }
    }
    assert_true(presumed > 100);
    arena_free(&arena);
}

/* The interval is mostly writing, and ends with some rendering. */
static void the_tail_of_a_stall_is_never_its_cause(void **state) {
    (void)state;
    Arena arena = {0};
    Knowledge *knowledge = knowledge_new(&arena);
    size_t partial = 0;
    for (int i = 0; i < 2 * 171 * 8; i++) {
        Script script = {.before = &idle,
                         .stall = &tasks[0],
                         .after = &tasks[1],
                         .stall_ms = 800 + 300 * (i % 8),
                         .after_ms = 400,
                         .tail_ms = 400,
                         .attach_ms = 300 + 10 * (i / 16),
                         .stops_at_end = true,
                         .is_dated = true,
                         .is_dated_at_launch = i / 8 % 2};
        ActionResult action = play(&script, knowledge);
        int inside_ms = sampled_ms(&script, 0, interval_ms(&script));
        assert_true(action.sampled_ms <= inside_ms + 10);
        if (action_has_cause(&action) && !str_is(overview_name(action.stacks), "file-io")) {
            assert_true(inside_ms >= 250);
            assert_string_equal(action_label(&action), "likely");
            assert_non_null(strstr(action.message, "under half of the whole"));
            partial++;
        }
        action_free(&action);
    }
    assert_true(partial > 100);
    arena_free(&arena);
}

static void the_two_that_went_wrong(void **state) {
    (void)state;
    Arena arena = {0};
    Knowledge *knowledge = knowledge_new(&arena);
    Script write_then_render = {.before = &idle,
                                .stall = &tasks[0],
                                .after = &tasks[1],
                                .stall_ms = 800,
                                .after_ms = 400,
                                .attach_ms = 500,
                                .is_dated = true};
    ActionResult action = play(&write_then_render, knowledge);
    assert_false(action_has_cause(&action));
    assert_non_null(strstr(action.message, "Writer.save() (file-io), about 300 ms"));
    assert_non_null(strstr(action.message, "Lane.body.getter (swiftui), about 400 ms"));
    action_free(&action);

    Script short_in_long = {.before = &idle,
                            .stall = &tasks[0],
                            .after = &idle,
                            .before_ms = 3000,
                            .stall_ms = 280,
                            .attach_ms = 500,
                            .is_dated = true};
    action = play(&short_in_long, knowledge);
    assert_true(str_is(overview_name(action.stacks), "file-io"));
    assert_true(action.cause->cause.blame.culprit.share > 0.99);
    action_free(&action);
    arena_free(&arena);
}

static void a_report_may_be_dated_by_a_twelve_hour_clock(void **state) {
    static const struct {
        const char *text;
        int64_t hour;
    } dates[] = {{"12:00:00.000 AM", 0}, {"1:00:00.000 AM", 1},        {"12:00:00.000 PM", 12},
                 {"2:00:00.000 PM", 14}, {"11:00:00.000\u202fPM", 23}, {"14:00:00.000", 14}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(dates); i++) {
        char *text = format_new("1970-01-01 %s +0000", dates[i].text);
        assert_int_equal(report_date_of(str_of(text)).ns, dates[i].hour * 3600 * NS_PER_S);
        free(text);
    }
}

int run_overrun_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_script_gets_a_wrong_cause),
        cmocka_unit_test(neither_lag_nor_a_stop_gets_a_wrong_cause),
        cmocka_unit_test(an_idle_pause_gets_no_plain_cause),
        cmocka_unit_test(the_tail_of_a_stall_is_never_its_cause),
        cmocka_unit_test(the_two_that_went_wrong),
        cmocka_unit_test(a_report_may_be_dated_by_a_twelve_hour_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
