/* The text styles, their neighbours and plain lines. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    harness_check_splits((Str){(const char *)data, size});
    return 0;
}
