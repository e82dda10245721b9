#include "analyzer/base/pool.h"

PoolClass pool_classes[POOL_CLASSES];
