/* Finds the record that each action is about, so that the page can link the two. */
#pragma once

#include "report/page/pins.h"
#include "report/timeline.h"
#include "triggers/actions.h"

typedef VEC(const ActionResult *) ActionList;

/* Pins the record of each, and gives the pins in the list's order, with NO_PIN for a record that
 * the timeline lacks. Free the result. */
size_t *action_pins_new(Pins *pins, const Timeline *timeline, ActionList actions);
