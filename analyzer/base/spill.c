#include "analyzer/base/spill.h"

#include <unistd.h>

#include "analyzer/base/file.h"

enum { PAGE_BYTES = 16 * 1024 };

typedef struct {
    uint64_t number;
    bool dirty;
    char bytes[PAGE_BYTES];
} Page;

struct Spill {
    Page **slots; /* page N may only be in slot N modulo slot_count */
    size_t slot_count;
    int fd;
    uint64_t file_pages;
    Buf error;
};

Spill *spill_new(size_t memory_bytes) {
    Spill *spill = NEW(Spill);
    for (spill->slot_count = 1; spill->slot_count * 2 * PAGE_BYTES <= memory_bytes;)
        spill->slot_count *= 2;
    spill->slots = mem_zeroed(spill->slot_count, sizeof(Page *));
    spill->fd = -1;
    return spill;
}

void spill_free(Spill *spill) {
    for (size_t i = 0; i < spill->slot_count; i++)
        free(spill->slots[i]);
    if (spill->fd >= 0)
        close(spill->fd);
    buf_free(&spill->error);
    free(spill->slots);
    free(spill);
}

static void save(Spill *spill, const Page *page) {
    if (spill->fd < 0 && !spill->error.n)
        spill->fd = file_temporary(&spill->error);
    if (spill->error.n)
        return;
    if (pwrite(spill->fd, page->bytes, PAGE_BYTES, (off_t)(page->number * PAGE_BYTES)) !=
        PAGE_BYTES)
        buf_adds(&spill->error, "cannot write a temporary file; free some space or set TMPDIR");
    spill->file_pages = MAX_OF(spill->file_pages, page->number + 1);
}

static Page *load(Spill *spill, Page **slot, uint64_t number) {
    Page *page = *slot;
    if (!page)
        page = *slot = mem_alloc(sizeof *page);
    else if (page->dirty)
        save(spill, page);
    page->number = number;
    page->dirty = false;
    if (number >= spill->file_pages ||
        pread(spill->fd, page->bytes, PAGE_BYTES, (off_t)(number * PAGE_BYTES)) != PAGE_BYTES)
        memset(page->bytes, 0, PAGE_BYTES);
    return page;
}

static inline Page *page_at(Spill *spill, uint64_t offset) {
    uint64_t number = offset / PAGE_BYTES;
    Page **slot = &spill->slots[number & (spill->slot_count - 1)];
    return *slot && (*slot)->number == number ? *slot : load(spill, slot, number);
}

void spill_write(Spill *spill, uint64_t offset, Str bytes) {
    while (bytes.n) {
        Page *page = page_at(spill, offset);
        size_t count = MIN_OF(bytes.n, PAGE_BYTES - offset % PAGE_BYTES);
        memcpy(page->bytes + offset % PAGE_BYTES, bytes.p, count);
        page->dirty = true;
        offset += count;
        bytes = str_skip(bytes, count);
    }
}

void spill_read(Spill *spill, uint64_t offset, void *bytes, size_t size) {
    for (char *to = bytes; size;) {
        size_t count = MIN_OF(size, PAGE_BYTES - offset % PAGE_BYTES);
        memcpy(to, page_at(spill, offset)->bytes + offset % PAGE_BYTES, count);
        offset += count;
        to += count;
        size -= count;
    }
}

uint64_t spill_word(Spill *spill, uint64_t index) {
    uint64_t word;
    uint64_t offset = index * sizeof word;
    memcpy(&word, page_at(spill, offset)->bytes + offset % PAGE_BYTES, sizeof word);
    return word;
}

const char *spill_error(Spill *spill) {
    return spill->error.n ? buf_cstr(&spill->error) : NULL;
}
