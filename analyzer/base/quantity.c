#include "analyzer/base/quantity.h"

#include <math.h>

enum { GROUP_DIGITS = 3 };

typedef struct {
    const char *name;
    double ns;
    bool has_plural;
} TimeUnit;

static const TimeUnit time_units[] = {
    {"ms", 1e6, false},      {"s", 1e9, false},        {"us", 1e3, false},
    {"\u00b5s", 1e3, false}, {"\u03bcs", 1e3, false},  {"ns", 1, false},
    {"sec", 1e9, true},      {"second", 1e9, true},    {"msec", 1e6, true},
    {"milli", 1e6, true},    {"millisec", 1e6, true},  {"millisecond", 1e6, true},
    {"usec", 1e3, true},     {"\u00b5sec", 1e3, true}, {"\u03bcsec", 1e3, true},
    {"micro", 1e3, true},    {"microsec", 1e3, true},  {"microsecond", 1e3, true},
    {"nsec", 1, true},       {"nano", 1, true},        {"nanosec", 1, true},
    {"nanosecond", 1, true}, {"min", 6e10, true},      {"minute", 6e10, true},
    {"h", 36e11, false},     {"hr", 36e11, true},      {"hour", 36e11, true},
    {"day", 864e11, true},
};

/* Apple's formatters put a no-break space before a unit, and between groups of digits. */
static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009"};

static bool eat_space(Str *s) {
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (str_eat(s, spaces[i]))
            return true;
    return false;
}

static Str after_spaces(Str s) {
    while (eat_space(&s))
        continue;
    return s;
}

static size_t count_digits(Str s) {
    return str_span(s, is_digit);
}

static Str leading_letters(Str s) {
    size_t length = 0;
    while (length < s.n && is_word(s.p[length]) && !is_digit(s.p[length]))
        length++;
    return str_head(s, length);
}

typedef struct {
    const char *text;
    size_t sure_groups; /* with fewer, only a fraction shows that it is no decimal point or list */
    const char *points; /* that may follow it */
} Separator;

static const Separator separators[] = {
    {",", 2, "."},       {".", SIZE_MAX, ","}, {" ", 2, ".,"},
    {"'", 1, ".,"},      {"\u2019", 1, ".,"},  {"_", 1, "."},
    {"\u00a0", 1, ".,"}, {"\u202f", 1, ".,"},  {"\u2009", 1, ".,"},
};

/* `s` starts after the first digits. Appends the others to `plain`, with a point for a fraction. */
static bool eat_groups(Str *s, const Separator *separator, Buf *plain) {
    Str rest = *s;
    size_t groups = 0;
    for (Str next = rest; str_eat(&next, separator->text) && count_digits(next) == GROUP_DIGITS;
         next = rest) {
        buf_add(plain, str_head(next, GROUP_DIGITS));
        rest = str_skip(next, GROUP_DIGITS);
        groups++;
    }
    bool has_fraction =
        count_digits(str_skip(rest, 1)) && *rest.p && strchr(separator->points, *rest.p);
    /* In "100,200.5" and "1.250,5" it is the other sign that is the point. */
    if (!groups || (groups < separator->sure_groups && !has_fraction))
        return false;
    if (has_fraction) {
        Str fraction = str_head(str_skip(rest, 1), count_digits(str_skip(rest, 1)));
        buf_addc(plain, '.');
        buf_add(plain, fraction);
        rest = str_skip(rest, fraction.n + 1);
    }
    *s = rest;
    return true;
}

/* "1,250,000" or "1'250.5" */
static bool eat_grouped_number(Str *s, double *value) {
    Str digits = *s;
    str_eat(&digits, "-");
    size_t leading = count_digits(digits);
    Str rest = str_skip(digits, leading);
    if (!leading || leading > GROUP_DIGITS || *digits.p == '0' || rest.n <= GROUP_DIGITS)
        return false;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(separators) && !found; i++) {
        if (!str_starts(rest, separators[i].text))
            continue;
        Buf plain = {0};
        buf_add(&plain, str_between(s->p, rest.p));
        found = eat_groups(&rest, &separators[i], &plain) &&
                eat_number(&(Str){plain.p, plain.n}, value);
        buf_free(&plain);
    }
    if (found)
        *s = rest;
    return found;
}

/* The unit's nanoseconds, or 0 if there is none. "m" is minutes only in the likes of "1m 30s". */
static double eat_time_unit(Str *s) {
    Str rest = after_spaces(*s);
    Str word = leading_letters(rest);
    rest = str_skip(rest, word.n);
    Str singular = str_ends(word, "s") ? str_head(word, word.n - 1) : word;
    double ns = str_is(word, "m") && count_digits(after_spaces(rest)) ? 6e10 : 0;
    for (size_t i = 0; word.n && i < COUNT_OF(time_units) && ns == 0; i++) {
        Str name = str_of(time_units[i].name);
        if (str_eq_fold(word, name) || (time_units[i].has_plural && str_eq_fold(singular, name)))
            ns = time_units[i].ns;
    }
    if (ns > 0)
        *s = rest;
    return ns;
}

/* Dividing by 1000 gives the nearest double, and 1.1 * 1000 is not 1100 as a double. */
static double in_ms(double value, double unit_ns) {
    return unit_ns > 1e6 ? round(value * unit_ns) / 1e6 : value / (1e6 / unit_ns);
}

/* Adds the "30 s" of "1 min 30 s". */
static double with_smaller_parts(double ms, double unit_ns, Str rest) {
    Str next = after_spaces(rest);
    double value;
    if (count_digits(next) && eat_number(&next, &value)) {
        double smaller_ns = eat_time_unit(&next);
        if (smaller_ns > 0 && smaller_ns < unit_ns)
            return with_smaller_parts(ms + copysign(in_ms(value, smaller_ns), ms), smaller_ns,
                                      next);
        if (unit_ns > 1e9)
            return NAN;
    }
    return isfinite(ms) && !count_digits(rest) ? ms : NAN;
}

/* Whether what follows a number could change its value, as in "1,5", "1:30", "3 m" or "2 million".
 */
static bool may_belong_to_number(Str rest) {
    static const char *const factors[] = {"m", "d", "k", "thousand", "million", "billion", NULL};
    Str next = after_spaces(rest);
    if (next.p == rest.p)
        return is_word(*rest.p) ||
               (*rest.p && strchr(",.:/-'", *rest.p) && count_digits(str_skip(rest, 1)));
    return str_index_fold(leading_letters(next), factors) >= 0 ||
           count_digits(next) == GROUP_DIGITS;
}

double number_in(Str text) {
    double value;
    Str rest = text;
    if (!text.n || is_letter(*text.p))
        return NAN;
    if (eat_number(&rest, &value) && !rest.n)
        return value;
    if (!eat_grouped_number(&text, &value) && !eat_number(&text, &value))
        return NAN;
    if (!text.n)
        return value;
    double unit_ns = eat_time_unit(&text);
    if (unit_ns > 0)
        return with_smaller_parts(in_ms(value, unit_ns), unit_ns, text);
    return may_belong_to_number(text) ? NAN : value;
}

double duration_in(Str text) {
    Str rest = text;
    double value;
    bool has_number = eat_grouped_number(&rest, &value) || eat_number(&rest, &value);
    return has_number && eat_time_unit(&rest) > 0 ? number_in(text) : NAN;
}

bool is_placeholder(Str text) {
    static const char *const words[] = {"", "-", "n/a", "none", "nil", "null", "(null)", NULL};
    return str_index_fold(text, words) >= 0;
}
