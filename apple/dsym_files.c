#include "apple/dsym_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/base/file.h"

#define MACH_O_64 0xfeedfacfU
#define MACH_O_32 0xfeedfaceU
#define FAT_32 0xcafebabeU
#define FAT_64 0xcafebabfU
enum { UUID_COMMAND = 0x1b, UUID_BYTES = 16 };
enum { MOST_SLICES = 16, MOST_COMMANDS = 4096, DEEPEST_FOLDER = 8 };

/* Each gives 0 past the end of the file. */
static uint32_t big_endian_at(int fd, uint64_t at) {
    uint8_t bytes[4];
    if (pread(fd, bytes, sizeof bytes, (off_t)at) != sizeof bytes)
        return 0;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static uint32_t little_endian_at(int fd, uint64_t at) {
    return __builtin_bswap32(big_endian_at(fd, at));
}

static const char *architecture_of(uint32_t cpu, uint32_t subtype) {
    subtype &= 0xffffff; /* the rest are capabilities */
    switch (cpu) {
    case 0x0100000c: return subtype == 2 ? "arm64e" : "arm64";
    case 0x0200000c: return "arm64_32";
    case 0x01000007: return subtype == 8 ? "x86_64h" : "x86_64";
    default: return NULL;
    }
}

static void read_uuid(int fd, uint64_t at, DsymSlice *slice) {
    Buf digits = {0};
    for (size_t i = 0; i < UUID_BYTES; i += 4)
        buf_printf(&digits, "%08x", (unsigned)big_endian_at(fd, at + i));
    uuid_spell(buf_str(&digits), slice->uuid);
    buf_free(&digits);
}

static void add_slice(DsymSlices *slices, const char *path, int fd, uint64_t start) {
    uint32_t magic = little_endian_at(fd, start);
    DsymSlice slice = {.architecture = architecture_of(little_endian_at(fd, start + 4),
                                                       little_endian_at(fd, start + 8))};
    if ((magic != MACH_O_64 && magic != MACH_O_32) || !slice.architecture)
        return;
    uint32_t commands = little_endian_at(fd, start + 16);
    uint64_t at = start + (magic == MACH_O_64 ? 32 : 28);
    for (uint32_t i = 0; i < commands && i < MOST_COMMANDS; i++) {
        if (little_endian_at(fd, at) == UUID_COMMAND) {
            read_uuid(fd, at + 8, &slice);
            slice.path = str_dup(str_of(path));
            VEC_PUSH(*slices, slice);
            return;
        }
        at += little_endian_at(fd, at + 4);
    }
}

static uint64_t start_of_fat_slice(int fd, uint32_t magic, uint64_t index) {
    if (magic == FAT_32)
        return big_endian_at(fd, 16 + index * 20);
    uint64_t at = 16 + index * 32;
    return (uint64_t)(big_endian_at(fd, at) & 0xffff) << 32 | big_endian_at(fd, at + 4);
}

static void add_file(DsymSlices *slices, const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a named pipe must not stop it */
    if (fd < 0)
        return;
    uint32_t magic = big_endian_at(fd, 0);
    uint32_t count = magic == FAT_32 || magic == FAT_64 ? big_endian_at(fd, 4) : 0;
    for (uint32_t i = 0; i < count && i < MOST_SLICES; i++)
        add_slice(slices, path, fd, start_of_fat_slice(fd, magic, i));
    if (!count)
        add_slice(slices, path, fd, 0);
    close(fd);
}

/* False if the folder is no dSYM. */
static bool add_bundle(DsymSlices *slices, const char *folder) {
    char *inside =
        format_new("%.*s/Contents/Resources/DWARF", STR_ARG(file_without_last_slashes(folder)));
    TextList files = {0};
    bool is_bundle = file_list(inside, &files, NULL);
    VEC_EACH (char *const, file, files)
        add_file(slices, *file);
    text_list_free(&files);
    free(inside);
    return is_bundle;
}

static bool is_link(const char *path) {
    struct stat status;
    return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

/* A link may be a dSYM, but is not searched, since it may lead in a circle. */
static void search_folder(DsymSlices *slices, const char *folder, size_t depth) {
    if (add_bundle(slices, folder) || depth == DEEPEST_FOLDER || (depth && is_link(folder)))
        return;
    TextList paths = {0};
    file_list(folder, &paths, NULL);
    VEC_EACH (char *const, path, paths)
        if (file_is_folder(*path))
            search_folder(slices, *path, depth + 1);
    text_list_free(&paths);
}

void dsym_slices_add(DsymSlices *slices, const char *path) {
    if (file_is_folder(path))
        search_folder(slices, path, 0);
    else
        add_file(slices, path);
}

void dsym_slices_free(DsymSlices *slices) {
    VEC_EACH (DsymSlice, slice, *slices)
        free(slice->path);
    free(slices->at);
}
