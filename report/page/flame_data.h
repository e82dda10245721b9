/* Writes the calls of a flame graph into a page, whose script draws them. */
#pragma once

#include "analyzer/explain/call_tree.h"

/* `culprit` is a function's name, or empty. */
void page_flame_graph(Buf *out, Redactor *redactor, const CallTree *calls, Str culprit);

/* For calls that are in no CallTree: flame_open, flame_add for each, then flame_close. */
typedef struct {
    size_t depth; /* 0 for a thread, whose title is `function` */
    Str function, image, file;
    uint32_t line;
    bool is_app, is_plumbing;
    double own, idle; /* its time in no callee: at work, and idle */
    double unkept;    /* its time in callees that were left out */
    double old;       /* in a comparison, `own` on the old side */
} FlameCall;

typedef struct {
    JsonOut json;
    Map places;
    VEC(FlameCall) functions;
} FlameData;

/* `unit` is "ms", "samples" or "share". `left_out` is a sentence, or empty. */
FlameData flame_open(Buf *out, Redactor *redactor, const char *unit, Str culprit, Str left_out);
/* A call's callees follow it. Its texts must last until flame_close. */
void flame_add(FlameData *flame, const FlameCall *call);
void flame_close(FlameData *flame);
