/* A file or pipe as blocks of bytes, read and inflated ahead on a second thread. */
#pragma once

#include "analyzer/input/input.h"

typedef struct Source Source;

/* Takes over the descriptor. */
Source *source_new(int fd);
void source_free(Source *source);

/* The next block, padded for the JSON parser and valid until the next call; empty at the end. */
Str source_next(Source *source);
/* After the end: tells the input what went wrong after `line`, if anything did. */
void source_check(const Source *source, Input *input, uint64_t line);
/* Bytes of the file read so far, before inflating. */
uint64_t source_position(const Source *source);
