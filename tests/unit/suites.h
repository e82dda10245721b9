/* Each file of unit tests runs its own group, and gives the number that failed. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

int run_overrun_tests(void);
int run_base_tests(void);
int run_child_tests(void);
int run_expr_tests(void);
int run_knowledge_tests(void);
int run_picker_tests(void);
int run_program_tests(void);
int run_statistics_tests(void);
int run_sample_tests(void);
int run_split_tests(void);
int run_stack_report_tests(void);

/* Seeded, and the same on every system. */
static inline uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}
