#include "rules/load/load_file.h"

#include "analyzer/base/escape.h"
#include "analyzer/base/quantity.h"
#include "rules/load/load_rule.h"
#include "rules/load/load_test.h"

static void load_pattern(Loader *loader, const Node *node) {
    NodeList items = load_items(loader, node);
    VEC_EACH (const Node *const, item, items) {
        Pattern pattern = {node->key->text, load_regex(loader, *item)};
        ARENA_PUSH(loader->arena, loader->file->mapping.patterns, pattern);
    }
}

static void load_input(Loader *loader, const Node *node) {
    static const char *const keys[] = {"subsystem", "category", "level",     "patterns", "name",
                                       "time",      "duration", "time_unit", "unique",   NULL};
    static const char *const levels[] = {"default", "info", "debug", NULL};
    static const Level level_of_word[] = {LEVEL_DEFAULT, LEVEL_INFO, LEVEL_DEBUG};
    static const char *const units[] = {"ms", "s", "us", "\u00b5s", "ns", NULL};
    static const double unit_ms[] = {1, 1e3, 1e-3, 1e-3, 1e-6};
    RuleFile *file = loader->file;
    if (!node || node_is_empty(node) || !load_map(loader, node, keys))
        return;
    file->scope.subsystems = load_names(loader, node_get(node, "subsystem"));
    file->scope.categories = load_names(loader, node_get(node, "category"));
    file->level = level_of_word[load_word(loader, node_get(node, "level"), levels, 0)];
    load_each(loader, node_get(node, "patterns"), load_pattern);
    file->mapping.name = load_names(loader, node_get(node, "name"));
    file->mapping.time = load_names(loader, node_get(node, "time"));
    file->mapping.duration = load_names(loader, node_get(node, "duration"));
    file->mapping.unique = load_names(loader, node_get(node, "unique"));
    file->mapping.unit_ms = unit_ms[load_word(loader, node_get(node, "time_unit"), units, 0)];
}

/* Binds a `let` once where anything may stand, so that its mistakes show even if nothing uses it.
 */
static void check_let(const Loader *loader, const Expr *syntax, ExprError *error) {
    Needs needs = {0};
    Arena scratch = {0};
    Binding binding = load_binding(loader, &needs);
    binding.arena = &scratch;
    binding.has_per = true;
    binding.grouped = expr_has_aggregate(syntax, binding.lets);
    binding.allows_any_field = true;
    if (syntax->op != OP_LIST)
        expr_bind(&binding, syntax, error);
    arena_free(&scratch);
}

static Expr *apply_override(Loader *loader, Override *override, const Expr *original) {
    ExprError error = {0};
    override->used = true;
    Str value = str_trim(override->value);
    Expr *syntax;
    if (original->constant.kind == VALUE_TEXT && !str_starts(value, "\"") &&
        !str_starts(value, "'")) {
        syntax = expr_new(loader->arena, OP_CONSTANT, 0, NULL, 0,
                          &error); /* the shell has eaten its quotes */
        syntax->constant = value_text(value);
    } else if ((syntax = expr_parse(loader->arena, value, &error))) {
        if (original->constant.kind == VALUE_NUMBER && syntax->op == OP_NAME &&
            !expr_names_let(syntax, loader->file->lets))
            expr_fail(&error, 0, "expected a number or a duration");
        if (syntax->op == OP_CONSTANT && original->op == OP_CONSTANT)
            syntax->time_power = original->time_power;
        check_let(loader, syntax, &error);
    }
    if (error.message.n) {
        buf_printf(loader->yaml.error, "--set %.*s: %s", STR_ARG(override->name),
                   buf_cstr(&error.message));
        write_caret(loader->yaml.error, value, error.at);
        loader->yaml.failed = true;
    }
    buf_free(&error.message);
    return syntax;
}

static void load_let(Loader *loader, const Node *node) {
    Named let = {node->key->text, load_syntax(loader, node)};
    if (!expr_is_name(let.name))
        yaml_fail(&loader->yaml, node->key, 0,
                  "an expression could not use this name; keep to letters, digits and _");
    if (loader->yaml.failed)
        return;
    ExprError error = {0};
    check_let(loader, let.expr, &error);
    load_report(loader, node, 0, &error);
    const Expr *original = let.expr;
    VEC_EACH (Override, override, loader->set->overrides)
        if (!loader->yaml.failed && str_eq(override->name, let.name))
            let.expr = apply_override(loader, override, original);
    if (!loader->yaml.failed)
        ARENA_PUSH(loader->arena, loader->file->lets, let);
}

static IntervalCondition load_interval_condition(Loader *loader, const Node *node, Needs *needs) {
    Binding binding = load_binding(loader, needs);
    binding.is_where = true;
    needs->edges = false;
    IntervalCondition condition = {.expr = load_expr(loader, node, &binding)};
    condition.edges = needs->edges;
    if (condition.expr)
        expr_required_names(loader->arena, condition.expr, &condition.names);
    return condition;
}

static void load_interval(Loader *loader, const Node *node) {
    static const char *const keys[] = {"begin", "end", "around",  "before",
                                       "after", "key", "outcome", NULL};
    if (!load_map(loader, node, keys))
        return;
    const Node *begin = node_get(node, "begin");
    const Node *end = node_get(node, "end");
    const Node *around = node_get(node, "around");
    const Node *before = node_get(node, "before");
    const Node *after = node_get(node, "after");
    if (around ? begin || end || !(before || after) : !begin || !end || before || after)
        yaml_fail(&loader->yaml, node->key, 0,
                  "an interval has either `begin` and `end`, or `around` with `before` or `after`");
    if (str_is(node->key->text, SAMPLING))
        yaml_fail(&loader->yaml, node->key, 0, "\"" SAMPLING "\" is built in; choose another name");

    Derived *derived = ARENA_NEW(loader->arena, Derived);
    derived->name = node->key->text;
    derived->file = loader->set->files.n - 1;
    derived->begin = load_interval_condition(loader, around ? around : begin, &derived->needs);
    derived->end = load_interval_condition(loader, end, &derived->needs);
    derived->before_ns = load_duration(loader, before, 0, 0);
    derived->after_ns = load_duration(loader, after, 0, 0);
    Binding binding = load_binding(loader, &derived->needs);
    derived->key = load_keys(loader, node_get(node, "key"), &binding);
    derived->outcome = load_expr(loader, node_get(node, "outcome"), &binding);
    if (derived->outcome && around)
        yaml_fail(&loader->yaml, node_get(node, "outcome")->key, 0,
                  "`outcome` needs `begin` and `end`");
    ruleset_add_derived(loader->set, derived);
}

static void load_class(Loader *loader, const Node *node) {
    static const char *const keys[] = {"thread", "frames", NULL};
    static const char *const threads[] = {
        [THREAD_MAIN] = "main", [THREAD_OTHER] = "other", [THREAD_ANY] = "any", NULL};
    enum { MOST_FRAMES = 100 };
    if (!load_map(loader, node, keys))
        return;
    StackClass class = {
        .name = node->key->text,
        .thread = (ThreadKind)load_word(loader, node_get(node, "thread"), threads, THREAD_ANY)};
    NodeList frames = load_items(loader, node_get(node, "frames"));
    if (!frames.n || frames.n > MOST_FRAMES)
        yaml_fail(&loader->yaml, node->key, 0, "a class needs `frames`: from 1 to %d patterns",
                  MOST_FRAMES);
    if (loader->file->classes.n == MOST_CLASSES)
        yaml_fail(&loader->yaml, node->key, 0, "more classes than the limit of %d", MOST_CLASSES);
    VEC_EACH (const Node *const, frame, frames) {
        Regex *regex = load_regex(loader, *frame);
        ARENA_PUSH(loader->arena, class.frames, regex);
    }
    ARENA_PUSH(loader->arena, loader->file->classes, class);
}

static void load_code_patterns(Loader *loader, const Node *node, RegexList *patterns) {
    NodeList items = load_items(loader, node);
    VEC_EACH (const Node *const, item, items) {
        Regex *regex = load_regex(loader, *item);
        ARENA_PUSH(loader->arena, *patterns, regex);
    }
}

static void load_code(Loader *loader, const Node *node) {
    static const char *const keys[] = {"app", "library", NULL};
    if (!node || node_is_empty(node) || !load_map(loader, node, keys))
        return;
    load_code_patterns(loader, node_get(node, "app"), &loader->set->app_code);
    load_code_patterns(loader, node_get(node, "library"), &loader->set->library_code);
}

bool load_file(RuleSet *set, RuleFile *file, bool trusted, Buf *error) {
    static const char *const keys[] = {"version", "input", "let",   "intervals", "rules",
                                       "stacks",  "code",  "tests", NULL};
    Loader loader = {
        .set = set,
        .file = file,
        .arena = &set->arena,
        .yaml = {.name = file->path, .source = file->source, .arena = &set->arena, .error = error},
        .trusted = trusted};
    const Node *root = yaml_tree_parse(&loader.yaml);
    /* Before the keys, since a later version may have new ones. */
    const Node *version = node_get(root, "version");
    if (version && number_in(load_text(&loader, version)) != 1)
        yaml_fail(&loader.yaml, version, 0,
                  "this spwatch reads rule files of version 1; upgrade it, or write `version: 1`");
    if (!load_map(&loader, root, keys))
        return false;
    load_input(&loader, node_get(root, "input"));
    load_each(&loader, node_get(root, "let"), load_let);
    load_each(&loader, node_get(root, "intervals"), load_interval);
    load_each(&loader, node_get(root, "rules"), load_rule);
    load_each(&loader, node_get(root, "stacks"), load_class);
    load_code(&loader, node_get(root, "code"));
    load_each(&loader, node_get(root, "tests"), load_test);
    return !loader.yaml.failed;
}
