/* What the readers of all inputs share. */
#pragma once

#include "analyzer/import/generic/mapping.h"
#include "analyzer/model/importer.h"

typedef struct {
    const ImportSettings *settings;
    const Mappings *mappings;
    Boots boots;
} ImportContext;

static inline ImportContext import_context_new(const ImportSettings *settings,
                                               const Mappings *mappings) {
    return (ImportContext){
        .settings = settings, .mappings = mappings, .boots.given = settings->timebase};
}
static inline void import_context_free(ImportContext *context) {
    boots_free(&context->boots);
}
