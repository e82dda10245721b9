#include "live/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/file.h"

enum { TAIL_BYTES = 8192, LARGEST_SEARCH = 64 << 20 };

void follow_free(Follow *follow) {
    close(follow->fd);
    buf_free(&follow->tail);
}

static bool is_in_place(const Follow *follow) {
    char found[TAIL_BYTES];
    size_t size = follow->tail.n;
    return !size ||
           (pread(follow->fd, found, size, follow->offset - (off_t)size) == (ssize_t)size &&
            str_eq((Str){found, size}, buf_str(&follow->tail)));
}

/* How much of the start of `content` has been read before. One line in common proves nothing, since
 * many messages end alike: it must hold the whole tail, or start with the end of it. */
static size_t overlap(Str content, Str tail) {
    const char *found = tail.n ? str_find(content, tail) : NULL;
    if (found)
        return (size_t)(found - content.p) + tail.n;
    for (Str end = tail; end.n; end = str_skip(end, 1))
        if (str_eq(str_head(content, end.n), end))
            return end.n;
    return 0;
}

/* A file that was trimmed at its cap goes on after what was read; any other starts afresh. While it
 * is empty, it may be between being truncated and being written again. */
static void find_place(Follow *follow) {
    Buf content = {0};
    file_read(follow->path, LARGEST_SEARCH, &content, NULL);
    size_t known = overlap(buf_str(&content), buf_str(&follow->tail));
    follow->is_lost = !content.n;
    follow->offset = (off_t)known;
    if (content.n && known < follow->tail.n)
        buf_pop_front(&follow->tail, follow->tail.n - known);
    buf_free(&content);
}

static void extend_tail(Buf *tail, Str bytes) {
    buf_add(tail, bytes);
    if (tail->n > TAIL_BYTES)
        buf_pop_front(tail, tail->n - TAIL_BYTES);
}

static bool was_replaced(const Follow *follow) {
    struct stat open_file, named;
    return !fstat(follow->fd, &open_file) && !stat(follow->path, &named) &&
           (named.st_ino != open_file.st_ino || named.st_dev != open_file.st_dev);
}

static size_t read_lines(Follow *follow, char *bytes, size_t size, bool with_unfinished) {
    ssize_t count = pread(follow->fd, bytes, size, follow->offset);
    if (count < 0)
        follow->read_error = errno;
    size_t all = (size_t)MAX_OF(count, 0), whole = all;
    while (whole && bytes[whole - 1] != '\n')
        whole--;
    if (!whole && (with_unfinished || all == size))
        whole = all;
    if (!whole)
        return 0;
    extend_tail(&follow->tail, (Str){bytes, whole});
    follow->offset += (off_t)whole;
    return whole;
}

size_t follow_read(Follow *follow, char *bytes, size_t size, bool is_last) {
    /* The place is looked for one call after it is lost, which gives a rewrite time to finish. */
    bool was_lost = follow->is_lost;
    follow->is_lost = was_lost || !is_in_place(follow);
    if (follow->is_lost && (was_lost || is_last))
        find_place(follow);
    bool replaced = was_replaced(follow);
    size_t count = follow->is_lost ? 0 : read_lines(follow, bytes, size - 1, is_last || replaced);
    if (count && replaced && count < size - 1 && bytes[count - 1] != '\n')
        bytes[count++] = '\n';
    int fd = !count && replaced ? open(follow->path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return count;
    close(follow->fd);
    follow->fd = fd;
    follow->is_lost = true;
    return is_last ? follow_read(follow, bytes, size, true) : 0;
}
