#include "analyzer/model/topics.h"

typedef struct TopicEntry {
    Link link;
    Topic topic;
    bool scoped;
} Entry;

uint64_t scopes_allowing(const Scopes *scopes, Str subsystem, Str category) {
    uint64_t bits = scopes->n ? 0 : UINT64_MAX;
    for (size_t i = 0; i < scopes->n; i++) {
        const Scope *scope = &scopes->at[i];
        if ((!scope->subsystems.n || str_list_has(&scope->subsystems, subsystem)) &&
            (!scope->categories.n || str_list_has(&scope->categories, category)))
            bits |= UINT64_C(1) << i;
    }
    return bits;
}

static Entry *add(Topics *topics, Str subsystem, Str category, Str name) {
    Arena *arena = &topics->arena;
    Entry *entry = ARENA_NEW(arena, Entry);
    entry->topic = (Topic){.subsystem = str_keep(arena, subsystem),
                           .category = str_keep(arena, category),
                           .name = str_keep(arena, name),
                           .index = topics->all.n,
                           .files = UINT64_MAX,
                           .owner = OWNER_INPUT,
                           .store = &topics->store};
    VEC_PUSH(topics->all, &entry->topic);
    return entry;
}

static bool is_asked_for(const Topics *topics, const Draft *draft) {
    VEC_EACH (const Scope, scope, *topics->scopes)
        if (str_list_has(&scope->subsystems, draft->subsystem))
            return true;
    return topics->wanted && map_find(topics->wanted, draft->name);
}

static inline bool is_of(const Entry *entry, const Draft *draft) {
    return entry->scoped == draft->scoped && str_eq_short(entry->topic.name, draft->name) &&
           str_eq_short(entry->topic.subsystem, draft->subsystem) &&
           str_eq_short(entry->topic.category, draft->category);
}

static OUT_OF_LINE const Entry *find_or_add(Topics *topics, const Draft *draft, bool *refused) {
    uint64_t hash = str_hash(draft->name, str_hash(draft->category, str_hash(draft->subsystem, 0)));
    for (Entry *entry = table_first(&topics->table, hash); entry; entry = table_next(&entry->link))
        if (is_of(entry, draft))
            return entry;

    uint64_t files = draft->scoped
                         ? scopes_allowing(topics->scopes, draft->subsystem, draft->category)
                         : UINT64_MAX;
    if (!files)
        return NULL;
    bool has_room = topics->all.n < MOST_TOPICS || (topics->all.n < (size_t)2 * MOST_TOPICS &&
                                                    map_find(topics->wanted, draft->name));
    *refused = !has_room || draft->subsystem.n + draft->category.n + draft->name.n > LONGEST_TOPIC;
    if (*refused)
        return NULL;
    Entry *entry = add(topics, draft->subsystem, draft->category, draft->name);
    entry->scoped = draft->scoped;
    entry->topic.files = files;
    entry->topic.is_apples = draft->record.event_type == EVENT_SIGNPOST &&
                             subsystem_is_apples(draft->subsystem) && !is_asked_for(topics, draft);
    table_add(&topics->table, &entry->link, hash);
    return entry;
}

const Topic *topics_find(Topics *topics, const Draft *draft, bool *refused) {
    Str name = draft->name;
    size_t place = name.n * 31 + draft->category.n * 7 + draft->subsystem.n +
                   (name.n ? (unsigned char)name.p[name.n - 1] : 0);
    const Entry **recent = &topics->recent[place % RECENT_TOPICS];
    if (!*recent || !is_of(*recent, draft))
        *recent = find_or_add(topics, draft, refused);
    return *recent ? &(*recent)->topic : NULL;
}

const Topic *topics_add(Topics *topics, Str name, unsigned owner) {
    Topic *topic = &add(topics, STR(""), STR(""), name)->topic;
    topic->owner = owner;
    return topic;
}

void topics_free(Topics *topics) {
    table_free(&topics->table);
    record_store_free(&topics->store);
    arena_free(&topics->arena);
    free(topics->all.at);
}
