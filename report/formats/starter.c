#include "report/formats/starter.h"

#include "analyzer/base/escape.h"
#include "rules/engine/name_glob.h"

enum { MOST_NAMES = 200, MOST_BUDGETS = 8, LONGEST_SLUG = 40 };
#define HEADROOM 1.25

typedef struct {
    Buf lets, rules;
    Map slugs;
} Starter;

/* A name that is safe as a rule's id and, with underscores, as a `let`; never the same twice. */
static char *slug_new(Map *taken, Str name, Str suffix) {
    Buf slug = {0};
    const Str parts[] = {name, suffix};
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        for (size_t i = 0; i < MIN_OF(parts[part].n, (size_t)LONGEST_SLUG); i++) {
            char c = parts[part].p[i];
            if (is_letter(c) || (is_digit(c) && slug.n))
                buf_addc(&slug, lower_case(c));
            else if (slug.n && slug.p[slug.n - 1] != '-')
                buf_addc(&slug, '-');
        }
        if (slug.n && slug.p[slug.n - 1] != '-')
            buf_addc(&slug, '-');
    }
    if (!slug.n)
        buf_adds(&slug, "record-");
    slug.n--; /* the last dash */
    size_t length = slug.n;
    for (int copy = 2; map_find(taken, buf_str(&slug)); copy++) {
        slug.n = length;
        buf_printf(&slug, "-%d", copy);
    }
    map_put(taken, buf_str(&slug));
    return buf_take(&slug);
}

static char *with_underscores(char *slug) {
    for (char *c = slug; *c; c++)
        if (*c == '-')
            *c = '_';
    return slug;
}

/* Plain where YAML would read it back unchanged; else as JSON, which is YAML too. */
static void write_scalar(Buf *out, Str text) {
    bool is_plain = text.n && is_letter(*text.p) && !str_ends(text, " ");
    for (size_t i = 0; i < text.n; i++)
        is_plain =
            is_plain && text.p[i] > 0 && (is_word(text.p[i]) || strchr(" .-=\"()/!", text.p[i]));
    if (is_plain)
        buf_add(out, text);
    else
        escape_json(out, text);
}

static void write_entry(Buf *out, const char *key, Buf *value) {
    if (!value->n)
        return;
    buf_printf(out, "    %s: ", key);
    write_scalar(out, buf_str(value));
    buf_addc(out, '\n');
    value->n = 0;
}

static void require_text(Buf *condition, const char *field, Str text) {
    buf_separate(condition, " AND ");
    buf_printf(condition, "%s == ", field);
    expr_write_string(condition, text);
}

static void require_scope(Buf *condition, const Topic *topic) {
    require_text(condition, "subsystem", topic->subsystem);
    require_text(condition, "category", topic->category);
}

/* `outcome` may be empty. Returns the id. */
static char *start_rule(Starter *starter, const Topic *topic, bool is_ambiguous, Str outcome,
                        Str suffix) {
    char *id = slug_new(&starter->slugs, topic->name, suffix);
    Buf text = {0};
    buf_printf(&starter->rules, "  %s:\n", id);
    buf_add(&text, topic->name);
    write_entry(&starter->rules, "from", &text);
    if (is_ambiguous)
        require_scope(&text, topic);
    if (is_glob(topic->name))
        require_text(&text, "name", topic->name);
    if (outcome.n) {
        buf_separate(&text, " AND ");
        buf_adds(&text, "outcome == ");
        if (str_is(outcome, NO_OUTCOME))
            buf_adds(&text, "nil");
        else
            expr_write_string(&text, outcome);
    }
    write_entry(&starter->rules, "where", &text);
    buf_free(&text);
    return id;
}

/* Up to two significant digits, and never under a step of the clock. */
static double budget_ms(const Tally *tally, const Series *series) {
    double ms = fmax(series->max * HEADROOM,
                     series->max + ns_to_ms(MAX_OF(tally->resolution_ns, NS_PER_US)));
    double step = pow(10, floor(log10(ms)) - 1);
    return ceil(ms / step - 1e-9) * step;
}

static void add_budget(Starter *starter, const Tally *tally, bool is_ambiguous, Outcome *outcome) {
    Series *series = &outcome->durations_ms;
    Str name = tally_has_outcomes(tally) ? outcome->name : STR("");
    if (!series->count || str_is(name, PRIVATE_TEXT) || str_is(name, OTHER_OUTCOMES))
        return;
    char *let = with_underscores(start_rule(starter, tally->topic, is_ambiguous, name, name));
    buf_printf(&starter->rules, "    warn: duration > %s_budget\n", let);
    buf_printf(&starter->lets, "  %s_budget: %.10gms  # saw %llu, p50 ", let,
               budget_ms(tally, series), (unsigned long long)series->count);
    write_measured(&starter->lets, series_percentile(series, 50), tally->resolution_ns);
    buf_adds(&starter->lets, ", max ");
    write_measured(&starter->lets, series->max, tally->resolution_ns);
    buf_addc(&starter->lets, '\n');
    free(let);
}

static void add_outcome_rule(Starter *starter, const Tally *tally, bool is_ambiguous) {
    Buf known = {0};
    VEC_EACH (const Outcome, outcome, tally->outcomes) {
        if (str_is(outcome->name, NO_OUTCOME))
            continue;
        buf_adds(&known, known.n ? ", " : "outcome != nil AND NOT (outcome IN {");
        expr_write_string(&known, outcome->name);
    }
    buf_adds(&known, "})");
    free(start_rule(starter, tally->topic, is_ambiguous, STR(""), STR("new-outcome")));
    write_entry(&starter->rules, "warn", &known);
    buf_free(&known);
}

/* Takes `condition`'s text, and adds the label to `regress`. */
static void add_share(Buf *out, Buf *regress, Str label, Buf *condition) {
    char *share = format_new("count(%s) / count()", buf_cstr(condition));
    buf_printf(out, "      %.*s: ", STR_ARG(label));
    write_scalar(out, str_of(share));
    buf_addc(out, '\n');
    buf_separate(regress, ", ");
    buf_printf(regress, "%.*s: up", STR_ARG(label));
    free(share);
    buf_free(condition);
}

/* NULL if an outcome is hidden, since then no share is known. */
static const Outcome *commonest_outcome(const Tally *tally) {
    const Outcome *commonest = tally->outcomes.at;
    VEC_EACH (const Outcome, outcome, tally->outcomes) {
        if (str_is(outcome->name, PRIVATE_TEXT))
            return NULL;
        if (outcome->count > commonest->count)
            commonest = outcome;
    }
    return commonest;
}

/* The commonest outcome is taken for the good one. Each other has a share, and so have together
 * those that the captures lack. */
static void add_shares(Buf *out, Buf *regress, const Tally *tally) {
    const Outcome *commonest = commonest_outcome(tally);
    if (!commonest)
        return;
    Map labels = {0};
    Buf other = {0};
    map_put(&labels, STR("share-other"));
    buf_adds(&other, "outcome != nil");
    for (size_t i = 0; i < tally->outcomes.n; i++) {
        const Outcome *outcome = &tally->outcomes.at[i];
        if (str_is(outcome->name, NO_OUTCOME) || str_is(outcome->name, OTHER_OUTCOMES) ||
            (i >= MOST_BUDGETS && outcome != commonest))
            continue;
        buf_adds(&other, " AND outcome != ");
        expr_write_string(&other, outcome->name);
        if (outcome == commonest)
            continue;
        Buf condition = {0};
        buf_adds(&condition, "outcome == ");
        expr_write_string(&condition, outcome->name);
        char *label = with_underscores(slug_new(&labels, STR("share"), outcome->name));
        add_share(out, regress, str_of(label), &condition);
        free(label);
    }
    add_share(out, regress, STR("share_other"), &other);
    map_free(&labels, NULL);
}

static void add_count_rule(Starter *starter, const Tally *tally, bool is_ambiguous) {
    Buf regress = {0};
    free(start_rule(starter, tally->topic, is_ambiguous, STR(""), STR("count")));
    buf_adds(&starter->rules, "    show:\n      n: count()\n");
    if (tally->durations_ms.count)
        add_shares(&starter->rules, &regress, tally);
    if (regress.n)
        buf_printf(&starter->rules, "    regress: {%s}\n", buf_cstr(&regress));
    buf_free(&regress);
}

/* A mean, since the largest count would rise with the number of occurrences. An interval starts
 * inside itself, so `during` keeps it to be counted. */
static void add_enclosure_rule(Starter *starter, const Tables *tables, Enclosure enclosure) {
    const Topic *inner = tables->sorted.at[enclosure.inner]->topic;
    const Topic *outer = tables->sorted.at[enclosure.outer]->topic;
    if (topic_is_profile(inner))
        return;
    Buf *out = &starter->rules;
    char *suffix = format_new("per %.*s", STR_ARG(outer->name));
    char *id = slug_new(&starter->slugs, inner->name, str_of(suffix));
    buf_printf(out, "  %s:\n    from: [", id);
    write_scalar(out, inner->name);
    buf_adds(out, ", ");
    write_scalar(out, outer->name);
    buf_adds(out, "]\n    during: ");
    write_scalar(out, outer->name);
    buf_adds(out, "\n    optional: true\n    unfinished: pass\n    show:\n      each: ");

    Buf is_inner = {0}, is_outer = {0};
    require_text(&is_inner, "name", inner->name);
    if (tables_name_repeats(tables, enclosure.inner))
        require_scope(&is_inner, inner);
    require_text(&is_outer, "name", outer->name);
    char *each = format_new("count(%s) / count(%s)", buf_cstr(&is_inner), buf_cstr(&is_outer));
    write_scalar(out, str_of(each));
    buf_adds(out, "\n    regress: {each: up}\n");
    free(each);
    buf_free(&is_outer);
    buf_free(&is_inner);
    free(id);
    free(suffix);
}

static void add_tally(Starter *starter, const Tables *tables, size_t index) {
    const Tally *tally = tables->sorted.at[index];
    bool is_ambiguous = tables_name_repeats(tables, index);
    for (size_t i = 0; i < MIN_OF(tally->outcomes.n, (size_t)MOST_BUDGETS); i++)
        add_budget(starter, tally, is_ambiguous, &tally->outcomes.at[i]);
    if (tally_has_outcomes(tally) && tally->outcomes.n <= MOST_BUDGETS)
        add_outcome_rule(starter, tally, is_ambiguous);
    if (!tally->durations_ms.count && !topic_is_profile(tally->topic))
        add_count_rule(starter, tally, is_ambiguous);
}

static void write_input(Buf *out, const Tables *tables) {
    StrList subsystems = {0};
    bool all_have_one = true;
    for (size_t i = 0; i < MIN_OF(tables->sorted.n, (size_t)MOST_NAMES); i++) {
        Str subsystem = tables->sorted.at[i]->topic->subsystem;
        all_have_one = all_have_one && subsystem.n;
        if (!str_list_has(&subsystems, subsystem))
            VEC_PUSH(subsystems, subsystem);
    }
    for (size_t i = 0; all_have_one && i < subsystems.n; i++) {
        buf_adds(out, i ? ", " : "input:\n  subsystem: [");
        write_scalar(out, subsystems.at[i]);
        if (i + 1 == subsystems.n)
            buf_adds(out, "]\n");
    }
    free(subsystems.at);
}

void starter_write_rules(Buf *out, const Results *results, Nesting *nesting) {
    const Tables *tables = &results->tables;
    size_t names = MIN_OF(tables->sorted.n, (size_t)MOST_NAMES);
    Starter starter = {0};
    for (size_t i = 0; i < names; i++)
        add_tally(&starter, tables, i);
    /* These come last, so that they never take the id that a rule above would have had. */
    for (size_t i = 0; i < names; i++)
        if (tables->sorted.at[i]->durations_ms.count)
            add_count_rule(&starter, tables->sorted.at[i], tables_name_repeats(tables, i));
    Enclosures enclosures = nesting_enclosures(nesting, results, names);
    VEC_EACH (const Enclosure, enclosure, enclosures)
        add_enclosure_rule(&starter, tables, *enclosure);
    free(enclosures.at);
    buf_adds(out, "# Starter rules. Each budget is a quarter above the slowest interval in the "
                  "captures, so they\n"
                  "# are only as healthy as those were. Delete what you do not care about, and "
                  "turn `warn` into\n"
                  "# `fail` where a build should stop. `regress` tells `spwatch compare` that a "
                  "rise in a count for\n"
                  "# each enclosing interval, or in the share of any outcome but the commonest, "
                  "is a regression.\n");
    if (tables->sorted.n > MOST_NAMES)
        buf_printf(out, "# These are the first %d of %zu names; narrow them with --subsystem.\n",
                   MOST_NAMES, tables->sorted.n);
    buf_adds(out, "version: 1\n");
    write_input(out, tables);
    if (starter.lets.n)
        buf_printf(out, "\nlet:\n%s", buf_cstr(&starter.lets));
    buf_printf(out, "\nrules:\n%s", buf_cstr(&starter.rules));
    buf_free(&starter.lets);
    buf_free(&starter.rules);
    map_free(&starter.slugs, NULL);
}

void starter_write_largest(Buf *out, const Results *results) {
    buf_adds(
        out,
        "\n# The largest value of each label in the captures, to set the limits in `let` from:\n");
    VEC_EACH (const RuleResult *const, result, results->by_rule) {
        const Rule *rule = (*result)->rule;
        for (size_t i = 0; i < rule->show.n; i++) {
            if (isnan((*result)->largest[i]))
                continue;
            buf_printf(out, "#   %.*s: %.*s ", STR_ARG(rule->id), STR_ARG(rule->show.at[i].name));
            value_write_readable(out, value_number((*result)->largest[i]),
                                 rule->show.at[i].expr->time_power == 1);
            buf_addc(out, '\n');
        }
    }
}
