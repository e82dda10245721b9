/* The phrases that the document shares with the page's data and the lines of `live`. Nothing here
 * is escaped. */
#pragma once

#include "report/report.h"

/* "FAIL" */
const char *verdict_shout(Verdict verdict);
/* Adds "3 failed" to a list with commas; nothing for a count of 0. */
void list_add_count(Buf *list, uint64_t count, const char *word);
/* "14:02:19.021  drag.ndjson:30114" */
void row_write_place(Buf *out, const Row *row);
/* "7 times, 4.1 s in all  BoardWriter.save()  BoardWriter.swift:40  94 %" */
void cause_group_describe(Buf *out, const CauseGroup *group);
/* What it found or did, then any details and its file. Free them. */
TextList action_lines(const ActionResult *action);
/* All of those on one line. */
void action_describe(Buf *out, const ActionResult *action);
/* The name, with its subsystem and category if another tally has the same one. */
void tally_write_name(Buf *out, const Tables *tables, size_t index);
/* The low end of a histogram: its least value, or the clock's step if that is zero. */
double histogram_floor(const Tally *tally, const Series *series);
