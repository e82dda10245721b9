/* Rule files, loaded and checked. Nothing here changes while records are read. */
#pragma once

#include "analyzer/explain/app_code.h"
#include "analyzer/import/generic/mapping.h"
#include "analyzer/model/topics.h"
#include "rules/engine/template.h"

#define SAMPLING "sampling"
#define MARK "mark"

/* From the worst. */
typedef enum {
    VERDICT_FAIL,
    VERDICT_WARN,
    VERDICT_PASS,
    VERDICT_UNKNOWN,
    VERDICT_INFO,
    VERDICT_COUNT
} Verdict;
extern const char *const verdict_names[];

static inline bool verdict_is_finding(Verdict verdict) {
    return verdict == VERDICT_FAIL || verdict == VERDICT_WARN;
}

typedef struct {
    Expr *expr; /* NULL if the rule has none */
    Str text;
} Condition;

/* A condition that picks the records which make intervals. */
typedef struct {
    Expr *expr;
    StrList names; /* the only ones it can hold for; none if any may do */
    bool edges;
} IntervalCondition;

typedef struct Derived {
    Str name;
    size_t file;
    const struct Derived *namesake; /* in an earlier file; or NULL */
    IntervalCondition begin, end;   /* `around` is a `begin` with no `end` */
    int64_t before_ns, after_ns;
    NamedList key;
    Expr *outcome; /* of the record that ends it; may be NULL */
    Needs needs;
} Derived;

typedef struct {
    int64_t sample_ns, sample_interval_ns; /* 0: no sample; the tool's own interval */
    bool until_end;
    VEC(Template) run;
    int64_t timeout_ns, cooldown_ns;
    unsigned limit; /* firings a minute */
} Action;

/* Which way a label gets worse, for `compare`. */
typedef struct {
    size_t label; /* its place in `show` */
    bool is_up;
    bool is_total; /* a count or a sum, which is zero for a group that does not occur */
    bool is_timed; /* it is a duration, or is worked out from one */
} Regress;

typedef struct {
    Str id; /* "pack/id" where two files share one */
    Str own_id;
    size_t file, line;

    StrList from, during, outside;
    Expr *where;
    bool absent_passes, at_begin, has_timer;
    bool is_optional;
    bool unfinished_passes;
    bool spares_apples; /* it leaves out Apple's own signposts, if the capture has the app's too */
    int64_t delay_ns;

    bool grouped;
    NamedList by;
    Str per;
    int64_t window_ns;

    NamedList show;
    VEC(Regress) regress;
    Condition need, warn, fail, incomplete;
    Template say;
    int64_t context_ns;
    Action action;
    Needs needs;
} Rule;

static inline bool rule_judges(const Rule *rule) {
    return rule->warn.expr || rule->fail.expr;
}
/* Whether it can give status 1 by default, in a report or in `compare`. */
static inline bool rule_gates(const Rule *rule) {
    return rule->fail.expr || rule->regress.n;
}
/* Whether what it reads can change the exit status. */
static inline bool rule_decides(const Rule *rule) {
    return rule_judges(rule) || rule->incomplete.expr || rule->regress.n;
}
static inline bool rule_acts(const Rule *rule) {
    return rule->action.sample_ns || rule->action.run.n;
}
static inline bool rule_has_per(const Rule *rule) {
    return rule->per.n || rule->window_ns;
}
/* A slice keeps an interval whole, so a rule with a row for each gets the records outside too. */
static inline bool rule_sees_outside_slice(const Rule *rule) {
    return rule->per.n > 0;
}
/* Whether it matches its records with other intervals. */
static inline bool rule_joins(const Rule *rule) {
    return rule->during.n || rule->outside.n || rule_has_per(rule);
}

typedef struct {
    Str label, text;
} ExpectedValue;

typedef struct {
    Str rule;
    bool has_verdict;
    Verdict verdict;
    VEC(ExpectedValue) values; /* of labels or `by` keys, all in one row */
} Expectation;

typedef struct {
    Str name, log;
    StrList files;
    int64_t span_ns;
    VEC(Expectation) expectations;
} RuleTest;

typedef struct {
    const char *path; /* or a pack's name */
    Str name, source;
    Scope scope;
    Level level;
    Mapping mapping;
    NamedList lets;
    StackClasses classes;
    VEC(RuleTest) tests;
} RuleFile;

typedef struct {
    Str name, value;
    bool used;
} Override;

/* Zeroed is empty. Everything but the maps lives in the arena. */
typedef struct {
    Arena arena;
    VEC(Override) overrides;
    VEC(RuleFile *) files;
    VEC(Derived *) derived;
    Map derived_by_name; /* the last of each */
    VEC(Rule *) rules;
    StrList names;                    /* of the records that rules ask for */
    Map name_set;                     /* the same */
    RegexList app_code, library_code; /* of all the files' `code` */
    Knowledge *knowledge;
    size_t skipped_runs; /* `run` actions left out of an untrusted file */
} RuleSet;

void ruleset_free(RuleSet *set);
void ruleset_add_derived(RuleSet *set, Derived *derived);

/* The interval of that name as a file sees it: its own, or else another file's. May be NULL. */
const Derived *ruleset_derived(const RuleSet *set, size_t file, Str name);
/* Its classes are the first that any file has. */
Guide ruleset_guide(const RuleSet *set, StrList app_images);
