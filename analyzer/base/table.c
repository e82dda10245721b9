#include "analyzer/base/table.h"

static void link_into(Link **bucket, Link *link) {
    link->next = *bucket;
    link->back = bucket;
    if (*bucket)
        (*bucket)->back = &link->next;
    *bucket = link;
}

static void grow(Table *table) {
    size_t size = table->buckets ? (table->mask + 1) * 4 : 16;
    Link **buckets = mem_zeroed(size, sizeof(Link *));
    for (size_t i = 0; table->buckets && i <= table->mask; i++) {
        for (Link *link = table->buckets[i], *next; link; link = next) {
            next = link->next;
            link_into(&buckets[link->hash & (size - 1)], link);
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->mask = size - 1;
}

void table_add(Table *table, Link *link, uint64_t hash) {
    if (table->count * 2 >= table->mask)
        grow(table);
    link->hash = hash;
    link_into(&table->buckets[hash & table->mask], link);
    table->count++;
}

void table_remove(Table *table, Link *link) {
    *link->back = link->next;
    if (link->next)
        link->next->back = link->back;
    table->count--;
}

void table_free(Table *table) {
    free(table->buckets);
    *table = (Table){0};
}

MapEntry *map_find(const Map *map, Str key) {
    MapEntry *entry = table_first(&map->table, str_hash(key, 0));
    while (entry && !str_eq(entry->key, key))
        entry = table_next(&entry->link);
    return entry;
}

void *map_get(const Map *map, Str key) {
    MapEntry *entry = map_find(map, key);
    return entry ? entry->value : NULL;
}

MapEntry *map_put(Map *map, Str key) {
    MapEntry *entry = map_find(map, key);
    if (entry)
        return entry;
    entry = mem_zeroed(1, sizeof *entry + key.n + 1);
    if (key.n)
        memcpy(entry + 1, key.p, key.n);
    entry->key = (Str){(const char *)(entry + 1), key.n};
    entry->place = map->entries.n;
    table_add(&map->table, &entry->link, str_hash(key, 0));
    VEC_PUSH(map->entries, entry);
    return entry;
}

size_t map_place(Map *map, Str key) {
    return map_put(map, key)->place;
}

void map_free(Map *map, void (*release)(void *)) {
    VEC_EACH (MapEntry *, entry, map->entries) {
        if (release && (*entry)->value)
            release((*entry)->value);
        free(*entry);
    }
    free(map->entries.at);
    table_free(&map->table);
    *map = (Map){0};
}

/* The slot that holds `key`, or the empty one where it belongs. */
static uint32_t *slot_for(const Places *places, uint64_t key) {
    size_t i = hash_mix(key, 0) & places->mask;
    while (places->slots[i] && places->keys.at[places->slots[i] - 1] != key)
        i = (i + 1) & places->mask;
    return &places->slots[i];
}

size_t places_find(const Places *places, uint64_t key) {
    return places->keys.n ? (size_t)*slot_for(places, key) - 1 : NO_PLACE;
}

size_t places_put(Places *places, uint64_t key) {
    if (places->keys.n * 2 >= places->mask) {
        places->mask = MAX_OF(places->mask * 2 + 1, 15);
        free(places->slots);
        places->slots = mem_zeroed(places->mask + 1, sizeof *places->slots);
        for (size_t i = 0; i < places->keys.n; i++)
            *slot_for(places, places->keys.at[i]) = (uint32_t)i + 1;
    }
    uint32_t *slot = slot_for(places, key);
    if (!*slot) {
        VEC_PUSH(places->keys, key);
        *slot = (uint32_t)places->keys.n;
    }
    return *slot - 1;
}

void places_free(Places *places) {
    free(places->keys.at);
    free(places->slots);
    *places = (Places){0};
}

bool recent_repeats(Recent *recent, uint64_t hash) {
    if (recent->young.keys.n == recent->cap) {
        places_free(&recent->old);
        recent->old = recent->young;
        recent->young = (Places){0};
    }
    size_t known = recent->young.keys.n;
    return places_put(&recent->young, hash) < known || places_find(&recent->old, hash) != NO_PLACE;
}

void recent_free(Recent *recent) {
    places_free(&recent->young);
    places_free(&recent->old);
}
