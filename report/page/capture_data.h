/* The JSON that the timeline and the selection are drawn from. capture.js describes it. */
#pragma once

#include "report/page/pins.h"
#include "report/report.h"

typedef VEC(const CauseGroup *) ShownCauses;

/* Writes it in a hidden element. It pins the records of each cause and group first. */
void capture_data_write(Buf *out, const Report *report, Pins *pins, const ShownCauses *causes);
