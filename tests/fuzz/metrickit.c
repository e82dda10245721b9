/* MetricKit's diagnostics. The reader is that of sample.c, with other seeds. */
#include "tests/fuzz/stacks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_stack_report((Str){(const char *)data, size});
    return 0;
}
