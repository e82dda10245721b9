#include "cli/setup.h"

#include <dirent.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/file.h"
#include "cli/say.h"
#include "live/recorded.h"
#include "rules/load/load.h"
#include "rules/load/option_rules.h"

static bool compile_predicate(Options *options, Buf *error) {
    Filter *filter = &options->settings.filter;
    Str source = str_of(options->log.predicate);
    ExprError problem = {0};
    const Expr *syntax = expr_parse(&options->arena, source, &problem);
    if (syntax)
        filter->predicate = expr_bind(&(Binding){.arena = &options->arena, .needs = &filter->needs},
                                      syntax, &problem);
    if (filter->needs.prev_depth)
        expr_fail(&problem, 0, "prev() works only in rules");
    bool ok = !problem.message.n;
    if (!ok) {
        buf_printf(error, "--predicate: %s", buf_cstr(&problem.message));
        write_caret(error, source, problem.at);
    }
    buf_free(&problem.message);
    return ok;
}

static bool is_near_default(Str name) {
    static const char *const spellings[] = {DEFAULT_RULES, "spwatch.yml"};
    str_eat(&name, ".");
    if (str_ends(name, ".txt")) /* as TextEdit adds */
        name.n -= strlen(".txt");
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (str_eq_fold(name, str_of(spellings[i])))
            return true;
    return false;
}

static void note_near_default(Options *options) {
    DIR *folder = opendir(".");
    if (!folder)
        return;
    const struct dirent *entry = readdir(folder);
    while (entry && !(is_near_default(str_of(entry->d_name))))
        entry = readdir(folder);
    if (entry)
        problems_note(options->settings.problems,
                      file_exists(entry->d_name) ? PROBLEM_RULES_MISNAMED : PROBLEM_RULES_DANGLING,
                      (ProblemPlace){0}, str_of(entry->d_name));
    closedir(folder);
}

static void add_keys_of_needs(Redactor *redactor, const Needs *needs) {
    VEC_EACH (const FieldUse, use, needs->fields)
        if (use->field->detail == BUILTIN_NONE)
            redactor_add_read_key(redactor, use->field->name);
}

static void add_read_keys(Redactor *redactor, const RuleSet *rules) {
    VEC_EACH (Rule *const, rule, rules->rules)
        add_keys_of_needs(redactor, &(*rule)->needs);
    VEC_EACH (Derived *const, derived, rules->derived)
        add_keys_of_needs(redactor, &(*derived)->needs);
    VEC_EACH (RuleFile *const, file, rules->files) {
        VEC_EACH (const Str, key, (*file)->mapping.time)
            redactor_add_read_key(redactor, *key);
        VEC_EACH (const Str, key, (*file)->mapping.duration)
            redactor_add_read_key(redactor, *key);
    }
}

bool setup_rules(Options *options, bool may_default, Buf *error) {
    RuleSet *rules = &options->ruleset;
    VEC_EACH (const Str, assignment, options->sets)
        if (!ruleset_override(rules, assignment->p, error))
            return false;
    VEC_EACH (const Str, path, options->rules)
        if (!ruleset_add(rules, path->p, true, error))
            return false;
    /* Nobody asked for this file, which may have come with a checkout, so it may run no programs.
     */
    if (!options->rules.n && may_default && file_exists(DEFAULT_RULES) &&
        !ruleset_add(rules, DEFAULT_RULES, false, error))
        return false;
    if (!options->rules.n && may_default && !file_exists(DEFAULT_RULES))
        note_near_default(options);
    if (options->command->bit == FOR_LIVE)
        say_problems(options->settings.problems->all);
    if (rules->skipped_runs && options->command->bit == FOR_LIVE)
        say("using ./" DEFAULT_RULES " without its `run` actions; pass -r " DEFAULT_RULES
            " to allow them");
    if (!ruleset_add_options(rules, options->slow_ns, &options->sampled, error) ||
        !ruleset_finish(rules, &options->only, &options->skip, error))
        return false;
    add_read_keys(options->settings.redactor, rules);
    options->log.rules = rules;
    options->log.settings = &options->settings;
    options->log.wants_hangs = options->slow_ns || !rules->files.n;
    return !options->log.predicate || compile_predicate(options, error);
}

bool path_has_extension(const char *path, const char *extension) {
    return str_ends(file_without_last_slashes(path), extension);
}

bool path_is_bundle(const char *path) {
    return path_has_extension(path, ".trace") || path_has_extension(path, ".logarchive") ||
           recorded_is_one(path);
}

void say_command(const TextList *argv) {
    Buf command = {0};
    argv_write(&command, argv);
    say("%s", buf_cstr(&command));
    buf_free(&command);
}
