#include "analyzer/base/stamp.h"

#include <time.h>

enum { DAY_S = 86400, STREAM_LAG_S = 120, MOST_DISORDER_S = 180 };

/* What the last digit of a fraction is worth, by the number of digits. */
static const int32_t digit_ns[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                   10000,      1000,      100,      10,      1};

static int two_digits(const char *p) {
    return (p[0] - '0') * 10 + (p[1] - '0');
}

static bool read_minute(StampReader *reader, Str s) {
    if (!str_has_shape(s, STR("0000-00-00 00:00")) && !str_has_shape(s, STR("0000-00-00T00:00")))
        return false;
    struct tm parts = {
        .tm_year = two_digits(s.p) * 100 + two_digits(s.p + 2) - 1900,
        .tm_mon = two_digits(s.p + 5) - 1,
        .tm_mday = two_digits(s.p + 8),
        .tm_hour = two_digits(s.p + 11),
        .tm_min = two_digits(s.p + 14),
    };
    struct tm normal = parts;
    if (parts.tm_year < 69 || parts.tm_year > 198)
        return false;
    int64_t seconds = timegm(&normal);
    if (normal.tm_mon != parts.tm_mon || normal.tm_mday != parts.tm_mday ||
        normal.tm_min != parts.tm_min)
        return false;
    memcpy(reader->minute, s.p, sizeof reader->minute);
    reader->minute_s = seconds;
    reader->has_local_zone = false;
    return true;
}

static int32_t local_zone(StampReader *reader) {
    if (reader->has_local_zone)
        return reader->local_zone_s;
    int64_t minute_s = reader->minute_s;
    int32_t before = zone_offset_s(reader->zone, minute_s - DAY_S);
    int32_t after = zone_offset_s(reader->zone, minute_s + DAY_S);
    bool use_after = zone_offset_s(reader->zone, minute_s - after) == after;
    reader->is_repeated_hour =
        use_after && before != after && zone_offset_s(reader->zone, minute_s - before) == before;
    if (reader->is_repeated_hour) {
        int64_t previous_s = reader->previous_ns / NS_PER_S;
        int64_t now_s = wall_now_ns() / NS_PER_S;
        if (!previous_s && llabs(minute_s - after - now_s) < STREAM_LAG_S)
            previous_s = now_s; /* a stream that starts now, in the second pass */
        /* A log may fall silent for any time, but it never goes far back. */
        use_after = minute_s - before < previous_s - MOST_DISORDER_S;
    }
    reader->has_local_zone = true;
    reader->local_zone_s = use_after ? after : before;
    return reader->local_zone_s;
}

/* ":SS" and its fraction. */
static inline bool eat_seconds(Str *s, Stamp *stamp) {
    if (s->n < 3 || *s->p != ':' || !is_digit(s->p[1]) || !is_digit(s->p[2]))
        return false;
    int seconds = two_digits(s->p + 1);
    size_t i = 3;
    int64_t fraction = 0;
    uint8_t digits = 0;
    if (s->n > 4 && (s->p[3] == '.' || s->p[3] == ',') && is_digit(s->p[4])) {
        for (i = 4; i < MIN_OF(s->n, (size_t)4 + 9) && is_digit(s->p[i]); i++)
            fraction = fraction * 10 + (s->p[i] - '0');
        digits = (uint8_t)(i - 4);
        i += str_span(str_skip(*s, i), is_digit);
    }
    *stamp = (Stamp){.ns = seconds * NS_PER_S + fraction * digit_ns[digits], .digits = digits};
    *s = str_skip(*s, i);
    return seconds <= 60;
}

static inline bool eat_zone(Str *s, int32_t *zone_s) {
    if (str_eat(s, "Z"))
        return true;
    if (!s->n || (*s->p != '+' && *s->p != '-'))
        return false;
    Str digits = str_skip(*s, 1);
    size_t minutes_at = str_span(str_head(digits, 4), is_digit) == 4 ? 2
                        : str_has_shape(digits, STR("00:00"))        ? 3
                                                                     : 0;
    if (!minutes_at)
        return false;
    *zone_s =
        (two_digits(digits.p) * 60 + two_digits(digits.p + minutes_at)) * (*s->p == '-' ? -60 : 60);
    *s = str_skip(digits, minutes_at + 2);
    return true;
}

bool stamp_eat(StampReader *reader, Str *s, Stamp *stamp) {
    if (s->n < sizeof reader->minute || !is_digit(*s->p))
        return false;
    if (memcmp(s->p, reader->minute, sizeof reader->minute) != 0 && !read_minute(reader, *s))
        return false;
    Str rest = str_skip(*s, sizeof reader->minute);
    if (!eat_seconds(&rest, stamp))
        return false;
    stamp->kind = eat_zone(&rest, &stamp->zone_s) ? STAMP_ZONED : STAMP_LOCAL;
    if (stamp->kind == STAMP_LOCAL)
        stamp->zone_s = local_zone(reader);
    stamp->ns += (reader->minute_s - stamp->zone_s) * NS_PER_S;
    reader->previous_ns = stamp->ns;
    *s = rest;
    return true;
}

static bool eat_time_of_day(StampReader *reader, Str *s, Stamp *stamp) {
    if (!str_has_shape(*s, STR("00:00")))
        return false;
    int hours = two_digits(s->p);
    int minutes = two_digits(s->p + 3);
    Str rest = str_skip(*s, 5);
    if (hours > 23 || minutes > 59 || !eat_seconds(&rest, stamp))
        return false;
    eat_zone(&rest, &stamp->zone_s);
    stamp->kind = STAMP_TIME_OF_DAY;
    stamp->ns += (reader->days * DAY_S + (hours * 60 + minutes) * 60 - stamp->zone_s) * NS_PER_S;
    /* Back by hours is tomorrow; forward by nearly a day is a straggler from before midnight. */
    int64_t step_ns = stamp->ns - reader->previous_ns;
    int days = step_ns < -NS_PER_DAY / 12 ? 1 : step_ns > NS_PER_DAY - 60 * NS_PER_S ? -1 : 0;
    if (reader->previous_ns && llabs(reader->previous_ns) < 20 * LONGEST_NS) {
        reader->days += days;
        stamp->ns += days * NS_PER_DAY;
    }
    reader->previous_ns = stamp->ns;
    *s = rest;
    return true;
}

bool stamp_eat_any(StampReader *reader, Str *s, Stamp *stamp) {
    return stamp_eat(reader, s, stamp) || eat_time_of_day(reader, s, stamp);
}

bool stamp_parse_in(const Zone *zone, Str text, Stamp *stamp) {
    Buf full = {0};
    text = str_trim(text);
    buf_add(&full, text);
    buf_adds(&full, text.n == 10 ? " 00:00:00" : text.n == 16 ? ":00" : "");
    Str rest = buf_str(&full);
    bool ok = stamp_eat(&(StampReader){.zone = zone}, &rest, stamp) && !rest.n;
    buf_free(&full);
    return ok;
}

int32_t stamp_resolution_ns(Stamp stamp) {
    return digit_ns[stamp.digits];
}

Stamp stamp_local(int64_t epoch_ns) {
    return (Stamp){.ns = epoch_ns,
                   .zone_s = zone_offset_s(NULL, epoch_ns / NS_PER_S),
                   .kind = STAMP_ZONED,
                   .digits = 6};
}

/* Writes the stamp through strftime's `format`, then `digits` of the fraction. */
static void write_parts(Buf *out, Stamp stamp, const char *format, int digits) {
    int64_t fraction = (stamp.ns % NS_PER_S + NS_PER_S) % NS_PER_S;
    time_t seconds = (time_t)((stamp.ns - fraction) / NS_PER_S + stamp.zone_s);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    if (stamp.kind == STAMP_RELATIVE) {
        buf_printf(out, "+%lld", (long long)seconds);
    } else {
        char *text = buf_reserve(out, 32);
        out->n += strftime(text, 32, format, &parts);
    }
    buf_printf(out, ".%09d", (int)fraction);
    out->n -= digits ? (size_t)(9 - digits) : 10;
    if (stamp.kind == STAMP_RELATIVE)
        buf_addc(out, 's');
}

void stamp_write_clock(Buf *out, Stamp stamp) {
    if (stamp.kind != STAMP_NONE)
        write_parts(out, stamp, "%H:%M:%S", MIN_OF(stamp.digits, 3));
}

void stamp_write_full(Buf *out, Stamp stamp) {
    if (stamp.kind == STAMP_NONE)
        return;
    write_parts(out, stamp, stamp_has_date(stamp) ? "%Y-%m-%dT%H:%M:%S" : "%H:%M:%S",
                MIN_OF(stamp.digits, 6));
    int minutes = abs(stamp.zone_s) / 60;
    if (stamp.kind == STAMP_ZONED)
        buf_printf(out, "%c%02d:%02d", stamp.zone_s < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

static int64_t now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t wall_now_ns(void) {
    return now_ns(CLOCK_REALTIME);
}

int64_t monotonic_now_ns(void) {
    return now_ns(CLOCK_MONOTONIC);
}
