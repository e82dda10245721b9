/* The sentences and tables that a comparison's formats share. Nothing here is escaped. */
#pragma once

#include "report/compare/compare.h"
#include "report/document/grid.h"

extern const char *const change_names[];
const char *comparison_verdict(const Comparison *comparison);
/* NAN for a verdict. */
double metric_relative_change(const Metric *metric);

/* "REGRESSION  2 regressions, ..." */
void comparison_headline(Buf *out, const Comparison *comparison);
/* What a reader should know about the runs. */
TextList comparison_notes(const Comparison *comparison);

/* "p50 of echo from 100 ms to 160 ms (+60.0 %); ...", for each of its metrics that changed so. */
void subject_describe(Buf *out, Compared subject, Change change);
/* "Lane.resort()  Lane.swift:19  from 10 ms to 70 ms" */
void grown_describe(Buf *out, const Growth *growth, const GrownFunction *function);
/* A row for each regression, with what grew under it; then what the new side lacks. */
Grid comparison_answers(const Comparison *comparison);

typedef enum { TABLE_INTERVALS, TABLE_TESTS, TABLE_RULES, TABLE_COUNT } MetricTable;
Grid comparison_grid(const Comparison *comparison, MetricTable table);
