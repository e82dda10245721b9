/* The parts of a report that only a page can show, as HTML. */
#pragma once

#include "report/page/page.h"
#include "report/page/pins.h"
#include "report/report.h"

bool figure_has_timeline(const Report *report);
/* Where the scripts draw the timeline and the selection, or why they cannot. */
void figure_write_timeline(Buf *out, const Report *report);
/* Its flame graph, or its output. `pin` is that of its record, or NO_PIN. */
void figure_write_action(Buf *out, Redactor *redactor, const ActionResult *action, size_t pin);
/* Each name's slowest intervals, and its histogram. `pins` is NULL with no timeline. */
void figure_write_tallies(Buf *out, const Tables *tables, Pins *pins);
