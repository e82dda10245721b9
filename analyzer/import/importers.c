#include "analyzer/import/importers.h"

#include "analyzer/import/generic/json_lines.h"
#include "analyzer/import/generic/plain_lines.h"
#include "analyzer/import/log/log.h"
#include "analyzer/import/stacks/stack_reports.h"
#include "analyzer/import/xctrace/trace.h"

/* The first that recognises a file or a line takes it. */
static const Importer *const importers[] = {
    &text_log_importer,        /* `log`'s text styles, and NSLog */
    &json_log_importer,        /* `log`'s JSON styles */
    &console_importer,         /* pasted from Console.app */
    &idevicesyslog_importer,   /* a device's log */
    &pymobiledevice3_importer, /* the same */
    &xcode_importer,           /* pasted from Xcode's console */
    &json_lines_importer,      /* any other JSON object */
    &plain_lines_importer,     /* any other line */
    &xctrace_importer,         /* Instruments exports */
    &stack_report_importer,    /* `sample` and spindump */
};

/* A list of their own, since every plain line is offered to them. */
static const Importer *const with_footers[] = {&xcode_importer};

const Format *importers_format_at(size_t index) {
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        for (const Format *format = importers[i]->formats; format->name; format++)
            if (index-- == 0)
                return format;
    return NULL;
}

static bool has_format(const Importer *importer, const Format *wanted) {
    for (const Format *format = importer->formats; format->name; format++)
        if (format == wanted)
            return true;
    return false;
}

const DocumentReader *importers_find_reader(const ImportSettings *settings, Str start) {
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        const DocumentReader *reader = importers[i]->documents;
        if (reader && (settings->format ? has_format(importers[i], settings->format)
                                        : reader->recognise(settings, start)))
            return reader;
    }
    return NULL;
}

LineKind importers_parse_line(LineParser *parser, Str text, Draft *draft) {
    /* Whoever asks for a generic format wants even `log`'s own lines read that way. */
    bool is_forced = FORMAT_HAS(parser->settings, needs_mapping);
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        const Importer *importer = importers[i];
        if (!importer->parse_line || (is_forced && !has_format(importer, parser->settings->format)))
            continue;
        LineKind kind = importer->parse_line(parser, text, draft);
        if (kind != LINE_OTHER)
            return kind;
    }
    return LINE_OTHER;
}

bool importers_parse_footer(LineParser *parser, Str text, Draft *draft) {
    for (size_t i = 0; i < COUNT_OF(with_footers); i++)
        if (with_footers[i]->parse_footer(parser, text, draft))
            return true;
    return false;
}

const Importer *importers_fallback(void) {
    return &plain_lines_importer;
}
