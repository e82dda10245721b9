/* The table of importers. analyzer/model/importer.h says what one is. */
#pragma once

#include "analyzer/model/importer.h"

/* The formats in the order of the table, for --input-format; NULL past the last. */
const Format *importers_format_at(size_t index);

/* The reader for a file that starts with these bytes; NULL if the file is lines. */
const DocumentReader *importers_find_reader(const ImportSettings *settings, Str start);
/* Offers a line, or a JSON object of several lines, to each importer until one takes it. */
LineKind importers_parse_line(LineParser *parser, Str text, Draft *draft);
bool importers_parse_footer(LineParser *parser, Str text, Draft *draft);
/* The importer of the lines that no other takes. Its one format is plain. */
const Importer *importers_fallback(void);
