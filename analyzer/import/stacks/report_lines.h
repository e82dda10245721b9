/* The lines of reports from `sample` and spindump. Results borrow from the line. */
#pragma once

#include "analyzer/base/stamp.h"

#define MAIN_QUEUE "com.apple.main-thread"

typedef enum { REPORT_SAMPLE, REPORT_SPINDUMP } ReportKind;

/* Moves what follows the last `separator` to *after, and leaves what precedes it. */
bool cut_last(Str *s, const char *separator, Str *after);
/* Takes the last "(...)" off the end of `s`. It may hold parentheses of its own. */
bool cut_parenthesised(Str *s, Str *inside);
bool is_markdown_fence(Str line);

/* A line of a call tree: a count, and what was counted. */
typedef struct {
    size_t column; /* of the count */
    uint64_t samples;
    bool is_in_kernel;
    Str rest;
} CountedLine;

bool counted_line_of(Str line, CountedLine *counted);

typedef enum {
    FRAME_CODE,
    FRAME_REMARK,         /* "<truncated backtrace>", "<User mode>" */
    FRAME_CROSS_REFERENCE /* to samples that another tree counts */
} FrameKind;

/* A number that is not given is 0. */
typedef struct {
    FrameKind kind;
    Str symbol; /* empty if it has only an offset */
    Str image, file;
    uint64_t address, offset, past_symbol, line;
    Str blocked_by;
} FrameText;

/* `rest` is a CountedLine's. */
FrameText frame_text_of(ReportKind kind, Str rest);
/* "File.swift:31", maybe with a column after "," or ":". Any other text changes nothing. */
void frame_text_read_source(FrameText *frame, Str text);

/* "Thread_1   DispatchQueue_1: com.apple.main-thread  (serial)", after its count. */
bool is_sample_thread(Str rest);
/* "Thread 0x4e64    DispatchQueue 1    1000 samples (1-1000) ...". The title ends before the count.
 */
bool spindump_thread_of(Str line, Str *title, uint64_t *samples);
bool is_main_thread_title(Str title);
/* 0 if the title gives none, or several. */
uint64_t thread_id_of(Str title);
/* Empty if the title gives no label. */
Str queue_label_of(Str title);

/* "App [7]", after "Process:". The pid is -1 if there is none. */
void process_text_of(Str text, Str *name, int32_t *pid);

/* A line under "Binary Images:". */
typedef struct {
    Str name;       /* as frames give it */
    Str path, uuid; /* the path may be empty */
    uint64_t load_address;
} ImageText;

bool image_text_of(Str line, ImageText *image);

/* After "Date/Time:". STAMP_NONE if it is no date. */
Stamp report_date_of(Str text);
