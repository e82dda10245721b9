#include "analyzer/import/stacks/localised_duration.h"

#include <math.h>

#include "analyzer/base/number.h"

/* By how their names start. The first that fits is taken. */
static const struct {
    double ms;
    const char *starts[20];
} units[] = {
    {1, {"ms", "mil", "Mil", "мс", "毫秒", "ミリ秒", "밀리초"}},
    {60000, {"min", "Min", "мин", "分", "분"}},
    {1000, {"s", "S", "с", "秒", "초", "ث", "שנ", "δ", "วิ", "से", "dtk", "detik", "giây", "mp"}},
};

static bool eat_any(Str *text, const char *const *words) {
    while (*words && !str_eat(text, *words))
        words++;
    return *words != NULL;
}

static void skip_spaces(Str *text) {
    static const char *const spaces[] = {
        " ", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x8E", "\xE2\x80\x8F", NULL};
    while (eat_any(text, spaces))
        continue;
}

/* Latin, Arabic, Persian or Devanagari: in each, the ten differ only in their last byte. */
static bool eat_digit(Str *text, int *digit) {
    static const char *const zeroes[] = {"0", "\xD9\xA0", "\xDB\xB0", "\xE0\xA5\xA6"};
    for (size_t i = 0; i < COUNT_OF(zeroes); i++) {
        size_t last = strlen(zeroes[i]) - 1;
        if (text->n <= last || memcmp(text->p, zeroes[i], last) != 0)
            continue;
        *digit = (unsigned char)text->p[last] - (unsigned char)zeroes[i][last];
        if (*digit >= 0 && *digit <= 9) {
            *text = str_skip(*text, last + 1);
            return true;
        }
    }
    return false;
}

/* Adds them to the end of *number, and says how many there were. */
static int eat_digits(Str *text, double *number) {
    int count = 0;
    for (int digit; eat_digit(text, &digit); count++)
        *number = *number * 10 + digit;
    return count;
}

static double eat_unit_ms(Str *text) {
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (eat_any(text, units[i].starts))
            return units[i].ms;
    return NAN;
}

/* A mark before three digits groups thousands of milliseconds. No hang lasts thousands of seconds,
 * so there it starts a fraction. */
static double eat_amount_ms(Str *text) {
    static const char *const marks[] = {".", ",", "\xD9\xAB", NULL};
    double number = 0;
    eat_digits(text, &number);
    if (!eat_any(text, marks))
        skip_spaces(text);
    int places = eat_digits(text, &number);
    skip_spaces(text);
    double unit_ms = eat_unit_ms(text);
    return unit_ms == 1 && places == 3 ? number : number * unit_ms / pow(10, places);
}

/* Adds up the parts of "1 min, 5 sec". */
int64_t localised_duration_ns(Str text) {
    double ms = 0;
    if (str_starts(text, "-"))
        return 0;
    while (text.n) {
        Str ahead = text;
        int digit;
        if (eat_digit(&ahead, &digit))
            ms += eat_amount_ms(&text);
        else
            text = str_skip(text, 1);
    }
    return ms <= ns_to_ms(LONGEST_NS) ? ms_to_ns(ms) : 0;
}
