#include "tests/unit/suites.h"

#include <math.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/quantity.h"
#include "analyzer/base/spill.h"
#include "analyzer/base/stamp.h"
#include "analyzer/base/table.h"

static void numbers_in_fields(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double number;
    } cases[] = {
        {"453 (cached)", 453},
        {"-1", -1},
        {"1.5s", 1500},
        {"1.1 s", 1100},
        {"250us", 0.25},
        {"250\u00b5s", 0.25},
        {"7ns", 7e-6},
        {"0x10", 16},
        {"1e3", 1000},
        {".5", 0.5},
        {"3m", NAN},
        {"960x640", NAN},
        {"1.2.3", NAN},
        {"", NAN},
        {"1e999", NAN},
        {"nan", NAN},
        {"1.5 seconds", 1500},
        {"3 min", 180000},
        {"2 Hours", 7200000},
        {"250\u202fms", 250},
        {"1 min 30 s", 90000},
        {"1m30s", 90000},
        {"1h 2m 3s", 3723000},
        {"250ms 3 retries", 250},
        {"3 m", NAN},
        {"3m 5 boxes", NAN},
        {"1,250,000", 1250000},
        {"-1,250.5 ms", -1250.5},
        {"1.250,5", 1250.5},
        {"1'250", 1250},
        {"1\u00a0250 ms", 1250},
        {"1,250 ms", NAN},
        {"1,5 s", NAN},
        {"1 250", NAN},
        {"1,250,00", NAN},
        {"1.250", 1.25},
        {"1:30", NAN},
        {"3/4", NAN},
        {"2 million", NAN},
        {"12 MB", 12},
        {"45%", 45},
        {"5, cached", 5},
        {"5 ms/s", 5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double number = number_in(str_of(cases[i].text));
        if (number != cases[i].number && !(isnan(number) && isnan(cases[i].number)))
            fail_msg("%s gave %g", cases[i].text, number);
    }
}

static void ids_are_exact_and_never_wrap(void **state) {
    (void)state;
    uint64_t value;
    assert_true(eat_decimal(&STR("17216892719917625070"), &value));
    assert_true(value == UINT64_C(0xEEEEB0B5B2B2EEEE));
    assert_false(eat_decimal(&STR("18446744073709551616"), &value));
    assert_false(eat_hex(&STR("10000000000000000"), &value));
    assert_true(eat_hex(&STR("00ffffffffffffffff"), &value));
    assert_true(value == UINT64_MAX);
}

static void short_texts_differ_by_any_byte(void **state) {
    (void)state;
    Str text = STR("abcdefghijklmnopqrstuvwxyz");
    char *other = str_dup(text);
    for (size_t length = 0; length <= text.n; length++)
        for (size_t changed = 0; changed < text.n; changed++) {
            other[changed] = '!';
            assert_true(str_eq_short(str_head(text, length), (Str){other, length}) ==
                        (changed >= length));
            other[changed] = text.p[changed];
        }
    free(other);
}

static void durations_for_people(void **state) {
    (void)state;
    static const double values[] = {0.412, 0.0042, 82, 131.4, 999.6, 1840, 94200, 1.2e6, 0};
    Buf out = {0};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        write_duration(&out, values[i]), buf_addc(&out, '|');
    write_measured(&out, 0, NS_PER_MS);
    assert_string_equal(buf_cstr(&out),
                        "0.41 ms|0.0042 ms|82 ms|131 ms|1 s|1.84 s|94.2 s|20 min|0 ms|<1 ms");
    buf_free(&out);
}

static void stamps(void **state) {
    (void)state;
    Stamp stamp;
    Buf out = {0};
    /* date -u -d 2026-03-02T13:02:19 +%s */
    assert_true(stamp_parse(STR("2026-03-02 14:02:19.021337+0100"), &stamp));
    assert_true(stamp.ns == INT64_C(1772456539021337000));
    stamp_write_full(&out, stamp);
    assert_string_equal(buf_cstr(&out), "2026-03-02T14:02:19.021337+01:00");
    assert_false(stamp_parse(STR("2026-02-30 14:02:19"), &stamp));
    assert_false(stamp_parse(STR("2026-03-02 24:02:19"), &stamp));
    buf_free(&out);
}

static void escapes(void **state) {
    (void)state;
    static const struct {
        Escape *escape;
        const char *text, *escaped;
    } cases[] = {
        {escape_terminal, "a\033[2J\xC2\x9B\xFF\n", "a\\x1b[2J\\x9b\uFFFD\\n"},
        {escape_terminal, "  ::error::x ##[group]", "  \\x3a:error::x \\x23#[group]"},
        {escape_json, "\"</script>\xED\xA0\x80", "\"\\\"\\u003c/script>\uFFFD\uFFFD\uFFFD\""},
        {escape_xml, "<a b='&'>\001", "&lt;a b=&#39;&amp;&#39;&gt;\\x01"},
        {escape_markdown, "#1 gh-2 a/b#3 @me a@b.c",
         "#&#8203;1 gh-&#8203;2 a/b#&#8203;3 @&#8203;me a@&#8203;b.c"},
        {escape_markdown, "WWW.x.com https://x", "WWW&#8203;.x.com https:&#8203;//x"},
        {escape_markdown, ":smile::+1: :100:", ":&#8203;smile::&#8203;+1: :&#8203;100:"},
        {escape_markdown, "14:02:19.021 A.swift:40 drop(into:) C# 1.5 %",
         "14:02:19.021 A.swift:40 drop(into:) C# 1.5 %"},
        {escape_markdown, "a|[b](c)<i>\n", "a\\|\\[b\\](c)&lt;i&gt;\\n"},
        {escape_csv, "=1,\"a\"", "\"'=1,\"\"a\"\"\""},
        {escape_github_property, "a:b,%\n", "a%3Ab%2C%25%0A"},
        {escape_shell, "it's $x", "'it'\\''s $x'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buf out = {0};
        cases[i].escape(&out, str_of(cases[i].text));
        assert_string_equal(buf_cstr(&out), cases[i].escaped);
        buf_free(&out);
    }
}

/* From Unicode's East Asian widths and general categories. */
static void widths(void **state) {
    (void)state;
    assert_int_equal(utf8_width(STR("a\u6f22")), 1 + 2);
    assert_int_equal(utf8_width(STR("\u2705")), 2);       /* an emoji among the dingbats */
    assert_int_equal(utf8_width(STR("\U0001F700")), 1);   /* a narrow sign among the emoji */
    assert_int_equal(utf8_width(STR("\u0e01\u0e34")), 1); /* a Thai letter and its mark */
    assert_int_equal(utf8_width(STR("\xE6\xBC")), 2);     /* each byte of a cut character */
    assert_int_equal(utf8_fit(STR("\u2705\u2705"), 3).n, strlen("\u2705"));
}

static void a_spill_holds_more_than_its_memory(void **state) {
    (void)state;
    enum { COUNT = 100000, STRIDE = 11 };
    Spill *spill = spill_new((size_t)64 * 1024);
    for (uint64_t i = 0; i < COUNT; i++)
        spill_write(spill, i * STRIDE, KEY_OF(i));
    uint64_t seed = 1, found;
    for (int tries = 0; tries < 2000; tries++) {
        uint64_t i = next_random(&seed) % COUNT;
        spill_read(spill, i * STRIDE, &found, sizeof found);
        assert_int_equal(found, i);
    }
    spill_read(spill, UINT64_C(1) << 40, &found, sizeof found);
    assert_int_equal(found, 0);
    assert_null(spill_error(spill));
    spill_free(spill);
}

static void recent_remembers_its_cap_and_forgets_the_rest(void **state) {
    (void)state;
    Recent recent = {.cap = 100};
    for (uint64_t i = 0; i < 1050; i++)
        assert_false(recent_repeats(&recent, hash_mix(i, 1)));
    assert_true(recent_repeats(&recent, hash_mix(950, 1)));
    assert_false(recent_repeats(&recent, hash_mix(0, 1)));
    recent_free(&recent);
}

int run_base_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_in_fields),
        cmocka_unit_test(ids_are_exact_and_never_wrap),
        cmocka_unit_test(short_texts_differ_by_any_byte),
        cmocka_unit_test(durations_for_people),
        cmocka_unit_test(stamps),
        cmocka_unit_test(escapes),
        cmocka_unit_test(widths),
        cmocka_unit_test(a_spill_holds_more_than_its_memory),
        cmocka_unit_test(recent_remembers_its_cap_and_forgets_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
