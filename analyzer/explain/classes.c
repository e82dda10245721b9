#include "analyzer/explain/classes.h"

/* What the thread is stuck in comes before what called it. */
static const struct {
    const char *name;
    ClassKind kind;
    const char *pattern;
} builtin[] = {
    {"locks", CLASS_BUILT_IN,
     "^(__psynch_(cvwait|mutexwait|rw_\\w+)|__ulock_wait2?|semaphore_(timed)?wait_trap)(  |$)"},
    {"file-io", CLASS_BUILT_IN,
     "^_*(guarded_)?(p?readv?|p?writev?|open(at)?|close|f?l?stat(at|fs)?(64)?|[fm]?sync|fdatasync|"
     "fcntl|lseek|f?truncate|f?access(at)?|f?ch(mod|own|flags)\\w*|f?(get|set|list|remove)xattr|"
     "rename\\w*|(un|sym|read)?link(at)?|mkdir\\w*|rmdir|f?[gs]etattrlist\\w*|f?utimes|"
     "getdirentries\\w*|f?clonefile\\w*|copyfile|exchangedata|fsgetpath|searchfs)"
     "(_nocancel|_np|\\$\\w+)?(  \\(in libsystem_kernel|$)"},
    {"ipc", CLASS_IPC, "^mach_msg2?_trap(  |$)"},
    {"swiftui", CLASS_BUILT_IN, "AG::(Graph|Subgraph)|GraphHost\\.flushTransactions"},
    {"layout", CLASS_BUILT_IN,
     "CA::Transaction::commit|CA::Layer::layout_if_needed|layoutSubtreeIfNeeded|"
     "layoutBelowIfNeeded"},
    {"sleep", CLASS_BUILT_IN,
     "^(\\+\\[NSThread sleep[^]]*\\]|(nano|u)?sleep(?=  \\(in libsystem_c)|"
     "__semwait_signal(_nocancel)?|mach_wait_until)(  |$)"},
    {"subprocess", CLASS_BUILT_IN,
     "^(-\\[NS(Concrete)?Task (waitUntilExit|launch)|(__)?(wait4|waitpid|waitid|posix_spawnp?|fork|"
     "system|popen|pclose)(_nocancel)?  \\(in libsystem)"},
    {"database", CLASS_BUILT_IN, "^sqlite3|\\(in (libsqlite3[^)]*|CoreData|SwiftData)\\)$"},
    {"images", CLASS_BUILT_IN,
     "\\(in (ImageIO|CoreImage|vImage|AppleJPEG|lib(JPEG|Png|GIF|TIFF)\\.dylib)\\)$"},
    {"cpu", CLASS_CPU, NULL},
};

StackClasses stack_classes_builtin(Arena *arena) {
    StackClasses classes = {0};
    for (size_t i = 0; i < COUNT_OF(builtin); i++) {
        StackClass class = {
            .name = str_of(builtin[i].name), .kind = builtin[i].kind, .thread = THREAD_MAIN};
        if (builtin[i].pattern) {
            size_t error_at;
            Regex *regex = regex_new(str_of(builtin[i].pattern), 0, &(Buf){0}, &error_at);
            arena_own(arena, regex, regex_free);
            ARENA_PUSH(arena, class.frames, regex);
        }
        ARENA_PUSH(arena, classes, class);
    }
    return classes;
}
