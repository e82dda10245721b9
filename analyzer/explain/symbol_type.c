#include "analyzer/explain/symbol_type.h"

/* Where the last `separator` starts that is outside all brackets; the name's length if none does.
 */
static size_t find_last(Str name, const char *separator) {
    size_t found = name.n;
    int depth = 0;
    for (size_t i = 0; i < name.n; i++) {
        if (!depth && str_starts(str_skip(name, i), separator))
            found = i;
        depth += name.p[i] == '<' || name.p[i] == '(';
        depth -= depth && (name.p[i] == '>' || name.p[i] == ')');
    }
    return found;
}

/* Empty if it has no such separator. */
static Str before_last(Str name, const char *separator) {
    size_t found = find_last(name, separator);
    return str_head(name, found < name.n ? found : 0);
}

/* All of it if it has no such separator. */
static Str after_last(Str name, const char *separator) {
    size_t found = find_last(name, separator);
    return str_skip(name, found < name.n ? found + strlen(separator) : 0);
}

/* A bracket that starts a part of the name, as in "(anonymous namespace)", opens no arguments. */
static Str before_arguments(Str symbol) {
    for (size_t i = 1; i < symbol.n; i++)
        if (symbol.p[i] == '(' && !strchr(".: ", symbol.p[i - 1]))
            return str_head(symbol, i);
    return symbol;
}

/* Of C++ or Rust, whose hashes and closures are further parts of the name. */
static Str namespace_of(Str name) {
    enum { HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };
    Str outer;
    if (name.n > HASH_LENGTH && str_starts(str_skip(name, name.n - HASH_LENGTH), "::h"))
        name.n -= HASH_LENGTH;
    if (str_cut(&name, "::{", &outer) || str_cut(&name, "::_$u7b$", &outer))
        name = outer;
    if (str_eat(&name, "<") && str_cut(&name, " as ", &outer))
        return outer;
    return after_last(before_last(name, "::"), " "); /* a template's name has its result first */
}

Str symbol_type(Str symbol) {
    static const char *const accessors[] = {".getter", ".setter", ".modify",
                                            ".read",   ".didset", ".willset"};
    Str before;
    if (str_cut(&symbol, "-[", &before) || str_cut(&symbol, "+[", &before)) {
        Str class = str_next(&symbol, ' ');
        return str_next(&class, '(');
    }
    if (str_cut(&symbol, ".cold.", &before))
        symbol = before;
    symbol = symbol_as_written(after_last(symbol, " in "));
    str_eat(&symbol, "static ");
    Str name = before_arguments(symbol);
    if (str_has(name, "::"))
        return namespace_of(name);
    for (size_t i = 0; name.n == symbol.n && i < COUNT_OF(accessors); i++)
        if (str_ends(name, accessors[i]))
            name = before_last(name, ".");
    return before_last(name, ".");
}
