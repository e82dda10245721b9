/* Hash tables. A Table links objects that embed a Link; a Map is a Table from bytes to pointers
 * or numbers. Zeroed is empty for both. */
#pragma once

#include "analyzer/base/str.h"

/* Must be the first member of the object. */
typedef struct Link {
    struct Link *next, **back;
    uint64_t hash;
} Link;

typedef struct {
    Link **buckets;
    size_t mask, count;
} Table;

void table_add(Table *table, Link *link, uint64_t hash);
void table_remove(Table *table, Link *link);
/* Frees the table, not its objects. */
void table_free(Table *table);

static inline void *table_scan(Link *link, uint64_t hash) {
    while (link && link->hash != hash)
        link = link->next;
    return link;
}
/* The objects added with `hash`, in no order; NULL after the last. */
static inline void *table_first(const Table *table, uint64_t hash) {
    return table->count ? table_scan(table->buckets[hash & table->mask], hash) : NULL;
}
static inline void *table_next(const Link *link) {
    return table_scan(link->next, link->hash);
}

typedef struct {
    Link link;
    Str key;
    union {
        void *value;
        int64_t number; /* for a map that is freed with no `release` */
    };
    size_t place;
} MapEntry;

typedef struct {
    Table table;
    VEC(MapEntry *) entries; /* in the order they were added */
} Map;

MapEntry *map_find(const Map *map, Str key);
void *map_get(const Map *map, Str key);
/* The entry for `key`, added with a copy of the key and a NULL value if it is new. */
MapEntry *map_put(Map *map, Str key);
/* How many keys were added before `key`, which is added if it is new. */
size_t map_place(Map *map, Str key);
/* Leaves the map empty. `release` may be NULL. */
void map_free(Map *map, void (*release)(void *));

/* The bytes of a variable, as a key. */
#define KEY_OF(variable) ((Str){(const char *)&(variable), sizeof(variable)})

/* Numbers keys in the order they come, in a fifth of a Map's memory. Zeroed is empty. */
typedef struct {
    VEC(uint64_t) keys;
    uint32_t *slots; /* a key's place plus one, or 0 */
    size_t mask;
} Places;

#define NO_PLACE SIZE_MAX
size_t places_find(const Places *places, uint64_t key);
/* How many keys were added before `key`, which is added if it is new. */
size_t places_put(Places *places, uint64_t key);
void places_free(Places *places);

/* Remembers at least the last `cap` hashes in bounded memory. Zeroed but for `cap` is empty. */
typedef struct {
    size_t cap;
    Places young, old;
} Recent;

/* Adds `hash`, and says whether it was there already. */
bool recent_repeats(Recent *recent, uint64_t hash);
void recent_free(Recent *recent);
