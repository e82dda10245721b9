#include "rules/load/load_test.h"

static void unknown_name(Loader *loader, const Node *key, const char *what,
                         const Nearest *nearest) {
    Buf message = {0};
    buf_printf(&message, "no %s is called \"%.*s\"", what, STR_ARG(key->text));
    buf_suggest(&message, nearest);
    yaml_fail(&loader->yaml, key, 0, "%s", buf_cstr(&message));
    buf_free(&message);
}

static const Rule *find_rule(Loader *loader, const Node *key) {
    Nearest nearest = {.word = key->text};
    VEC_EACH (Rule *, rule, loader->set->rules) {
        if ((*rule)->file != loader->set->files.n - 1)
            continue;
        if (str_eq((*rule)->own_id, key->text))
            return *rule;
        nearest_offer(&nearest, (*rule)->own_id);
    }
    unknown_name(loader, key, "rule of this file", &nearest);
    return NULL;
}

static void check_label(Loader *loader, const Rule *rule, const Node *key) {
    Nearest nearest = {.word = key->text};
    const NamedList *lists[] = {&rule->show, &rule->by};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (const Named, named, *lists[i]) {
            if (str_eq(named->name, key->text))
                return;
            nearest_offer(&nearest, named->name);
        }
    }
    unknown_name(loader, key, "label or `by` key of this rule", &nearest);
}

static Expectation load_expectation(Loader *loader, const Node *node) {
    static const char *const keys[] = {"verdict", "values", NULL};
    Expectation expectation = {.rule = node->key->text};
    const Rule *rule = find_rule(loader, node->key);
    if (!rule || (node->kind == NODE_MAP && !load_map(loader, node, keys)))
        return expectation;
    int verdict = load_word(loader, node->kind == NODE_MAP ? node_get(node, "verdict") : node,
                            verdict_names, -1);
    expectation.has_verdict = verdict >= 0;
    expectation.verdict = (Verdict)MAX_OF(verdict, 0);
    NodeList values = load_entries(loader, node_get(node, "values"));
    VEC_EACH (const Node *const, value, values) {
        check_label(loader, rule, (*value)->key);
        ExpectedValue expected = {(*value)->key->text, load_text(loader, *value)};
        ARENA_PUSH(loader->arena, expectation.values, expected);
    }
    if (!expectation.has_verdict && !expectation.values.n)
        yaml_fail(&loader->yaml, node, 0, "expected a `verdict`, or `values`");
    return expectation;
}

void load_test(Loader *loader, const Node *node) {
    static const char *const keys[] = {"log", "file", "span", "expect", NULL};
    if (!load_map(loader, node, keys))
        return;
    RuleTest test = {.name = node->key->text, .log = load_text(loader, node_get(node, "log"))};
    test.files = load_names(loader, node_get(node, "file"));
    test.span_ns = load_duration(loader, node_get(node, "span"), 0, 0);
    NodeList expect = load_entries(loader, node_get(node, "expect"));
    VEC_EACH (const Node *const, item, expect) {
        Expectation expectation = load_expectation(loader, *item);
        ARENA_PUSH(loader->arena, test.expectations, expectation);
    }
    if (!(test.log.n || test.files.n) || !test.expectations.n)
        yaml_fail(&loader->yaml, node->key, 0,
                  "a test needs `log` or `file`, and something to `expect`");
    ARENA_PUSH(loader->arena, loader->file->tests, test);
}
