/* The JSON that the timeline and the selection are drawn from. capture.js describes it. */
#pragma once

#include "report/page/pins.h"
#include "report/report.h"

typedef VEC(const CauseGroup *) ShownCauses;

/* Writes it in a hidden element. The occurrences of each cause must be among the pins. */
void capture_data_write(Buf *out, const Report *report, const Pins *pins,
                        const ShownCauses *causes);
