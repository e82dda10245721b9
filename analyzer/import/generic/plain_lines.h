/* Lines of no known format. Only their neighbours can tell them from the rest of a message, so
 * the reader makes their drafts. */
#pragma once

#include "analyzer/model/importer.h"

extern const Importer plain_lines_importer;
