#include "rules/load/load.h"

#include "analyzer/base/file.h"
#include "analyzer/import/generic/noise.h"
#include "rules/load/load_file.h"
#include "rules/packs/packs.h"

enum { LARGEST_RULE_FILE = 4 << 20 };

bool ruleset_override(RuleSet *set, const char *assignment, Buf *error) {
    Str value = str_keep(&set->arena, str_of(assignment)), name;
    if (!str_cut(&value, "=", &name))
        return FAIL(error, "--set %s: write NAME=VALUE, as in --set frame=8.333ms", assignment);
    ARENA_PUSH(&set->arena, set->overrides, (Override){.name = str_trim(name), .value = value});
    return true;
}

bool ruleset_add_text(RuleSet *set, const char *path, Str source, bool trusted, Buf *error) {
    VEC_EACH (RuleFile *, other, set->files)
        if (!strcmp((*other)->path, path))
            return true;
    if (set->files.n == MOST_RULE_FILES)
        return FAIL(error, "more rule files than the limit of %d", MOST_RULE_FILES);
    RuleFile *file = ARENA_NEW(&set->arena, RuleFile);
    file->path = str_keep(&set->arena, str_of(path)).p;
    file->source = str_keep(&set->arena, source);
    file->name = str_basename(str_of(file->path));
    if (str_ends(file->name, ".yaml"))
        file->name.n -= strlen(".yaml");
    else if (str_ends(file->name, ".yml"))
        file->name.n -= strlen(".yml");
    ARENA_PUSH(&set->arena, set->files, file);
    return load_file(set, file, trusted, error);
}

bool ruleset_add(RuleSet *set, const char *path, bool trusted, Buf *error) {
    const Embedded *pack = pack_named(str_of(path));
    if (pack)
        return ruleset_add_text(set, path, embedded_text(pack), true, error);
    if (!strpbrk(path, "./") && strcmp(path, "-") != 0 && !file_exists(path))
        return pack_unknown(path, error);
    Buf source = {0};
    bool ok = file_read_text(path, LARGEST_RULE_FILE, &source, error) &&
              ruleset_add_text(set, path, buf_str(&source), trusted, error);
    buf_free(&source);
    return ok;
}

static bool check_overrides(const RuleSet *set, Buf *error) {
    VEC_EACH (const Override, override, set->overrides) {
        if (override->used)
            continue;
        Nearest nearest = {.word = override->name};
        VEC_EACH (RuleFile *const, file, set->files)
            VEC_EACH (const Named, let, (*file)->lets)
                nearest_offer(&nearest, let->name);
        buf_printf(error, "--set: no `let` is called \"%.*s\"", STR_ARG(override->name));
        buf_suggest(error, &nearest);
        return false;
    }
    return true;
}

static void qualify_id(RuleSet *set, Rule *rule, const Rule *namesake) {
    const RuleFile *file = set->files.at[rule->file];
    bool shares_file_name = str_eq(file->name, set->files.at[namesake->file]->name);
    Str prefix = shares_file_name ? str_of(file->path) : file->name;
    char *id = format_new("%.*s/%.*s", STR_ARG(prefix), STR_ARG(rule->own_id));
    arena_own(&set->arena, id, free);
    rule->id = str_of(id);
}

static void qualify_clashing_ids(RuleSet *set) {
    Map first_with_id = {0};
    VEC_EACH (Rule *, rule, set->rules) {
        MapEntry *entry = map_put(&first_with_id, (*rule)->own_id);
        Rule *first = entry->value;
        if (first) {
            qualify_id(set, first, *rule);
            qualify_id(set, *rule, first);
        } else {
            entry->value = *rule;
        }
    }
    map_free(&first_with_id, NULL);
}

static bool answers_to(const RuleSet *set, const Rule *rule, Str id) {
    Str file = set->files.at[rule->file]->name, rest = str_skip(id, file.n);
    bool is_qualified =
        str_eq(str_head(id, file.n), file) && str_eat(&rest, "/") && str_eq(rest, rule->own_id);
    return is_qualified || str_eq(id, rule->id) || str_eq(id, rule->own_id);
}

static bool is_listed(const RuleSet *set, const Rule *rule, const StrList *ids) {
    VEC_EACH (const Str, id, *ids)
        if (answers_to(set, rule, *id))
            return true;
    return false;
}

static bool check_ids(const RuleSet *set, const StrList *ids, const char *option, Buf *error) {
    VEC_EACH (const Str, id, *ids) {
        Nearest nearest = {.word = *id};
        bool found = false;
        VEC_EACH (Rule *const, rule, set->rules) {
            found = found || answers_to(set, *rule, *id);
            nearest_offer(&nearest, (*rule)->id);
        }
        if (found)
            continue;
        buf_printf(error, "%s: no rule is called \"%.*s\"", option, STR_ARG(*id));
        buf_suggest(error, &nearest);
        return false;
    }
    return true;
}

static void want(RuleSet *set, const StrList *names) {
    VEC_EACH (const Str, name, *names)
        if (name->n && map_place(&set->name_set, *name) == set->names.n)
            ARENA_PUSH(&set->arena, set->names, *name);
}

bool ruleset_finish(RuleSet *set, const StrList *only, const StrList *skip, Buf *error) {
    qualify_clashing_ids(set);
    if (!check_overrides(set, error) || !check_ids(set, only, "--only", error) ||
        !check_ids(set, skip, "--skip", error))
        return false;
    size_t kept = 0;
    VEC_EACH (Rule *, each, set->rules) {
        Rule *rule = *each;
        if ((only->n && !is_listed(set, rule, only)) || is_listed(set, rule, skip))
            continue;
        set->rules.at[kept++] = rule;
        if (only->n)
            rule->is_optional = false;
        want(set, &rule->from);
        want(set, &rule->during);
        want(set, &rule->outside);
        want(set, &(StrList){.at = &rule->per, .n = 1});
    }
    set->rules.n = kept;
    VEC_EACH (Derived *, derived, set->derived) {
        want(set, &(*derived)->begin.names);
        want(set, &(*derived)->end.names);
    }
    set->knowledge = knowledge_new(&set->arena);
    return true;
}
