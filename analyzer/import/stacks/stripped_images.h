/* Apple's tools name code in a stripped image after the nearest exported symbol, which is some
 * other function. Such frames give themselves away by lying far past their symbols. */
#pragma once

#include "analyzer/import/stacks/call_trees.h"

/* Names the frames of each stripped image by their offsets. `load_addresses` has a number for each
 * image's name; where an offset cannot be known, the address stands for it. */
void drop_false_names(TreeNodes *nodes, const Map *load_addresses, StackStore *store);
