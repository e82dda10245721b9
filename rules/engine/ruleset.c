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
    if (!entry->value)
        entry->value = ARENA_NEW(&set->arena, DerivedList);
    DerivedList *namesakes = entry->value;
    ARENA_PUSH(&set->arena, *namesakes, derived);
    ARENA_PUSH(&set->arena, set->derived, derived);
}

const Derived *ruleset_derived(const RuleSet *set, size_t file, Str name) {
    const DerivedList *namesakes = map_get(&set->derived_by_name, name);
    if (!namesakes)
        return NULL;
    VEC_EACH (Derived *const, derived, *namesakes)
        if ((*derived)->file == file)
            return *derived;
    return namesakes->at[0];
}

const StackClasses *ruleset_classes(const RuleSet *set) {
    VEC_EACH (RuleFile *const, other, set->files)
        if ((*other)->classes.n)
            return &(*other)->classes;
    return &set->builtin_classes;
}
