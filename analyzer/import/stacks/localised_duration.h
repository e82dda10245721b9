/* A duration as Foundation writes it in the user's language: "2.5 sec", "2,5 Sek.", "20秒". */
#pragma once

#include "analyzer/base/str.h"

/* 0 if the text is none, or has a unit that is not known. */
int64_t localised_duration_ns(Str text);
