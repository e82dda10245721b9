/* Whole files and folders. No descriptor opened here is inherited by a child. `error` may be NULL
 * where the reason is of no use. */
#pragma once

#include <sys/types.h>

#include "analyzer/base/buf.h"

/* Appends "PATH: " and errno's text; always false. */
bool file_error(Buf *error, const char *path);

/* "-" is standard input. Returns -1 on failure. */
int file_open(const char *path, Buf *error);
/* Does nothing for -1. */
void file_close(int fd);
/* read(2) that outlasts signals. */
ssize_t file_read_some(int fd, char *bytes, size_t size);
bool file_write_all(int fd, Str bytes);
/* Appends the file to *content; refuses one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, Buf *content, Buf *error);
/* Writes beside the file and renames, so that nobody sees half of it. `mode` is for a new file:
 * one that exists keeps its own, and its owner and group where that is allowed. */
bool file_replace(const char *path, Str content, mode_t mode, Buf *error);
/* The same in steps. Finish it if it started, with `keep` false after a failed write. */
typedef struct {
    const char *path;
    char *draft_path;
    int fd;
} Replacement;
bool replacement_start(Replacement *replacement, const char *path, mode_t mode, Buf *error);
bool replacement_finish(Replacement *replacement, bool keep, Buf *error);
/* A device, a pipe or a name such as /dev/stdout cannot be replaced, and is written to instead. */
bool file_is_written_in_place(const char *path);
/* Whether both are one file, through any links; an input of "-" is standard input. A terminal or a
 * socket is never overwritten, since it is read and written apart. */
bool file_would_overwrite(const char *output, const char *input);
/* Whether file_replace is likely to work, for failing before a long run instead of after. */
bool file_can_replace(const char *path, Buf *error);

/* A path without the slashes that a shell's completion leaves after a folder. */
Str file_without_last_slashes(const char *path);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_regular(int fd);
/* Whether both are one name in one folder, however the folder is spelt. Neither need exist. */
bool file_is_same_name(const char *a, const char *b);
/* Whether `path` exists at any depth under `folder`, after following symbolic links. */
bool file_is_inside(const char *path, const char *folder);
/* The end of `path` that leads to it from the working directory; empty if it is not under that. */
Str file_below_here(Str path);
/* The paths in a folder, sorted, without hidden ones. */
bool file_list(const char *folder, TextList *paths, Buf *error);

/* An open file that has no name, or -1. */
int file_temporary(Buf *error);
/* Appends the first 4 kB of a regular file, without moving its position. */
void file_read_start(int fd, Buf *start);
/* The same for its last `size` bytes. */
void file_read_end(int fd, size_t size, Buf *end);
bool file_copy_rest(int from, int to);
/* Replaces a pipe, or a file that is partly read, with a temporary copy of what it has left. */
bool file_make_rewindable(int *fd, Buf *error);
/* The path of a new private folder under the temporary directory, or NULL. */
char *file_temporary_folder(Buf *error);
/* Removes a folder with all that is in it, and follows no links. */
void file_remove_all(const char *path);
/* For those that this process has open. */
void file_for_each_descriptor(int lowest, void (*use)(int fd));
