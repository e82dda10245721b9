/* Each case is an expression and what it gives on one interval; "?" is unknown. */
#include "tests/unit/suites.h"

#include "analyzer/expr/bind.h"
#include "analyzer/expr/eval.h"

typedef struct {
    const char *source, *expected;
} Case;

static Record *edge_at(const Topic *topic, int64_t ms, Edge edge, const char *message) {
    Draft draft;
    draft_reset(&draft, RECORD_SIGNPOST, NULL, 1);
    draft_set_stamp(&draft, (Stamp){ms * NS_PER_MS, 0, STAMP_ZONED, 3});
    draft.record.edge = (uint8_t)edge;
    draft.record.pid = 7;
    draft.record.level = LEVEL_ERROR;
    draft.record.process_path = STR("/Applications/Caf\u00e9.app/Caf\u00e9");
    draft.record.message = str_of(message);
    return record_keep(&draft, topic);
}

static void check(const Case *cases, size_t count, bool selecting) {
    const Topic topic = {.subsystem = STR("com.example.app"), .name = STR("load")};
    Record *begin = edge_at(
        &topic, 1000, EDGE_BEGIN,
        "n=1 kind=late read ms=83.1, id=000000001e10 same=1e10 user=<private> name=mine flag=YES");
    Record *end = edge_at(&topic, 1250, EDGE_END,
                          "n=2; title=\"a b=\\\"c\\\"\" size=453 (cached) wait=1.5s "
                          "{\"disk\":{\"id\":3},\"none\":null}");
    Record *interval = interval_new(&topic, begin, NULL);
    interval_close(interval, PAIRING_PAIRED, end, end->time_ns);
    Record *const previous[DEEPEST_PREV] = {begin};
    for (size_t i = 0; i < count; i++) {
        Arena arena = {0};
        ExprError error = {0};
        Needs needs = {0};
        const Expr *syntax = expr_parse(&arena, str_of(cases[i].source), &error);
        const Expr *expr =
            syntax ? expr_bind(&(Binding){.arena = &arena, .needs = &needs}, syntax, &error) : NULL;
        if (expr) {
            Value value = expr_eval(
                expr, &(Env){.record = interval, .previous = previous, .selecting = selecting});
            value_write(&error.message, value_is_known(value) ? value : value_text(STR("?")));
        }
        if (expr ? !str_is(buf_str(&error.message), cases[i].expected)
                 : strlen(cases[i].expected) < 6 ||
                       !str_has(buf_str(&error.message), cases[i].expected))
            fail_msg("%s gave %s, not %s", cases[i].source, buf_cstr(&error.message),
                     cases[i].expected);
        buf_free(&error.message);
        arena_free(&arena);
    }
    record_unref(interval);
    record_unref(begin);
    record_unref(end);
}

#define CHECK(selecting, ...)                      \
    do {                                           \
        (void)state;                               \
        static const Case cases[] = {__VA_ARGS__}; \
        check(cases, COUNT_OF(cases), selecting);  \
    } while (0)

static void fields(void **state) {
    CHECK(false, {"n", "2"}, {"begin.n", "1"}, {"kind", "late read"}, {"ms", "83.1"},
          {"title", "a b=\"c\""}, {"size + 1", "454"}, {"wait + 0", "1500"}, {"disk.id", "3"},
          {"name", "load"}, {"fields.name", "mine"}, {"duration", "250"}, {"time - start", "250"},
          {"process", "Caf\u00e9"}, {"pairing", "paired"}, {"prev(n)", "1"}, {"prev(prev(n))", "?"},
          {"id", "000000001e10"}, {"id == same", "false"}, {"id == 1e10", "true"},
          {"flag == true", "true"}, {"outcome", "?"});
}

static void operators(void **state) {
    CHECK(false, {"1 + 2 * 3 - -4 / 2", "9"}, {"2m + 3s + 250us", "123000.25"},
          {"true OR false AND false", "true"}, {"not n == 1 && !false", "true"},
          {"n in {1, 2}", "true"}, {"n BETWEEN {3, 4}", "false"}, {"n <> 2", "false"},
          {"none ?? 1 + 1 == 2", "true"}, {"if(n == 1, 'a', n == 2, 'b', 'c')", "b"},
          {"abs(1 - n)", "1"}, {"'read' IN kind", "true"}, {"messageType == error", "true"},
          {"messageType == 16", "true"}, {"messageType IN {fault, 'Error'}", "true"});
}

static void text_operators(void **state) {
    CHECK(false, {"kind CONTAINS 'e r'", "true"}, {"kind BEGINSWITH 'Late'", "false"},
          {"kind BEGINSWITH[c] 'Late'", "true"}, {"kind ENDSWITH[c] 'READ'", "true"},
          {"kind LIKE 'l?te*'", "true"}, {"kind LIKE 'late'", "false"},
          {"kind LIKE 'l.*'", "false"}, {"kind MATCHES 'late|x'", "false"},
          {"kind MATCHES 'late|late\\\\s\\w+'", "true"}, {"process ==[c] 'CAF\u00c9'", "true"},
          {"process ==[c] 'cafe'", "false"}, {"process ==[cd] 'cafe'", "true"},
          {"process IN[cd] {'x', 'CAFE'}", "true"}, {"'\u017e\u0141\u00ff' ==[d] 'zLy'", "true"},
          {"pid CONTAINS 7", "true"});
}

/* U+0218 is S with U+0326, a comma below. U+1EC7 is e with U+0323 and U+0302. */
static void folding(void **state) {
    CHECK(false, {"'\u0218tefan' ==[cd] 'stefan'", "true"},
          {"'S\u0326tefan' ==[cd] 'stefan'", "true"}, {"'stefan' ==[cd] '\u0218TEFAN'", "true"},
          {"'\u0218tefan' !=[cd] 'stefan'", "false"}, {"'\u0218tefan' ==[d] 'stefan'", "false"},
          {"'\u0218tefan' ==[c] 'stefan'", "false"}, {"'S\u0326' ==[c] '\u0219'", "true"},
          {"'\u0218' ==[c] 's\u0326'", "true"}, {"'S\u0326' LIKE '\u0218'", "false"},
          {"'S\u0326' BEGINSWITH[c] 's'", "false"}, {"'e\u0302\u0323' ==[c] '\u1ec7'", "true"},
          {"'Nguy\u1ec5n' CONTAINS[d] 'uyen'", "true"},
          {"'\u0218tefan' BEGINSWITH[cd] 'st'", "true"}, {"'Bra\u0219' ENDSWITH[d] 'as'", "true"},
          {"'\u0218tefan' IN[cd] {'x', 'stefan'}", "true"}, {"'S\u0326t' LIKE[c] '?T'", "true"},
          {"'\u0218tefan' LIKE[cd] 'st*'", "true"}, {"'\u0218tefan' MATCHES[cd] 's\\S+'", "true"},
          {"'s\u0326t' MATCHES[c] '\u0218\\S'", "true"}, {"'\u0386' ==[cd] '\u03b1'", "true"},
          {"'Stra\u00dfe' ==[c] 'STRASSE'", "true"},
          {"'\u0141\u00f3d\u017a' ==[cd] 'lodz'", "true"}, {"'\u01fe' ==[d] 'O'", "true"},
          {"'\xFF\u0218t' ENDSWITH[cd] 'st'", "true"},
          {"'\ud55c' BEGINSWITH[d] '\ud558'", "false"});
}

static void unknown_spreads(void **state) {
    CHECK(false, {"missing + 1", "?"}, {"missing == 1", "?"}, {"missing != 1", "?"},
          {"none > 0", "?"}, {"1 / 0", "?"}, {"user == 'a'", "?"}, {"missing == nil", "true"},
          {"user == nil", "true"}, {"n != nil", "true"}, {"false AND missing", "false"},
          {"missing OR true", "true"}, {"missing AND true", "?"}, {"NOT missing", "?"},
          {"if(missing, 1, 2)", "?"}, {"if(false, 1)", "?"}, {"kind > 1", "?"},
          {"user ?? 'hidden'", "hidden"});
}

static void an_absent_field_selects_as_in_log(void **state) {
    CHECK(true, {"missing == 1", "false"}, {"missing != 1", "true"}, {"NOT missing", "true"},
          {"NOT (sender CONTAINS 'x')", "true"}, {"category == ''", "true"}, {"missing > 1", "?"},
          {"user != 'a'", "?"});
}

static void mistakes(void **state) {
    CHECK(false, {"1 +", "ends here"}, {"1 < n < 3", "do not chain"}, {"'open", "no closing"},
          {"5min", "unknown unit"}, {"n NOT IN {1}", "put NOT first"},
          {"kind CONTAIN 'a'", "did you mean \"CONTAINS\""}, {"avg(n)", "\"mean\""},
          {"count()", "is an aggregate"}, {"kind MATCHES '('", "bad regular expression"},
          {"n BETWEEN {1}", "two bounds"}, {"abs(1, 2)", "abs(x)"}, {"per.n", "has `per`"});
}

int run_expr_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields),          cmocka_unit_test(operators),
        cmocka_unit_test(text_operators),  cmocka_unit_test(folding),
        cmocka_unit_test(unknown_spreads), cmocka_unit_test(an_absent_field_selects_as_in_log),
        cmocka_unit_test(mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
