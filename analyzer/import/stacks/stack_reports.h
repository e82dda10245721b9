/* Reads files of stacks into the evidence's profiles, and makes a record of each report in them. */
#pragma once

#include "analyzer/model/importer.h"

enum { STACK_REPORT_START = 128 << 10 };
/* The name of the record of a report that states no hang. */
#define STACKS_RECORD "stacks"

extern const Importer stack_report_importer;
/* Whether a file that starts so is one of stacks. */
bool stack_reports_recognise(Str start);

/* Each adds an input to the evidence, which says what was wrong with it. */
const Input *stack_reports_read_text(Evidence *evidence, const char *name, Str text);
const Input *stack_reports_read_file(Evidence *evidence, const char *path);
