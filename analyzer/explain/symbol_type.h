/* Reads the type out of a Swift, Objective-C, C++ or Rust symbol. */
#pragma once

#include "analyzer/explain/knowledge.h"

/* "Store" for "closure #1 in Store.save()" and for "-[Store save]"; empty if it is in no type. */
Str symbol_type(Str symbol);
