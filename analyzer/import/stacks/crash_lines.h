/* The lines of a crash report in text. Results borrow from the line. */
#pragma once

#include "analyzer/import/stacks/crash_report.h"

/* "Thread 0 name:  Dispatch queue: Q", "Thread 0 Crashed:" or "Thread 1:: NAME" */
bool crash_thread_of(Str line, CrashThread *thread);

typedef struct {
    Str image, symbol; /* each may be empty */
    uint64_t address;
    SourcePlace place; /* its offset is 0 unless the line gives it in place of a symbol */
} CrashFrame;

/* "7   My App   0x102b1974c 0x102b00000 + 104268", or "... symbol + 12 (File.swift:31)" */
bool crash_frame_of(Str line, CrashFrame *frame);
