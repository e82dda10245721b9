/* A byte array of any size in bounded memory: what does not fit goes to a temporary file.
 * Bytes that were never written read as zero. */
#pragma once

#include "analyzer/base/buf.h"

typedef struct Spill Spill;

Spill *spill_new(size_t memory_bytes);
void spill_free(Spill *spill);

void spill_write(Spill *spill, uint64_t offset, Str bytes);
void spill_read(Spill *spill, uint64_t offset, void *bytes, size_t size);
/* Reads it as an array of words. */
uint64_t spill_word(Spill *spill, uint64_t index);
/* Why the temporary file failed, or NULL. After a failure, reads may give zeroes. */
const char *spill_error(Spill *spill);
