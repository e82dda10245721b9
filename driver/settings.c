#include "driver/settings.h"

Scopes settings_scopes(const Settings *settings, const RuleSet *rules) {
    Scopes scopes = {0};
    bool is_given = settings->scope.subsystems.n || settings->scope.categories.n;
    VEC_EACH (RuleFile *const, file, rules->files)
        VEC_PUSH(scopes, is_given ? settings->scope : (*file)->scope);
    if (!scopes.n)
        VEC_PUSH(scopes, settings->scope);
    return scopes;
}

Mappings mappings_of(const RuleSet *rules) {
    Mappings mappings = {0};
    VEC_EACH (RuleFile *const, file, rules->files) {
        const Mapping *mapping = &(*file)->mapping;
        if (mapping->patterns.n || mapping->name.n || mapping->time.n || mapping->duration.n ||
            mapping->unique.n)
            VEC_PUSH(mappings, mapping);
    }
    return mappings;
}
