/* Notes what the records' times tell: what each capture covers, how long each process lived, and
 * whether a clock stepped back. */
#pragma once

#include "analyzer/model/evidence.h"

/* Sees every draft, kept or not, and sets its `life`. False if its time says nothing of what its
 * input covers. A record may come `reorder_ns` late. */
bool timekeeping_take(Evidence *evidence, int64_t reorder_ns, Draft *draft);
void timekeeping_finish(const Evidence *evidence);
