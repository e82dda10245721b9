/* The lines of a stack that somebody quoted. Results borrow from the line. */
#pragma once

#include "analyzer/import/stacks/numbered_frames.h"

typedef enum {
    PASTED_PROSE,
    PASTED_GAP,     /* blank, or it stands for frames that were left out */
    PASTED_FENCE,   /* of Markdown */
    PASTED_SUMMARY, /* the frames after it are not a thread's stack */
    PASTED_THREAD,
    PASTED_DRAWN_FRAME, /* of `sample` or spindump, outermost first */
    PASTED_NUMBERED_FRAME,
} PastedKind;

typedef struct {
    Str title, name, queue; /* the last two may be empty */
    uint64_t id;            /* 0 if it is not given */
    uint64_t number;        /* as a debugger or a crash report counts */
    bool has_number, is_main;
    bool is_heaviest; /* it heads the list that repeats a tree's heaviest stack */
} ThreadText;

typedef struct {
    PastedKind kind;
    Str text; /* without the marks of a quotation */
    ThreadText thread;
    NumberedFrame frame; /* for prose, as it would be if it were a bare symbol */
    CountedLine counted; /* its `samples` is 0 if it has no count */
} PastedLine;

PastedLine pasted_line_of(Str line);
