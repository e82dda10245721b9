#include "driver/regex_limits.h"

#include "analyzer/expr/match.h"

typedef struct {
    Problems *problems;
    Map patterns; /* that have been noted */
} Search;

static void check(Search *search, const Regex *regex) {
    if (!regex || !regex_gave_up(regex) || map_find(&search->patterns, regex_pattern(regex)))
        return;
    map_put(&search->patterns, regex_pattern(regex));
    problems_note(search->problems, PROBLEM_REGEX_GAVE_UP, (ProblemPlace){0}, regex_pattern(regex));
}

static void check_needs(Search *search, const Needs *needs) {
    VEC_EACH (Matcher *const, matcher, needs->matchers)
        check(search, matcher_regex(*matcher));
    VEC_EACH (Regex *const, pattern, needs->frame_patterns)
        check(search, *pattern);
}

void regex_limits_note(Problems *problems, const RuleSet *rules, const Needs *of_predicate) {
    Search search = {.problems = problems};
    VEC_EACH (RuleFile *const, file, rules->files)
        VEC_EACH (const Pattern, pattern, (*file)->mapping.patterns)
            check(&search, pattern->regex);
    VEC_EACH (Rule *const, rule, rules->rules)
        check_needs(&search, &(*rule)->needs);
    VEC_EACH (Derived *const, derived, rules->derived)
        check_needs(&search, &(*derived)->needs);
    check_needs(&search, of_predicate);
    map_free(&search.patterns, NULL);
}
