/* A StackVerdict in words and in JSON. */
#pragma once

#include "analyzer/base/json_tree.h"
#include "analyzer/explain/stack_verdict.h"

/* "write: the main thread was in BoardWriter.save() for 1302 of 2400 samples (54 %)" */
void stack_verdict_describe(Buf *out, const StackVerdict *verdict);
/* "BoardWriter.save()  BoardWriter.swift:40  94 %, in fsync". Nothing if it blames no function. */
void stack_verdict_describe_blame(Buf *out, const StackVerdict *verdict);
/* Writes the members of its JSON object, and reads them back. */
void stack_verdict_write_json(JsonOut *json, const StackVerdict *verdict);
StackVerdict *stack_verdict_from_json(const Json *object);
