/* The text of the C file in watchdog/, which users add to their apps. */
#pragma once

#include "analyzer/base/embedded.h"

extern const Embedded watchdog_files[];
