/* `log`'s default, compact and syslog styles, and NSLog, which resembles compact. */
#pragma once

#include "analyzer/model/importer.h"

extern const Importer text_log_importer;
