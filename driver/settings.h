/* What the command line says about how to read and judge. */
#pragma once

#include "analyzer/model/builds.h"
#include "analyzer/model/importer.h"
#include "analyzer/pipeline/intake.h"
#include "driver/status.h"

typedef struct {
    ImportSettings import;
    int64_t reorder_ns, horizon_ns;
    Scope scope; /* in place of the rule files' own, if it has anything */
    Filter filter;
    StrList app_images; /* in place of the guess at which code is the app's */
    SymbolSource symbols;
    Strictness strictness;
    bool keeps_passing_rows;
    Redactor *redactor; /* NULL without --redact */
    Problems *problems; /* that are known before any input is read; may be NULL */
} Settings;

#define DEFAULT_SETTINGS \
    ((Settings){.import.year = 2000, .reorder_ns = NS_PER_S, .horizon_ns = 60 * NS_PER_S})

/* Each rule file's scope, or the one in the settings. Release both of these with free(at). */
Scopes settings_scopes(const Settings *settings, const RuleSet *rules);
/* Those of the rule files whose `input` names or times records. */
Mappings mappings_of(const RuleSet *rules);
