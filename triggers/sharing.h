/* How the intervals of one process share its samples, of which at most two run at a time. */
#pragma once

#include "triggers/running.h"

#define TWO_SAMPLES "two running samples of that process"

size_t sharing_count_useful(const RunningList *all, int32_t pid);
/* The running sample of that process that will go on longest, unless too many wait for it. */
const Running *sharing_find_host(const RunningList *all, const Record *record);
/* A third sample would slow the app further, so the interval is judged by a running one. */
void sharing_add_guest(RunningList *all, const Running *host, const Alert *alert,
                       ActionResult result);
/* Hands a sample that has just ended to the actions that waited for its report. */
void sharing_release_guests(const RunningList *all, Running *host);
/* Before a new sample: ends those that are of no use, and points others at its interval. */
void sharing_yield_to(const RunningList *all, const Alert *alert);

/* For an interval that ended, or whose log did, before a sample saw it. */
void miss_note(ActionResult *result, const Record *interval, Now now);
/* An interval is missed only if every sample of it missed it, and the last of them says so. */
void miss_settle(const RunningList *all, Running *done);
