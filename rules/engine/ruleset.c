#include "rules/engine/ruleset.h"

const char *const verdict_names[] = {
    [VERDICT_FAIL] = "fail",       [VERDICT_WARN] = "warn", [VERDICT_PASS] = "pass",
    [VERDICT_UNKNOWN] = "unknown", [VERDICT_INFO] = "info", [VERDICT_COUNT] = NULL};

void ruleset_free(RuleSet *set) {
    map_free(&set->derived_by_name, NULL);
    map_free(&set->name_set, NULL);
    arena_free(&set->arena);
}

void ruleset_add_derived(RuleSet *set, Derived *derived) {
    MapEntry *entry = map_put(&set->derived_by_name, derived->name);
    derived->namesake = entry->value;
    entry->value = derived;
    ARENA_PUSH(&set->arena, set->derived, derived);
}

const Derived *ruleset_derived(const RuleSet *set, size_t file, Str name) {
    const Derived *derived = map_get(&set->derived_by_name, name);
    while (derived && derived->file != file && derived->namesake)
        derived = derived->namesake;
    return derived;
}

Guide ruleset_guide(const RuleSet *set, StrList app_images) {
    Guide guide = {.knowledge = set->knowledge,
                   .app = set->app_code,
                   .library = set->library_code,
                   .app_images = app_images};
    VEC_EACH (RuleFile *const, file, set->files)
        if (!guide.classes.n)
            guide.classes = (*file)->classes;
    return guide;
}
