#include "analyzer/explain/app_code.h"

static bool starts_with_any(Str text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (str_starts(text, *prefixes))
            return true;
    return false;
}

/* An app in a simulator has Library/Developer/CoreSimulator in its path too, but not at the start.
 */
static bool is_system_path(Str path) {
    static const char *const folders[] = {"/usr/lib/",
                                          "/usr/bin/",
                                          "/usr/sbin/",
                                          "/usr/libexec/",
                                          "/bin/",
                                          "/sbin/",
                                          "/Library/Apple/",
                                          "/System/",
                                          "/Developer/",
                                          "/Library/Developer/",
                                          "/private/preboot/",
                                          NULL};
    if (str_starts(path, "/System/Volumes/Data/"))
        return false;
    return starts_with_any(path, folders) || str_has(path, ".simruntime/") ||
           (str_starts(path, "/Applications/Xcode") && str_has(path, ".app/Contents/"));
}

static bool is_named_by_user(const Image *image, const StrList *app_images) {
    VEC_EACH (const Str, name, *app_images) {
        Str rest = image->name;
        if (str_eat(&rest, name->p) &&
            (!rest.n || str_is(rest, ".debug.dylib") || str_is(rest, ".dylib")))
            return true;
    }
    return false;
}

bool function_is_apps(const Function *function, const StrList *app_images) {
    const Image *image = function->image;
    if (app_images->n)
        return is_named_by_user(image, app_images);
    /* `sample` hides the middle of such a path, which may be a simulator's or the user's own disk.
     */
    bool path_is_hidden = str_starts(image->path, "/Volumes/*/");
    if (image->path.n && !path_is_hidden)
        return !is_system_path(image->path);
    return image->is_named_like_a_process || function->file.n;
}

static bool is_entry_point(const Function *function) {
    static const char *const names[] = {"main", "_main", "start", "start_sim", "async_Main", NULL};
    Str symbol = function->symbol, module = function->image->name;
    if (str_index(symbol, names) >= 0 || str_starts(symbol, "__debug_main") ||
        str_has(symbol, "$main()") || (str_has(symbol, "static ") && str_ends(symbol, ".main()")))
        return true;
    /* Swift's is named after the module, in which any odd character of the app's name is "_". */
    module = str_next(&module, '.');
    return str_ends(symbol, "_main") && symbol.n == module.n + strlen("_main") &&
           *symbol.p == *module.p;
}

Str symbol_as_written(Str symbol) {
    str_eat(&symbol, "merged ");
    str_eat(&symbol, "specialized ");
    return symbol;
}

bool function_is_plumbing(const Function *function) {
    static const char *const prefixes[] = {"thunk for ",
                                           "reabstraction thunk ",
                                           "dispatch thunk of ",
                                           "vtable thunk for ",
                                           "non-virtual thunk to ",
                                           "virtual thunk to ",
                                           "partial apply ",
                                           "protocol witness for ",
                                           "@objc ",
                                           "@nonobjc ",
                                           "DYLD-STUB$$",
                                           "objc_msgSend$",
                                           "outlined ",
                                           "OUTLINED_FUNCTION_",
                                           "_OUTLINED_FUNCTION_",
                                           "__swift_",
                                           "__copy_helper_block",
                                           "__destroy_helper_block",
                                           "type metadata ",
                                           "lazy protocol witness ",
                                           "initializeWithCopy for ",
                                           "initializeWithTake for ",
                                           "assignWithCopy for ",
                                           "assignWithTake for ",
                                           "destroy for ",
                                           "getEnumTagSinglePayload ",
                                           "storeEnumTagSinglePayload ",
                                           "<deduplicated_symbol>",
                                           "???",
                                           NULL};
    if (function->is_generated && !function->file.n)
        return true;
    return starts_with_any(symbol_as_written(function->symbol), prefixes) ||
           is_entry_point(function);
}
