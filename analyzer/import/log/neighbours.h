/* Lines that people paste in place of `log`'s. No scope applies to them. */
#pragma once

#include "analyzer/model/importer.h"

extern const Importer console_importer;
extern const Importer idevicesyslog_importer;
extern const Importer pymobiledevice3_importer;

/* The level that a word such as "Notice" or "ERROR" names, or LEVEL_NONE. */
Level neighbours_level(Str word);
