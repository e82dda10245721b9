/* Whose code a function is. */
#pragma once

#include "analyzer/explain/knowledge.h"
#include "analyzer/model/cause.h"

/* All that spwatch and its user know of the app, apart from its samples. It borrows. */
typedef struct {
    Knowledge *knowledge;
    StackClasses classes;   /* a rule file's; if there are none, the built-in ones apply */
    RegexList app, library; /* a rule file's `code` */
    StrList app_images;     /* --app */
} Guide;

/* What the samples as a whole say of the app's code. */
typedef struct {
    bool has_source_lines;
    bool has_executable; /* some frame is in an image that is named like a process */
} AppTraits;

/* The guide's knowledge must be loaded. */
AppTraits app_traits_of(const Guide *guide, const StackStore *store);
CodeKind function_code(const Guide *guide, AppTraits traits, const Function *function);
/* The package, or else the image, of a library's function; empty for a language's runtime. */
Str function_dependency(const Knowledge *knowledge, const Function *function);
