/* Rule files: loaded, and run on the logs of their own tests. */
#include "rules/load/load.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    RuleSet rules = {0};
    Buf out = {0};
    bool loaded =
        ruleset_add_text(&rules, "fuzz.yaml", (Str){(const char *)data, size}, true, &out);
    if (loaded == (out.n > 0))
        abort();
    if (loaded && ruleset_finish(&rules, &(StrList){0}, &(StrList){0}, &out)) {
        VEC_EACH (const RuleTest, test, rules.files.at[0]->tests) {
            for (const OutputFormat *format = output_formats; format->name; format++) {
                out.n = 0;
                if (format->print || format->report)
                    harness_stream((Job){&rules, format}, test->log, test->log.n, &out);
            }
            harness_stream((Job){.rules = &rules}, test->log, 100, NULL);
        }
    }
    ruleset_free(&rules);
    buf_free(&out);
    return 0;
}
