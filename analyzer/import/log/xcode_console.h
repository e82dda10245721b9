/* A paste from Xcode's console. A message has no prefix, and its metadata, if any, follows it on a
 * line of its own. */
#pragma once

#include "analyzer/model/importer.h"

extern const Importer xcode_importer;
