/* Writes the calls of a flame graph into a page, whose script draws them. */
#pragma once

#include "analyzer/explain/call_tree.h"

/* `culprit` is a function's name, or empty. */
void page_flame_graph(Buf *out, Redactor *redactor, const CallTree *calls, Str culprit);

/* What flame_select.js calls a FlameFunction. */
void flame_write_function(JsonOut *json, const CallSite *site);

/* For calls that are in no CallTree: flame_open, flame_add for each, then flame_close. */
typedef struct {
    JsonOut json;
    Map places;
    VEC(CallSite) functions;
} FlameData;

/* A call's time in no callee: running, blocked and idle; and in a comparison, on the old side. */
enum { FLAME_OWN, FLAME_WAITING, FLAME_IDLE, FLAME_OLD, FLAME_AMOUNTS };

/* `unit` is "ms", "samples" or "share". `left_out` is a sentence, or empty. */
FlameData flame_open(Buf *out, Redactor *redactor, const char *unit, Str culprit, Str left_out);
/* A call's callees follow it, and depth 0 is a thread. Its texts must last until flame_close. */
void flame_add(FlameData *flame, size_t depth, const CallSite *site,
               const double amounts[FLAME_AMOUNTS]);
void flame_close(FlameData *flame);
