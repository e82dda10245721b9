#include "analyzer/model/lives.h"

enum { MOST_LIVES = PID_SLOTS, MOST_NAMES = 20000, LONGEST_NAME = 256, MOST_IN_SLOT = 16 };

void lives_free(Lives *lives) {
    free(lives->latest.at);
    map_free(&lives->names, NULL);
    map_free(&lives->exits, NULL);
    free(lives->all.at);
}

static size_t slot_of(int32_t pid) {
    return (uint32_t)pid % PID_SLOTS;
}

/* It reads only the end of the path, since this runs for every record. */
static bool is_named(const Life *life, Str path) {
    if (!life->name || !path.n)
        return true;
    Str name = life->name->key;
    if (path.n < name.n || !str_eq_short((Str){str_end(path) - name.n, name.n}, name))
        return false;
    return path.n == name.n || path.p[path.n - name.n - 1] == '/';
}

static OUT_OF_LINE void give_name(Lives *lives, Life *life, Str path) {
    Str name = str_basename(path);
    if (!name.n || name.n > LONGEST_NAME || lives->names.entries.n == MOST_NAMES)
        return;
    size_t known = lives->names.entries.n;
    life->name = map_put(&lives->names, name);
    if (life->name->place == known || life->first_ns > life->name->number)
        life->name->number = life->first_ns;
}

static OUT_OF_LINE uint32_t begin_life(Lives *lives, const Record *record) {
    uint32_t *slot = &lives->latest.at[slot_of(record->pid)];
    VEC_PUSH(lives->all, (Life){.pid = record->pid,
                                .boot = record->boot,
                                .earlier = *slot,
                                .first_ns = record->time_ns,
                                .last_ns = record->time_ns});
    if (record->boot > lives->boot) {
        lives->boot = record->boot;
        lives->boot_ns = record->time_ns;
    }
    *slot = (uint32_t)lives->all.n;
    return *slot;
}

static uint32_t number_of(Lives *lives, const Record *record) {
    uint32_t number = *VEC_SLOT(lives->latest, slot_of(record->pid));
    for (size_t tried = 0; number && tried < MOST_IN_SLOT; tried++) {
        const Life *life = &lives->all.at[number - 1];
        if (life->pid == record->pid && life->boot == record->boot &&
            is_named(life, record->process_path))
            return number;
        number = life->earlier;
    }
    return lives->all.n < MOST_LIVES ? begin_life(lives, record) : 0;
}

Life *lives_find(Lives *lives, Record *record) {
    if (record->pid == NO_PID)
        return NULL;
    record->life = number_of(lives, record);
    if (!record->life)
        return NULL;
    Life *life = &lives->all.at[record->life - 1];
    if (!life->name)
        give_name(lives, life, record->process_path);
    return life;
}

void lives_note_exit(Lives *lives, int32_t pid, int64_t time_ns) {
    map_put(&lives->exits, KEY_OF(pid))->number = time_ns;
}

static bool has_successor(const Lives *lives, const Life *life) {
    const Life *latest = &lives->all.at[lives->latest.at[slot_of(life->pid)] - 1];
    return (latest->pid == life->pid && latest->first_ns > life->last_ns) ||
           (life->name && life->name->number > life->last_ns) ||
           (lives->boot > life->boot && lives->boot_ns > life->last_ns);
}

int64_t lives_end_ns(const Lives *lives, uint32_t number) {
    if (!number)
        return INT64_MAX;
    const Life *life = &lives->all.at[number - 1];
    const MapEntry *exited = map_find(&lives->exits, KEY_OF(life->pid));
    if (exited && exited->number >= life->first_ns)
        return MAX_OF(exited->number, life->last_ns);
    return has_successor(lives, life) ? life->last_ns : INT64_MAX;
}

bool lives_heard_after(const Lives *lives, uint32_t number, int64_t time_ns) {
    return number && lives->all.at[number - 1].last_ns > time_ns;
}
