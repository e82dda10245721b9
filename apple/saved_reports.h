/* Finds the reports that macOS saved by itself when a process hung or was killed. */
#pragma once

#include "analyzer/base/buf.h"

/* Adds the paths of those that are of these processes, by name or pid, and from that period. Only
 * a file's name is looked at, so one of a pid may be any process's. */
void saved_reports_find(const StrList *processes, int64_t from_ns, int64_t to_ns, TextList *paths);
