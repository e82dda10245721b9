#include "analyzer/explain/app_code.h"

static bool is_system(const Knowledge *knowledge, const Function *function) {
    const Image *image = function->image;
    bool is_own = image->is_named_like_a_process || function->file.n;
    if (knowledge_says(knowledge, ROLE_HIDDEN_PATH, function))
        return !is_own;
    if (image->path.n)
        return knowledge_says(knowledge, ROLE_SYSTEM_PATH, function);
    if (!image->name.n)
        return !is_own;
    return !image->is_named_like_a_process &&
           knowledge_says(knowledge, ROLE_SYSTEM_IMAGE, function);
}

static bool is_from_elsewhere(const Knowledge *knowledge, const Function *function) {
    return knowledge_says(knowledge, ROLE_DEPENDENCY, function) ||
           knowledge_says(knowledge, ROLE_RUNTIME, function);
}

AppTraits app_traits_of(const Guide *guide, const StackStore *store) {
    AppTraits traits = {0};
    for (size_t i = 0; store->frame_table && i < store->frame_table->n; i++) {
        const Frame *frame = stack_store_frame_at(store, i);
        traits.has_executable |= frame->function->image->is_named_like_a_process;
        traits.has_source_lines = traits.has_source_lines ||
                                  (frame->line && !is_system(guide->knowledge, frame->function) &&
                                   !is_from_elsewhere(guide->knowledge, frame->function));
    }
    return traits;
}

static bool is_named_by_user(const Image *image, StrList app_images) {
    VEC_EACH (const Str, name, app_images) {
        Str rest = image->name;
        if (str_eat(&rest, name->p) &&
            (!rest.n || str_is(rest, ".debug.dylib") || str_is(rest, ".dylib")))
            return true;
    }
    return false;
}

static bool any_matches(RegexList patterns, const Function *function) {
    const Str texts[] = {function->symbol, function->image->name, function->file};
    VEC_EACH (Regex *const, pattern, patterns)
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            if (texts[i].n && regex_match(*pattern, texts[i]) == REGEX_YES)
                return true;
    return false;
}

/* Swift names it after the module, in which any odd character of the app's name is "_". */
static bool is_swift_entry_point(const Function *function) {
    Str symbol = function->symbol;
    Str image = function->image->name;
    Str module = str_next(&image, '.');
    return str_ends(symbol, "_main") && symbol.n == module.n + strlen("_main") &&
           *symbol.p == *module.p;
}

static bool is_plumbing(const Knowledge *knowledge, const Function *function) {
    return (function->is_generated && !function->file.n) || is_swift_entry_point(function) ||
           knowledge_says(knowledge, ROLE_PLUMBING, function) ||
           knowledge_says(knowledge, ROLE_LOOP, function);
}

/* An image that is only a UUID could be anybody's, and the app's are the ones that lack names. */
static bool is_in_other_image(AppTraits traits, const Function *function) {
    const Image *image = function->image;
    if (function->file.n || image->is_named_like_a_process || image_is_only_a_uuid(image))
        return false;
    return traits.has_source_lines || (!image->path.n && traits.has_executable);
}

CodeKind function_code(const Guide *guide, AppTraits traits, const Function *function) {
    const Knowledge *knowledge = guide->knowledge;
    bool is_said_app = any_matches(guide->app, function);
    bool is_in_named_image = is_named_by_user(function->image, guide->app_images);
    bool is_said_library = !is_said_app && any_matches(guide->library, function);
    if (!is_said_app && !is_in_named_image && !is_said_library && is_system(knowledge, function))
        return CODE_SYSTEM;
    if (is_plumbing(knowledge, function))
        return CODE_PLUMBING;
    if (is_said_app || is_said_library)
        return is_said_app ? CODE_APP : CODE_LIBRARY;
    if (knowledge_says(knowledge, ROLE_HELPER, function))
        return CODE_PLUMBING;
    if (guide->app_images.n)
        return is_in_named_image ? CODE_APP : CODE_LIBRARY;
    return is_from_elsewhere(knowledge, function) || is_in_other_image(traits, function)
               ? CODE_LIBRARY
               : CODE_APP;
}

Str function_dependency(const Knowledge *knowledge, const Function *function) {
    if (knowledge_says(knowledge, ROLE_RUNTIME, function))
        return (Str){0};
    if (knowledge_says(knowledge, ROLE_DEPENDENCY, function))
        return regex_group_text(knowledge->roles[ROLE_DEPENDENCY].files, 0);
    return function->image->is_named_like_a_process ? (Str){0} : function->image->name;
}
