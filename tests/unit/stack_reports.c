/* What the reader of reports puts in the model, from synthetic reports. */
#include "analyzer/import/stacks/stack_reports.h"

#include "analyzer/base/tagged.h"
#include "tests/unit/suites.h"

#define APP "Process: App [7]\n"
#define POST "Process: Post [9]\n"
#define THREAD "  Thread 0x10    2 samples (1-2)\n  2  work + 4 (App + 64) [0x1040]\n"
#define SAMPLE_TITLE "Analysis of sampling App (pid 7) every 1 millisecond\n" APP
#define SAMPLE_FRAME "      2 work  (in App) + 4  [0x1040]\n"

static const SampleSet *read_report(Evidence *evidence, const char *text) {
    assert_false(stack_reports_read_text(evidence, "report", str_of(text))->is_refused);
    assert_int_equal(evidence->profiles.sets.n, 1);
    return evidence->profiles.sets.at[0];
}

static const SampledThread *first_thread(const SampleSet *set) {
    return sample_set_process(set, 7)->threads.at[0];
}

static void owners_are_read(void **state) {
    static const struct {
        const char *words, *process;
        int32_t pid;
        uint64_t thread_id;
    } cases[] = {
        {"turnstile waiting for Post [9] thread 0x2a after 2 hops", "Post", 9, 0x2a},
        {"turnstile with priority 4 waiting for A (B) [9] [unique pid 80] thread 0x2a", "A (B)", 9,
         0x2a},
        {"turnstile waiting for Post [9] after 2 hops", "Post", 9, 0},
        {"turnstile waiting for this process", "App", 7, 0},
        {"turnstile waiting for this thread - part of a deadlock", "App", 7, 0x10},
        {"unfair lock owned by thread 0x2a", "App", 7, 0x2a},
        {"krwlock for reading owned by Post [9] thread 0x2a", "Post", 9, 0x2a},
        {"queue processed by App [7] thread 0x2a", "App", 7, 0x2a},
        {"wait4 on Post [9]", "Post", 9, 0},
        {"krwlock for writing", "", NO_PID, 0},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Evidence evidence = {0};
        char *text = format_new(APP THREAD "    1  a + 4 (App + 8) [0x1008] (blocked by %s) 1\n"
                                           "    1  b + 4 (App + 16) [0x1010]\n"
                                           "     *1  ??? (kernel + 8) [0xff08] (blocked by %s) 2\n",
                                cases[i].words, cases[i].words);
        const Profile *profile = &first_thread(read_report(&evidence, text))->untimed;
        const Blocker *blocker = profile->sightings.at[0].blocker;
        assert_int_equal(profile->sightings.n, 2);
        assert_ptr_equal(blocker, profile->sightings.at[1].blocker);
        assert_true(str_is(blocker->process, cases[i].process));
        assert_int_equal(blocker->pid, cases[i].pid);
        assert_int_equal(blocker->thread_id, cases[i].thread_id);
        free(text);
        evidence_free(&evidence);
    }
}

static void queues_are_read(void **state) {
    static const char *const reports[] = {
        SAMPLE_TITLE "    2 Thread_5   DispatchQueue_8: my (own) queue  (serial)\n" SAMPLE_FRAME,
        APP
        "  Thread 0x10    DispatchQueue \"my (own) queue\"(8)    Thread name \"x\"    2 samples\n"
        "  2  work + 4 (App + 64) [0x1040]\n",
    };
    (void)state;
    for (size_t i = 0; i < sizeof reports / sizeof *reports; i++) {
        Evidence evidence = {0};
        Buf label = {0};
        write_tagged(&label, TEXT_SECRET, STR("my (own) queue"));
        const Thread *thread = first_thread(read_report(&evidence, reports[i]))->thread;
        assert_true(str_eq(thread->queue, buf_str(&label)));
        buf_free(&label);
        evidence_free(&evidence);
    }
}

static void only_the_process_that_is_meant_is_marked(void **state) {
    static const struct {
        const char *text;
        int32_t subject, full_pool; /* pids, or 0 */
    } cases[] = {
        {APP THREAD POST THREAD, 0, 0},
        {"Command: Post\n" APP THREAD POST THREAD, 9, 0},
        {"Command: Po\nPID: 9\n" APP THREAD POST THREAD, 9, 0},
        {"Command: Post\nDispatch Thread Soft Limit Reached: 64\n" APP THREAD POST THREAD, 9, 9},
        {APP THREAD POST "Dispatch Thread Soft Limit Reached: 64\n" THREAD, 0, 9},
        {APP "Note: Workqueue exceeded its limit\n" THREAD POST THREAD, 0, 7},
        {"Command: App\nProcesses reached dispatch thread soft limit (64): Post [9]\n" APP THREAD
             POST THREAD,
         7, 9},
        {SAMPLE_TITLE "Dispatch Thread Soft Limit: 64 reached in 2 of 2 samples\n"
                      "    2 Thread_5\n" SAMPLE_FRAME,
         7, 7},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Evidence evidence = {0};
        const SampleSet *set = read_report(&evidence, cases[i].text);
        VEC_EACH (MapEntry *const, entry, set->processes.entries) {
            const Process *process = ((const SampledProcess *)(*entry)->value)->process;
            assert_int_equal(process->is_subject, process->pid == cases[i].subject);
            assert_int_equal(process->has_full_pool, process->pid == cases[i].full_pool);
        }
        assert_int_equal(sample_set_subject(set)->process->pid,
                         cases[i].subject ? cases[i].subject : 7);
        evidence_free(&evidence);
    }
}

#define UUID_A "AAAAAAAA-0000-4000-8000-000000000000"
#define UUID_B "BBBBBBBB-0000-4000-8000-000000000000"

static void images_keep_what_is_said_of_them(void **state) {
    Evidence evidence = {0};
    StackStore *store = &evidence.profiles.store;
    (void)state;
    read_report(&evidence, APP "Path: /Applications/App.app/Launcher\n"
                               "  Thread 0x1    2 samples (1-2)\n"
                               "  2  ??? (<" UUID_A "> + 16) [0x1010]\n"
                               "    2  ??? (My Kit + 32) [0x2020]\n"
                               "  Binary Images:\n"
                               "    0x1000 -    ???  ???    <" UUID_A ">\n"
                               "    0x2000 - 0x2fff  My Kit 1.0 (3)  <" UUID_B ">\n");
    const SampledThread *thread = sample_set_subject(evidence.profiles.sets.at[0])->threads.at[0];
    const Stack *stack = thread->untimed.sightings.at[0].stack;
    assert_true(stack_store_image(store, STR("Launcher"))->is_named_like_a_process);
    assert_true(str_is(stack_function(stack, 0)->uuid, UUID_A));
    assert_true(str_is(stack_function(stack, 1)->uuid, UUID_B));
    evidence_free(&evidence);
}

int run_stack_report_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owners_are_read),
        cmocka_unit_test(queues_are_read),
        cmocka_unit_test(only_the_process_that_is_meant_is_marked),
        cmocka_unit_test(images_keep_what_is_said_of_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
