#include "driver/hitch_time.h"

#include <math.h>

#include "rules/engine/ranges.h"

HitchTime hitch_time_of(const Evidence *evidence, const Tables *tables, int64_t span_ns) {
    HitchTime time = {0};
    Ranges covered = {0};
    bool lacks_clock = false;
    VEC_EACH (Input *const, input, evidence->inputs) {
        if (!str_list_has(&(*input)->declared, STR("hitch")))
            continue;
        time.is_recorded = true;
        lacks_clock |= (*input)->lacks_clock || !(*input)->has_time;
        ranges_add(&covered, (*input)->first_ns, (*input)->last_ns);
    }
    VEC_EACH (Tally *const, tally, tables->sorted) {
        if (!str_is((*tally)->topic->name, "hitch") || (*tally)->topic->subsystem.n)
            continue;
        time.count += (*tally)->durations_ms.count;
        time.total_ms += (*tally)->durations_ms.sum;
    }
    time.span_ms = lacks_clock ? NAN : ns_to_ms(ranges_total_ns(&covered));
    if (span_ns)
        time.span_ms = ns_to_ms(span_ns);
    free(covered.at);
    return time;
}
