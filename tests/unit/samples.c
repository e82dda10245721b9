/* Timed samples: how they are stored, and which are. */
#include "tests/unit/suites.h"

#include "analyzer/import/xctrace/sampling.h"

enum { THREADS = 3000, TURNS = 100, WAIT_NS = 700 };

/* In turn N, thread T has a sample at N * THREADS + T. In odd turns it is a wait. */
static int64_t ns_inside(int64_t thread, int64_t from_ns, int64_t to_ns) {
    int64_t total_ns = 0;
    for (int64_t turn = 0; turn < TURNS; turn++) {
        int64_t start_ns = turn * THREADS + thread;
        int64_t end_ns = start_ns + (turn % 2 ? WAIT_NS : 1);
        total_ns += MAX_OF(MIN_OF(end_ns, to_ns) - MAX_OF(start_ns, from_ns), 0);
    }
    return total_ns;
}

static void any_stretch_of_any_thread_is_found(void **state) {
    (void)state;
    StackStore store = {0};
    stack_store_stack(&store, &(FrameList){0});
    SampleSet *set = sample_set_new(&store, true);
    const Process process = {.pid = 7};
    for (int64_t ns = 0; ns < (int64_t)THREADS * TURNS; ns++) {
        SampledThread *thread = sample_set_thread(set, &process, (uint64_t)ns % THREADS, STR("t"));
        bool is_wait = ns / THREADS % 2;
        thread->period_ns = 1;
        sample_set_add(
            set, thread,
            (TimedSample){.time_ns = ns, .length_ns = is_wait ? WAIT_NS : 1, .is_spread = is_wait});
    }
    sample_set_seal(set);
    assert_int_equal(set->spill_bytes, sizeof(TimedSample) * THREADS * TURNS);
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        uint64_t id = next_random(&seed) % 3 * (THREADS / 2 - 1);
        const SampledThread *thread = sampled_process_thread(sample_set_process(set, 7), id);
        assert_true(thread->chunks.n > 2);
        /* The ends are at a sample's own, or just beside them. */
        int64_t ends[2];
        uint64_t turn = next_random(&seed) % TURNS;
        for (size_t i = 0; i < 2; i++) {
            turn += next_random(&seed) % 2;
            ends[i] = (int64_t)(turn * THREADS + id + next_random(&seed) % 2 * WAIT_NS);
            ends[i] += (int64_t)(next_random(&seed) % 3) - 1;
        }
        int64_t total_ns = 0;
        for (SampleWalk walk = sample_walk(thread, ends[0], ends[1]); sample_walk_next(&walk);)
            total_ns += walk.length_ns;
        assert_int_equal(total_ns, ns_inside((int64_t)id, ends[0], ends[1]));
    }
    sample_set_free(set);
    stack_store_free(&store);
}

/* Bit N is set if the process with pid N keeps its samples. */
static unsigned pids_kept_for(Str wanted) {
    const Process processes[] = {{.name = STR("xpcproxy"), .pid = 1},
                                 {.name = STR("daemon"), .pid = 2},
                                 {.name = STR("App"), .pid = 1},
                                 {.pid = 3}};
    StackStore store = {0};
    const StrList names = {.at = &wanted, .n = 1};
    Sampling *sampling = sampling_new(&store, &names);
    SampleRow rows[COUNT_OF(processes)];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rows[i] = (SampleRow){.time_ns = (int64_t)i * NS_PER_MS,
                              .weight = NS_PER_MS,
                              .process = processes[i],
                              .thread_title = STR("t"),
                              .stack = stack_store_stack(&store, &(FrameList){0})};
        sampling_survey(sampling, &rows[i]);
    }
    sampling_settle(sampling, 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        sampling_add(sampling, &rows[i]);
    SampleSet *set = sampling_finish(sampling);
    assert_true(str_is(sample_set_process(set, 2)->process->name, "daemon"));
    unsigned kept = 0;
    for (int32_t pid = 1; pid <= 3; pid++) {
        SampleWalk walk = sample_walk(sample_set_process(set, pid)->threads.at[0], 0, NS_PER_S);
        kept |= (unsigned)sample_walk_next(&walk) << pid;
    }
    sample_set_free(set);
    sampling_free(sampling);
    stack_store_free(&store);
    return kept;
}

static void other_processes_keep_only_their_names(void **state) {
    (void)state;
    assert_int_equal(pids_kept_for(STR("App")), 1 << 1 | 1 << 3);
    assert_int_equal(pids_kept_for(STR("2")), 1 << 2 | 1 << 3);
    assert_int_equal(pids_kept_for(STR("Unsampled")), 1 << 1 | 1 << 2 | 1 << 3);
}

int run_sample_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stretch_of_any_thread_is_found),
        cmocka_unit_test(other_processes_keep_only_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
