/* What the dispatch pool's threads are in when it has no more to give. */
#pragma once

#include "analyzer/explain/work.h"
#include "analyzer/model/cause.h"

/* Each function that has a tenth of the dispatch pool's threads; none unless the pool is full. */
Holders holders_of_full_pool(Classifier *classifier, Stretches stretches);
