/* Where a moment lies on the timeline. Exports that have no clock cannot be laid over inputs that
 * have one, so they get a part of the axis of their own, after a gap. */
#pragma once

#include "analyzer/model/evidence.h"
#include "rules/engine/ranges.h"

enum { AXIS_PARTS = 2 };

typedef struct {
    Range parts[AXIS_PARTS]; /* on the merged time line */
    size_t count;
} Axis;

Axis axis_of(const Evidence *evidence);
size_t axis_part_of_input(const Axis *axis, const Input *input);
/* For a moment whose input is not known. */
size_t axis_part_at(const Axis *axis, int64_t time_ns);
/* How far from the axis's start it is. */
int64_t axis_place_ns(const Axis *axis, size_t part, int64_t time_ns);
int64_t axis_length_ns(const Axis *axis);
