#include "tests/unit/suites.h"

int main(void) {
    return run_base_tests() + run_expr_tests() + run_picker_tests() + run_statistics_tests() +
               run_split_tests() + run_stack_report_tests() + run_overrun_tests() +
               run_child_tests() + run_knowledge_tests() + run_sample_tests() +
               run_program_tests() >
           0;
}
