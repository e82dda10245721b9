/* The stretches of time around findings in which the timeline leaves nothing out. */
#pragma once

#include "report/page/pins.h"
#include "report/timeline.h"
#include "rules/engine/ranges.h"

/* Takes those of the listed findings in turn, if each still fits in `most_items`. Free `at`. */
Ranges surroundings_choose(const Timeline *timeline, const Pins *pins, uint64_t most_items);
/* The listed findings themselves, with no margin. Free `at`. */
Ranges surroundings_inside(const Pins *pins);
/* Sharing an end is enough. */
bool surroundings_touch(const Ranges *surroundings, const TimelineItem *item);
