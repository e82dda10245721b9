/* Frames that come innermost first, each with its number: lldb's, Xcode's and a crash report's.
 * Results borrow from the line, and never hold the value of an argument. */
#pragma once

#include "analyzer/import/stacks/report_lines.h"

typedef struct {
    FrameText text;
    uint64_t number;
    bool is_from_debugger;
} NumberedFrame;

/* `line` is trimmed. */
bool numbered_frame_of(Str line, NumberedFrame *frame);
