/* The framing of the JSON styles, and JSON lines. Every input starts inside an object. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buf input = {0};
    buf_addc(&input, '{');
    buf_add(&input, str_skip((Str){(const char *)data, size}, 1));
    harness_check_splits(buf_str(&input));
    buf_free(&input);
    return 0;
}
