#include "apple/trace_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/file.h"

static bool check_kept_path(const char *path, Buf *error) {
    struct stat info;
    if (!str_ends(str_of(path), ".trace"))
        return FAIL(error, "--keep %s: end the name in .trace", path);
    if (!lstat(path, &info))
        return FAIL(error, "--keep %s: that exists already; remove it, or give another name", path);
    return file_can_replace(path, error);
}

bool trace_folder_open(TraceFolder *folder, const char *keep, Buf *error) {
    *folder = (TraceFolder){.trace_path = keep ? str_dup(file_without_last_slashes(keep)) : NULL};
    if (keep && !check_kept_path(folder->trace_path, error))
        return false;
    folder->scratch = file_temporary_folder(error);
    if (!folder->scratch)
        return false;
    if (!keep)
        folder->trace_path = format_new("%s/recording.trace", folder->scratch);
    folder->options_path = format_new("%s/options.json", folder->scratch);
    return true;
}

void trace_folder_close(TraceFolder *folder) {
    if (folder->scratch) {
        unlink(folder->options_path);
        rmdir(folder->scratch);
    }
    free(folder->scratch);
    free(folder->trace_path);
    free(folder->options_path);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

void trace_remove(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
