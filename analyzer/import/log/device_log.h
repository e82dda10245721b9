/* Finishes idevicesyslog's records: it decodes their escapes, and takes the device's name off the
 * process's. Only a space parts the two, and a process's name may hold spaces too, so records wait
 * here until the lines after them tell which it is. */
#pragma once

#include "analyzer/model/importer.h"

extern const Finisher device_log_finisher;
