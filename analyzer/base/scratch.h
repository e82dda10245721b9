/* A temporary folder for a child that leaves large files behind. It is removed however spwatch
 * ends: a sweeper process waits until spwatch and the child have both closed `fd`. */
#pragma once

#include <sys/types.h>

#include "analyzer/base/buf.h"

/* Zeroed is none, to which nothing is done. */
typedef struct {
    char *path;
    int fd; /* the next child inherits it, so start that one at once and call scratch_seal */
    pid_t sweeper;
} Scratch;

bool scratch_open(Scratch *scratch, Buf *error);
/* Keeps `fd` from later children. */
void scratch_seal(const Scratch *scratch);
/* For a child that has ended. */
void scratch_remove(Scratch *scratch);
/* For a child that goes on by itself: the folder is removed when it ends. */
void scratch_leave(Scratch *scratch);
