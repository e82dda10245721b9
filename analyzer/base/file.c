#include "analyzer/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_error(Buf *error, const char *path) {
    return error && FAIL(error, "%s: %s", path, strerror(errno));
}

Str file_without_last_slashes(const char *path) {
    Str name = str_of(path);
    while (name.n > 1 && str_ends(name, "/"))
        name.n--;
    return name;
}

int file_open(const char *path, Buf *error) {
    int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC)
                               : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    if (fd < 0)
        file_error(error, path);
    return fd;
}

void file_close(int fd) {
    if (fd >= 0)
        close(fd);
}

ssize_t file_read_some(int fd, char *bytes, size_t size) {
    ssize_t count;
    do
        count = read(fd, bytes, size);
    while (count < 0 && errno == EINTR);
    return count;
}

bool file_write_all(int fd, Str bytes) {
    while (bytes.n) {
        ssize_t count = write(fd, bytes.p, bytes.n);
        if (count < 0 && errno != EINTR)
            return false;
        bytes = str_skip(bytes, (size_t)MAX_OF(count, 0));
    }
    return true;
}

bool file_read(const char *path, size_t limit, Buf *content, Buf *error) {
    enum { STEP = 64 * 1024 };
    int fd = file_open(path, error);
    if (fd < 0)
        return false;
    ssize_t count = 0;
    while (content->n <= limit &&
           (count = file_read_some(fd, buf_reserve(content, STEP), STEP)) > 0)
        content->n += (size_t)count;
    if (count < 0)
        file_error(error, path);
    else if (count && error)
        buf_printf(error, "%s: larger than the limit of %zu MiB; is it the right file?", path,
                   limit >> 20);
    close(fd);
    return !count;
}

/* These name an open descriptor, so even for a regular file there is no folder to rename in. */
static bool names_descriptor(const char *path) {
    return !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
           str_starts(str_of(path), "/dev/fd/") || str_starts(str_of(path), "/proc/self/fd/");
}

bool file_is_written_in_place(const char *path) {
    struct stat info;
    return !stat(path, &info) && (!S_ISREG(info.st_mode) || names_descriptor(path));
}

/* Where the group cannot be kept, the one in its place gets no more than everybody had. */
static void copy_permissions(int fd, const struct stat *old) {
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (fchown(fd, old->st_uid, old->st_gid) && fchown(fd, (uid_t)-1, old->st_gid))
        mode &= (mode_t)(S_IRWXU | (mode & S_IRWXO) << 3 | S_IRWXO);
    fchmod(fd, mode); /* a file system without modes may refuse, which leaves it private */
}

/* Whoever opens a file keeps that access, so the draft is private until it has the old group. */
static int open_draft(const char *draft, const char *path, mode_t new_mode) {
    struct stat old;
    bool exists = !stat(path, &old);
    mode_t mode = exists ? old.st_mode & S_IRWXU : new_mode;
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd >= 0 && exists)
        copy_permissions(fd, &old);
    return fd;
}

bool replacement_start(Replacement *replacement, const char *path, mode_t mode, Buf *error) {
    char *draft =
        file_is_written_in_place(path) ? NULL : format_new("%s.%ld.tmp", path, (long)getpid());
    int fd = draft ? open_draft(draft, path, mode) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0) {
        file_error(error, path);
        free(draft);
        return false;
    }
    *replacement = (Replacement){.path = path, .draft_path = draft, .fd = fd};
    return true;
}

bool replacement_finish(Replacement *replacement, bool keep, Buf *error) {
    const char *draft = replacement->draft_path;
    bool ok = !close(replacement->fd) && keep && (!draft || !rename(draft, replacement->path));
    if (keep && !ok)
        file_error(error, replacement->path);
    if (!ok && draft)
        unlink(draft);
    free(replacement->draft_path);
    return ok;
}

bool file_replace(const char *path, Str content, mode_t mode, Buf *error) {
    Replacement replacement;
    if (!replacement_start(&replacement, path, mode, error))
        return false;
    bool written = file_write_all(replacement.fd, content) || file_error(error, path);
    return replacement_finish(&replacement, written, error);
}

bool file_can_replace(const char *path, Buf *error) {
    Replacement replacement;
    if (file_is_written_in_place(path) && !file_is_folder(path))
        return true;
    if (!replacement_start(&replacement, path, 0600, error))
        return false;
    replacement_finish(&replacement, false, error);
    return true;
}

bool file_exists(const char *path) {
    return !access(path, F_OK);
}

bool file_is_folder(const char *path) {
    struct stat info;
    return !stat(path, &info) && S_ISDIR(info.st_mode);
}

bool file_is_regular(int fd) {
    struct stat info;
    return !fstat(fd, &info) && S_ISREG(info.st_mode);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_would_overwrite(const char *output, const char *input) {
    struct stat written, source;
    int failed = strcmp(input, "-") ? stat(input, &source) : fstat(STDIN_FILENO, &source);
    if (failed || stat(output, &written))
        return false;
    bool is_two_way = S_ISCHR(source.st_mode) || S_ISSOCK(source.st_mode);
    return is_same_file(&written, &source) && !is_two_way;
}

static bool stat_parent(const char *path, struct stat *info) {
    Str whole = str_of(path);
    char *parent = format_new("%.*s.", (int)(whole.n - str_basename(whole).n), path);
    bool ok = !stat(parent, info);
    free(parent);
    return ok;
}

bool file_is_same_name(const char *a, const char *b) {
    struct stat first, second;
    return str_eq(str_basename(str_of(a)), str_basename(str_of(b))) && stat_parent(a, &first) &&
           stat_parent(b, &second) && is_same_file(&first, &second);
}

bool file_is_inside(const char *path, const char *folder) {
    char *real_path = realpath(path, NULL);
    char *real_folder = realpath(folder, NULL);
    Str rest = str_of(real_path);
    bool is_inside =
        real_path && real_folder && str_eat(&rest, real_folder) && str_starts(rest, "/");
    free(real_path);
    free(real_folder);
    return is_inside;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool file_list(const char *folder, TextList *paths, Buf *error) {
    DIR *dir = opendir(folder);
    if (!dir)
        return file_error(error, folder);
    const char *slash = str_ends(str_of(folder), "/") ? "" : "/";
    for (struct dirent *entry; (entry = readdir(dir));)
        if (entry->d_name[0] != '.')
            VEC_PUSH(*paths, format_new("%s%s%s", folder, slash, entry->d_name));
    closedir(dir);
    VEC_SORT(*paths, compare_paths);
    return true;
}

static char *temporary_template(void) {
    Str root = str_of(getenv("TMPDIR"));
    if (!root.n)
        root = STR("/tmp");
    return format_new("%.*s%sspwatch-XXXXXX", STR_ARG(root), str_ends(root, "/") ? "" : "/");
}

int file_temporary(Buf *error) {
    char *path = temporary_template();
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        file_error(error, path);
    else
        unlink(path);
    free(path);
    return fd;
}

void file_read_start(int fd, Buf *start) {
    enum { SIZE = 4096 };
    ssize_t count = pread(fd, buf_reserve(start, SIZE), SIZE, 0);
    start->n += (size_t)MAX_OF(count, 0);
}

void file_read_end(int fd, size_t size, Buf *end) {
    struct stat info;
    if (fstat(fd, &info))
        return;
    off_t start = MAX_OF(info.st_size - (off_t)size, 0);
    ssize_t count = pread(fd, buf_reserve(end, size), size, start);
    end->n += (size_t)MAX_OF(count, 0);
}

bool file_copy_rest(int from, int to) {
    char bytes[32 * 1024];
    ssize_t count;
    while ((count = file_read_some(from, bytes, sizeof bytes)) > 0 &&
           file_write_all(to, (Str){bytes, (size_t)count})) {
    }
    return !count;
}

bool file_make_rewindable(int *fd, Buf *error) {
    if (file_is_regular(*fd) && !lseek(*fd, 0, SEEK_CUR))
        return true;
    int copy = file_temporary(error);
    if (copy < 0)
        return false;
    bool ok = (file_copy_rest(*fd, copy) && !lseek(copy, 0, SEEK_SET)) ||
              file_error(error, "a temporary copy of the input");
    close(*fd);
    *fd = copy;
    return ok;
}

char *file_temporary_folder(Buf *error) {
    char *path = temporary_template();
    if (mkdtemp(path))
        return path;
    file_error(error, path);
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void file_remove_all(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void file_for_each_descriptor(int lowest, void (*use)(int fd)) {
    TextList paths = {0};
    file_list("/dev/fd", &paths, NULL);
    VEC_EACH (char *, path, paths) {
        long fd = strtol(str_basename(str_of(*path)).p, NULL, 10);
        if (fd >= lowest)
            use((int)fd);
    }
    text_list_free(&paths);
}

Str file_below_here(Str path) {
    char *whole = str_dup(path);
    Str below = {0};
    if (!str_starts(path, "/") && !str_has(path, "../") && file_exists(whole))
        below = path;
    /* Its folders are compared as files, since the working directory may have several names. */
    for (size_t i = 1; str_starts(path, "/") && i < path.n && !below.n; i++) {
        if (whole[i] != '/')
            continue;
        whole[i] = '\0';
        if (file_would_overwrite(whole, ".") && !str_has(str_skip(path, i), "/../"))
            below = str_skip(path, i + 1);
        whole[i] = '/';
    }
    free(whole);
    return below;
}
