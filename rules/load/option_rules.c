#include "rules/load/option_rules.h"

#include "rules/load/load.h"

#define UNTIL_END "sample: {duration: 10s, until: end}"

/* A list in JSON is one in YAML too. */
static void write_list(Buf *out, const StrList *texts) {
    JsonOut json = {.out = out};
    json_open(&json, NULL, '[');
    VEC_EACH (const Str, text, *texts)
        json_text(&json, NULL, *text);
    json_close(&json, ']');
}

static void write_scope(Buf *out, const RuleSet *set) {
    StrList subsystems = {0};
    VEC_EACH (RuleFile *const, file, set->files)
        VEC_EACH (const Str, subsystem, (*file)->scope.subsystems)
            VEC_PUSH(subsystems, *subsystem);
    if (subsystems.n) {
        buf_adds(out, "input:\n  subsystem: ");
        write_list(out, &subsystems);
    }
    free(subsystems.at);
}

static void write_samples(Buf *out, const StrList *sampled) {
    StrList intervals = {0};
    VEC_EACH (const Str, name, *sampled)
        if (!str_is(*name, MARK))
            VEC_PUSH(intervals, *name);
    if (intervals.n) {
        buf_adds(out, "  sample:\n    at: begin\n    " UNTIL_END "\n    from: ");
        write_list(out, &intervals);
    }
    if (intervals.n < sampled->n)
        buf_adds(out, "  sample-mark: {from: " MARK ", sample: 3s}\n");
    free(intervals.at);
}

bool ruleset_add_options(RuleSet *set, int64_t slow_ns, const StrList *sampled, Buf *error) {
    if (!slow_ns && !sampled->n)
        return true;
    Buf text = {0};
    write_scope(&text, set);
    buf_adds(&text, "rules:\n");
    if (slow_ns)
        buf_printf(&text,
                   "  slow: {at: begin + %lldns, unfinished: pass, warn: true, " UNTIL_END "}\n",
                   (long long)slow_ns);
    write_samples(&text, sampled);
    size_t first = set->rules.n;
    bool ok = ruleset_add_text(set, OPTION_RULES, buf_str(&text), true, error);
    if (ok && slow_ns)
        set->rules.at[first]->spares_apples = true;
    buf_free(&text);
    return ok;
}

void ruleset_sample_hangs(RuleSet *set) {
    Str text = STR("rules: {hang: {from: hang, at: begin, where: lateMs != nil, " UNTIL_END "}}");
    Buf error = {0};
    ruleset_add_text(set, OPTION_RULES, text, true, &error);
    ruleset_finish(set, &(StrList){0}, &(StrList){0}, &error);
    buf_free(&error);
}
