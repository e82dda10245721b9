#include "report/page/axis.h"

enum { GAPS_PER_PART = 20 };

Axis axis_of(const Evidence *evidence) {
    Axis axis = {0};
    for (int lacks_clock = 0; lacks_clock < AXIS_PARTS; lacks_clock++) {
        Input all = evidence_extent_by_clock(evidence, lacks_clock);
        if (all.has_time)
            axis.parts[axis.count++] = (Range){all.first_ns, all.last_ns};
    }
    return axis;
}

size_t axis_part_of_input(const Axis *axis, const Input *input) {
    return axis->count > 1 && input->lacks_clock;
}

static int64_t distance_ns(Range part, int64_t time_ns) {
    return MAX_OF(MAX_OF(part.from_ns - time_ns, time_ns - part.to_ns), 0);
}

size_t axis_part_at(const Axis *axis, int64_t time_ns) {
    return axis->count > 1 &&
           distance_ns(axis->parts[1], time_ns) < distance_ns(axis->parts[0], time_ns);
}

/* The second part starts on a whole millisecond, so that no stamp in it is rounded. */
int64_t axis_place_ns(const Axis *axis, size_t part, int64_t time_ns) {
    int64_t first_ns = axis->parts[0].to_ns - axis->parts[0].from_ns;
    int64_t second_ns = axis->parts[1].to_ns - axis->parts[1].from_ns;
    int64_t gap_ns = MAX_OF(MAX_OF(first_ns, second_ns) / GAPS_PER_PART, NS_PER_S);
    int64_t start_ns = part ? (first_ns + gap_ns) / NS_PER_MS * NS_PER_MS : 0;
    return start_ns + (time_ns - axis->parts[part].from_ns);
}

int64_t axis_length_ns(const Axis *axis) {
    size_t last = axis->count > 1;
    return axis_place_ns(axis, last, axis->parts[last].to_ns);
}
