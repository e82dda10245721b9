/* A StackOverview in words and in JSON. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/base/json_tree.h"
#include "analyzer/explain/overview.h"

/* "write: the main thread was in BoardWriter.save() for 1302 of 2400 samples (54 %)" */
void overview_describe(Buf *out, const StackOverview *overview);
/* "BoardWriter.save()  BoardWriter.swift:40  94 %, in fsync". Nothing if it blames no function. */
void overview_describe_blame(Buf *out, const StackOverview *overview);
/* Writes the members of its JSON object, and reads them back. */
void overview_write_json(JsonOut *json, const StackOverview *overview);
StackOverview *overview_from_json(const Json *object);
