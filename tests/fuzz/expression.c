/* Expressions: parsed, bound, and run on an interval. */
#include "analyzer/base/escape.h"
#include "analyzer/expr/eval.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Topic topic = {.name = {"load", 4}};
    Arena arena = {0};
    ExprError error = {0};
    Needs needs = {0};
    Str source = {(const char *)data, size};
    const Expr *syntax = expr_parse(&arena, source, &error);
    const Expr *expr =
        syntax ? expr_bind(&(Binding){.arena = &arena, .needs = &needs, .is_where = true}, syntax,
                           &error)
               : NULL;
    if (!expr == !error.message.n || error.at > size)
        abort();
    if (expr) {
        Draft draft;
        draft_reset(&draft, RECORD_SIGNPOST, NULL, 1);
        draft.record.message = STR("outcome=ok ms=12.5 user=<private> text=\"h\xC3\xA9 \xFF\" "
                                   "{\"list\":[1],\"none\":null}");
        Record *edge = record_keep(&draft, &topic), *interval = interval_new(&topic, edge, edge);
        Record *const previous[DEEPEST_PREV] = {edge};
        Input *input = &(Input){0};
        Env env = {
            .inputs = &(Inputs){.at = &input, .n = 1}, .record = interval, .previous = previous};
        expr_selects(expr, &env);
        value_write_readable(&error.message, expr_eval(expr, &env), true);
        record_unref(interval);
        record_unref(edge);
    }
    write_caret(&error.message, source, error.at);
    buf_free(&error.message);
    arena_free(&arena);
    return 0;
}
