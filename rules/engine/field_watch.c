#include "rules/engine/field_watch.h"

#include "analyzer/expr/eval.h"
#include "analyzer/model/fields.h"

enum { MOST_KEYS = 2000, ALWAYS_LOOK = 1000, THEN_EVERY = 64, SHORT_WORD = 4 };

FieldWatch field_watch_new(const Needs *needs) {
    FieldWatch watch = {0};
    VEC_EACH (const FieldUse, use, needs->fields)
        VEC_PUSH(watch.unseen, use);
    return watch;
}

void field_watch_free(FieldWatch *watch) {
    free(watch->unseen.at);
    map_free(&watch->keys, NULL);
}

static void note_key(void *keys, const Field *field) {
    if (((Map *)keys)->entries.n < MOST_KEYS)
        map_put(keys, str_head(field->key, 100));
}

void field_watch_look(FieldWatch *watch, Record *record, const Inputs *inputs) {

    Env env = {.inputs = inputs, .record = record};
    size_t kept = 0;
    VEC_EACH (const FieldUse *, use, watch->unseen) {
        const Expr *field = (*use)->field;
        bool is_null = !field->of_begin && record_field(record, field->name);
        Value value = expr_eval(field, &env);
        if (!is_null && value.kind == VALUE_ABSENT && !value.is_lower_bound)
            watch->unseen.at[kept++] = *use;
    }
    watch->unseen.n = kept;
    if (watch->records++ < ALWAYS_LOOK || watch->records % THEN_EVERY == 0)
        record_each_field(record, note_key, &watch->keys);
}

static Nearest nearest_key(const FieldWatch *watch, const FieldUse *use) {
    Nearest nearest = {.word = use->field->name};
    VEC_EACH (MapEntry *const, entry, watch->keys.entries)
        nearest_offer(&nearest, (*entry)->key);
    return nearest;
}

bool field_watch_saw_typo(const FieldWatch *watch, const FieldUse *use) {
    Nearest nearest = nearest_key(watch, use);
    return nearest.best.n && nearest.word.n > SHORT_WORD && nearest.distance <= 1;
}

bool field_watch_describe(Buf *out, const FieldWatch *watch, const FieldUse *use) {
    if (builtin_is_of_cause((Builtin)use->field->detail)) {
        buf_printf(out, "no interval has a %.*s, which takes a trace with the Time Profiler",
                   STR_ARG(use->field->name));
        return false;
    }
    Nearest nearest = nearest_key(watch, use);
    bool saw = nearest.best.n > 0;
    Buf key = {0};
    write_tagged(&key, TEXT_KEY, nearest.best);
    nearest.best = buf_str(&key);
    if (!saw && !use->field->detail)
        builtin_offer_names(&nearest);
    buf_printf(out, "no field \"%s%.*s\"", use->field->of_begin ? "begin." : "",
               STR_ARG(use->field->name));
    if (saw && nearest.distance > 1)
        buf_printf(out, "; saw \"%.*s\"", STR_ARG(nearest.best));
    else if (nearest.distance <= 2)
        buf_suggest(out, &nearest);
    buf_free(&key);
    return saw;
}
