#include "rules/engine/seen_names.h"

#include "rules/engine/name_glob.h"

enum { COMPARISONS_FOR_HINTS = 100000, COMPARISONS_FOR_VERDICTS = 1000000 };

static Buf letters_of(Str name) {
    Buf letters = {0};
    for (size_t i = 0; i < name.n; i++)
        if (!strchr("-_. ", name.p[i]))
            buf_addc(&letters, lower_case(name.p[i]));
    return letters;
}

static void add_stranger(SeenNames *seen, Str *name) {
    Buf letters = letters_of(*name);
    MapEntry *entry = map_put(&seen->by_letters, buf_str(&letters));
    if (!entry->value)
        entry->value = name;
    VEC_PUSH(seen->strangers, *name);
    buf_free(&letters);
}

SeenNames seen_names_new(const RuleSet *rules, const Topics *topics, const Inputs *inputs) {
    SeenNames seen = {0};
    VEC_EACH (Topic *const, each, topics->all) {
        Topic *topic = *each;
        if (topic->owner != OWNER_INPUT || !topic->name.n ||
            map_find(&seen.of_records, topic->name))
            continue;
        map_put(&seen.of_records, topic->name);
        if (!map_find(&rules->name_set, topic->name))
            add_stranger(&seen, &topic->name);
    }
    VEC_EACH (Input *const, input, *inputs)
        VEC_EACH (const Str, name, (*input)->declared)
            map_put(&seen.of_tables, *name);
    return seen;
}

void seen_names_free(SeenNames *seen) {
    map_free(&seen->of_records, NULL);
    map_free(&seen->of_tables, NULL);
    map_free(&seen->by_letters, NULL);
    map_free(&seen->nearest, free);
    free(seen->strangers.at);
}

Str seen_names_respelled(const SeenNames *seen, Str missing) {
    for (size_t i = is_glob(missing) ? seen->strangers.n : 0; i--;)
        if (glob_matches_in_any_case(missing, seen->strangers.at[i]))
            return seen->strangers.at[i];
    Buf letters = letters_of(missing);
    const Str *found = map_get(&seen->by_letters, buf_str(&letters));
    buf_free(&letters);
    return found ? *found : (Str){0};
}

static Str nearest_within(SeenNames *seen, Str missing, size_t most_comparisons) {
    const Nearest *known = map_get(&seen->nearest, missing);
    if (known)
        return known->best;
    Str respelled = seen_names_respelled(seen, missing);
    if (respelled.n || seen->comparisons > most_comparisons)
        return respelled;
    Nearest *nearest = NEW(Nearest);
    nearest->word = missing;
    VEC_EACH (const Str, stranger, seen->strangers)
        nearest_offer(nearest, *stranger);
    seen->comparisons += seen->strangers.n;
    map_put(&seen->nearest, missing)->value = nearest;
    return nearest->best;
}

Str seen_names_nearest(SeenNames *seen, Str missing) {
    return nearest_within(seen, missing, COMPARISONS_FOR_HINTS);
}

bool seen_names_may_be_misspelt(SeenNames *seen, Str missing) {
    return nearest_within(seen, missing, COMPARISONS_FOR_VERDICTS).n ||
           !map_find(&seen->nearest, missing);
}
