#include "analyzer/base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const uint8_t hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};

int64_t ms_to_ns(double ms) {
    double limit = (double)(TIME_LIMIT_NS / NS_PER_MS);
    ms = fmax(-limit, fmin(ms, limit));
    double whole = floor(ms);
    return (int64_t)whole * NS_PER_MS + llround((ms - whole) * 1e6);
}

static size_t skip_digits(Str s, size_t i, uint64_t *sum) {
    for (; i < s.n && is_digit(s.p[i]); i++)
        *sum = *sum * 10 + (uint64_t)(s.p[i] - '0');
    return i;
}

static size_t skip_exponent(Str s, size_t i) {
    if (i >= s.n || (s.p[i] | 0x20) != 'e')
        return i;
    size_t digits = i + 1 + (i + 1 < s.n && (s.p[i + 1] == '-' || s.p[i + 1] == '+'));
    uint64_t ignored = 0;
    size_t end = skip_digits(s, digits, &ignored);
    return end > digits ? end : i;
}

bool eat_number(Str *s, double *value) {
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    Str text = *s;
    uint64_t digits = 0;
    if (str_eat(&text, "0x") && eat_hex(&text, &digits)) {
        *value = (double)digits;
        *s = text;
        return true;
    }
    text = *s;
    bool negative = str_eat(&text, "-");
    if (!negative)
        str_eat(&text, "+");
    size_t whole = skip_digits(text, 0, &digits);
    size_t end = whole;
    if (whole + 1 < text.n && text.p[whole] == '.' && is_digit(text.p[whole + 1]))
        end = skip_digits(text, whole + 1, &digits);
    if (!end)
        return false;
    size_t length = skip_exponent(text, end);
    if (length == end && end < COUNT_OF(powers)) {
        /* Both are exact as doubles, so the quotient is correctly rounded. */
        *value = (double)digits / powers[end > whole ? end - whole - 1 : 0];
    } else {
        char *copy = str_dup(str_head(text, length));
        *value = strtod(copy, NULL);
        free(copy);
    }
    if (negative)
        *value = -*value;
    *s = str_skip(text, length);
    return isfinite(*value);
}

bool eat_unit(Str *s, bool long_units, double *value) {
    /* Dividing by 1000 gives the nearest double; multiplying by 0.001 does not. */
    static const struct {
        const char *name;
        double times, over;
    } units[] = {
        {"ms", 1, 1},   {"s", 1e3, 1}, {"us", 1, 1e3}, {"\u00b5s", 1, 1e3}, {"\u03bcs", 1, 1e3},
        {"ns", 1, 1e6}, {"m", 6e4, 1}, {"h", 36e5, 1}, {"d", 864e5, 1},
    };
    size_t length = str_span(*s, is_word);
    for (size_t i = 0; length && i < COUNT_OF(units); i++) {
        if (str_is(str_head(*s, length), units[i].name) && (long_units || units[i].times <= 1e3)) {
            /* 1.1 * 1000 is not 1100 as a double. */
            if (units[i].times > 1)
                *value = round(*value * units[i].times * 1e6) / 1e6;
            *value /= units[i].over;
            *s = str_skip(*s, length);
            return true;
        }
    }
    return false;
}

bool parse_duration(Str text, int64_t *ns) {
    double ms;
    text = str_trim(text);
    if (!eat_number(&text, &ms))
        return false;
    text = str_trim(text);
    eat_unit(&text, true, &ms);
    *ns = ms_to_ns(ms);
    return !text.n && *ns >= 0 && *ns <= LONGEST_NS;
}

void write_number(Buf *out, double value) {
    if (value == floor(value) && fabs(value) < 1e18)
        buf_printf(out, "%" PRId64, (int64_t)value);
    else
        buf_printf(out, fabs(value) < 1e9 ? "%.15g" : "%.16g", value);
}

void write_rounded(Buf *out, double value) {
    double size = fabs(value);
    int decimals = size >= 100 ? 0 : size >= 10 ? 1 : 2;
    for (double floor = 0.1; size > 0 && size < floor && decimals < 9; floor /= 10)
        decimals++;
    buf_printf(out, "%.*f", decimals, size > 0 ? value : 0.0);
    if (!decimals)
        return;
    while (out->p[out->n - 1] == '0')
        out->n--;
    if (out->p[out->n - 1] == '.')
        out->n--;
}

void write_duration(Buf *out, double ms) {
    static const struct {
        const char *name;
        double ms, below;
    } units[] = {{" ms", 1, 999.5}, {" s", 1e3, 999.5}, {" min", 6e4, 120}, {" h", 36e5, INFINITY}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && fabs(ms) / units[unit].ms >= units[unit].below)
        unit++;
    write_rounded(out, ms / units[unit].ms);
    buf_adds(out, units[unit].name);
}

void write_measured(Buf *out, double ms, int64_t resolution_ns) {
    if (resolution_ns >= NS_PER_MS && ms < ns_to_ms(resolution_ns)) {
        buf_addc(out, '<');
        ms = ns_to_ms(resolution_ns);
    }
    write_duration(out, ms);
}

void write_count(Buf *out, uint64_t count) {
    if (count >= 1000) {
        write_count(out, count / 1000);
        buf_printf(out, ",%03d", (int)(count % 1000));
    } else {
        buf_printf(out, "%d", (int)count);
    }
}

void write_counted(Buf *out, uint64_t count, const char *noun) {
    write_count(out, count);
    buf_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}
