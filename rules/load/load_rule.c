#include "rules/load/load_rule.h"

enum { DEFAULT_LIMIT = 20, LARGEST_LIMIT = 100000 };

static const char *const keys[] = {
    "from", "where",   "absent",   "during", "outside",    "at",         "by",       "per",
    "show", "need",    "warn",     "fail",   "say",        "incomplete", "context",  "sample",
    "run",  "timeout", "cooldown", "limit",  "unfinished", "regress",    "optional", NULL};

static void load_at(Loader *loader, const Node *node, Rule *rule) {
    Str text = load_text(loader, node), rest = str_trim(text);
    if (!text.n || str_is(rest, "end"))
        return;
    rule->at_begin = str_eat(&rest, "begin");
    rest = str_trim_left(rest);
    rule->has_timer = str_eat(&rest, "+");
    if (!rule->at_begin || (rest.n && !rule->has_timer))
        yaml_fail(&loader->yaml, node, 0,
                  "expected `end`, `begin`, or a timer such as `begin + 1s`");
    else if (rule->has_timer)
        rule->delay_ns = load_duration(loader, node, (size_t)(rest.p - text.p), 0);
}

static void load_per(Loader *loader, const Node *node, Rule *rule) {
    Str text = load_text(loader, node);
    int64_t ns;
    bool is_let = named_index(loader->file->lets, text) < loader->file->lets.n &&
                  !ruleset_derived(loader->set, rule->file, text);
    if (!text.n || (!is_let && !parse_duration(text, &ns))) {
        rule->per = text;
        return;
    }
    rule->window_ns = load_duration(loader, node, 0, 0);
    if (rule->window_ns < NS_PER_MS)
        yaml_fail(&loader->yaml, node, 0, "a window must be at least 1ms long");
}

static bool calls_aggregate(Loader *loader, const Node *node) {
    const Expr *syntax = load_syntax(loader, node);
    return syntax && expr_has_aggregate(syntax, loader->file->lets);
}

static bool is_grouped(Loader *loader, const Node *node, NodeList show) {
    static const char *const conditions[] = {"need", "warn", "fail", "incomplete"};
    bool grouped = node_get(node, "by") || node_get(node, "per");
    VEC_EACH (const Node *const, label, show)
        grouped = grouped || calls_aggregate(loader, *label);
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        grouped = grouped || calls_aggregate(loader, node_get(node, conditions[i]));
    return grouped;
}

static void load_labels(Loader *loader, NodeList show, Rule *rule, Binding *binding) {
    VEC_EACH (const Node *const, item, show) {
        Named label = {(*item)->key->text, load_expr(loader, *item, binding)};
        if (!label.expr)
            return;
        ARENA_PUSH(loader->arena, rule->show, label);
        binding->labels = rule->show;
    }
}

static bool aggregates_durations(const Rule *rule, const Expr *expr) {
    if (expr->op == OP_LABEL)
        return aggregates_durations(rule, rule->show.at[expr->slot].expr);
    if (expr->op == OP_AGGREGATE)
        return expr->time_power > 0;
    for (size_t i = 0; i < expr->count; i++)
        if (aggregates_durations(rule, expr->args[i]))
            return true;
    return false;
}

static void load_regress(Loader *loader, const Node *node, Rule *rule) {
    static const char *const directions[] = {"up", "down", NULL};
    NodeList entries = load_entries(loader, node);
    VEC_EACH (const Node *const, item, entries) {
        const Node *key = (*item)->key;
        size_t label = named_index(rule->show, key->text);
        if (label == rule->show.n) {
            yaml_fail(&loader->yaml, key, 0, "`show` has no label \"%.*s\"; add it there",
                      STR_ARG(key->text));
            return;
        }
        const Expr *expr = rule->show.at[label].expr;
        Regress regress = {.label = label,
                           .is_up = load_word(loader, *item, directions, 0) == 0,
                           .is_total = expr->op == OP_AGGREGATE &&
                                       (expr->detail == AGG_COUNT || expr->detail == AGG_SUM),
                           .is_timed = expr->time_power > 0 || aggregates_durations(rule, expr)};
        ARENA_PUSH(loader->arena, rule->regress, regress);
    }
}

static Condition load_condition(Loader *loader, const Node *node, const Binding *binding) {
    Condition condition = {load_expr(loader, node, binding), str_trim(load_text(loader, node))};
    if (condition.expr && condition.expr->constant.kind == VALUE_TEXT)
        yaml_fail(&loader->yaml, node, 0,
                  "this is a text, not a condition; remove the inner quotes");
    return condition;
}

static Template load_template(Loader *loader, const Node *node, Str text, const Binding *binding) {
    Template template = {0};
    ExprError error = {0};
    if (node && !loader->yaml.failed)
        template_parse(binding, text, &template, &error);
    load_report(loader, node, 0, &error);
    return template;
}

static void load_sample(Loader *loader, const Node *node, Rule *rule) {
    static const char *const sample_keys[] = {"duration", "interval", "until", NULL};
    static const char *const ends[] = {"end", NULL};
    Action *action = &rule->action;
    if (!node || (node->kind == NODE_MAP && !load_map(loader, node, sample_keys)))
        return;
    action->until_end = load_word(loader, node_get(node, "until"), ends, -1) == 0;
    action->sample_ns = load_duration(
        loader, node->kind == NODE_MAP ? node_get(node, "duration") : node, 0, 10 * NS_PER_S);
    action->sample_interval_ns = load_duration(loader, node_get(node, "interval"), 0, 0);
    if (action->sample_ns < 100 * NS_PER_MS)
        yaml_fail(&loader->yaml, node, 0,
                  "a plain number is milliseconds; write a length such as 3s");
    if (action->until_end && !rule->at_begin)
        yaml_fail(&loader->yaml, node, 0,
                  "`until: end` needs `at: begin`, or the interval has ended already");
}

static void load_run(Loader *loader, const Node *node, Rule *rule, const Binding *binding) {
    if (!node)
        return;
    if (node->kind != NODE_LIST || !node->items.n)
        yaml_fail(&loader->yaml, node, 0,
                  "`run` is a list, since no shell splits it: [program, \"{pid}\"]");
    VEC_EACH (const Node *const, item, node->items) {
        bool is_program = item == node->items.at;
        Str text =
            (*item)->kind == NODE_TEXT && !is_program ? (*item)->text : load_text(loader, *item);
        Template argument = load_template(loader, *item, text, binding);
        if (is_program && argument.n > 1)
            yaml_fail(&loader->yaml, *item, 0,
                      "the program cannot have a placeholder: log text must not choose what runs");
        ARENA_PUSH(loader->arena, rule->action.run, argument);
    }
}

static void load_action(Loader *loader, const Node *node, Rule *rule, const Binding *binding) {
    static const char *const options[] = {"timeout", "cooldown", "limit"};
    Action *action = &rule->action;
    load_sample(loader, node_get(node, "sample"), rule);
    load_run(loader, node_get(node, "run"), rule, binding);
    action->timeout_ns = load_duration(loader, node_get(node, "timeout"), 0, 60 * NS_PER_S);
    action->cooldown_ns = load_duration(loader, node_get(node, "cooldown"), 0, 0);
    double limit =
        load_constant(loader, node_get(node, "limit"), 0, "a number of firings a minute");
    action->limit = isnan(limit) ? DEFAULT_LIMIT : (unsigned)fmin(limit, LARGEST_LIMIT);
    if (rule_acts(rule) && rule->grouped && !rule_has_per(rule))
        yaml_fail(&loader->yaml,
                  (action->sample_ns ? node_get(node, "sample") : node_get(node, "run"))->key, 0,
                  "this rule has its rows only when the input ends, too late to act; add `per`, or "
                  "drop the aggregates");
    for (size_t i = 0; i < COUNT_OF(options) && !rule_acts(rule); i++)
        if (node_get(node, options[i]))
            yaml_fail(&loader->yaml, node_get(node, options[i])->key, 0,
                      "`%s` needs `sample` or `run`", options[i]);
    if (!loader->trusted && action->run.n) {
        loader->set->skipped_runs++;
        action->run.n = 0;
    }
}

void load_rule(Loader *loader, const Node *node) {
    static const char *const absences[] = {"pass", NULL};
    static const char *const truths[] = {"false", "true", NULL};
    if (!load_map(loader, node, keys))
        return;
    Rule *rule = ARENA_NEW(loader->arena, Rule);
    rule->own_id = load_text(loader, node->key);
    rule->id = rule->own_id;
    rule->file = loader->set->files.n - 1;
    rule->line = node->key->line + 1;
    rule->from = load_names(loader, node_get(node, "from"));
    rule->during = load_names(loader, node_get(node, "during"));
    rule->outside = load_names(loader, node_get(node, "outside"));
    rule->absent_passes = load_word(loader, node_get(node, "absent"), absences, -1) == 0;
    rule->is_optional = load_word(loader, node_get(node, "optional"), truths, 0) == 1;
    load_at(loader, node_get(node, "at"), rule);
    rule->unfinished_passes = load_word(loader, node_get(node, "unfinished"), absences, -1) == 0;
    load_per(loader, node_get(node, "per"), rule);

    Binding binding = load_binding(loader, &rule->needs);
    binding.is_where = true;
    rule->where = load_condition(loader, node_get(node, "where"), &binding).expr;
    binding.is_where = false;
    binding.is_key = true;
    rule->by = load_keys(loader, node_get(node, "by"), &binding);
    binding.is_key = false;
    NodeList show = load_entries(loader, node_get(node, "show"));
    binding.keys = rule->by;
    binding.has_per = rule_has_per(rule);
    rule->grouped = is_grouped(loader, node, show);
    binding.grouped = rule->grouped;
    load_labels(loader, show, rule, &binding);
    load_regress(loader, node_get(node, "regress"), rule);

    rule->need = load_condition(loader, node_get(node, "need"), &binding);
    rule->warn = load_condition(loader, node_get(node, "warn"), &binding);
    rule->fail = load_condition(loader, node_get(node, "fail"), &binding);
    rule->incomplete = load_condition(loader, node_get(node, "incomplete"), &binding);
    const Node *say = node_get(node, "say");
    rule->say = load_template(loader, say, str_trim_right(load_text(loader, say)), &binding);
    rule->context_ns = load_duration(loader, node_get(node, "context"), 0, 0);
    load_action(loader, node, rule, &binding);
    ARENA_PUSH(loader->arena, loader->set->rules, rule);
}
