/* A cause in words. They are tagged, and not escaped. */
#pragma once

#include "analyzer/model/cause.h"

#define NO_CULPRIT "no app function has half"

/* "BoardWriter.save()  BoardWriter.swift:40" */
void suspect_describe(Buf *out, const Suspect *suspect);
/* The same for the culprit, then "  94 %, in fsync". A wait, which may be empty, takes the call's
 * place. */
void blame_describe_culprit(Buf *out, const Blame *blame, Str waiting_for);
/* Why it has no culprit. */
const char *blame_excuse(const Blame *blame);
/* "; LaneView.body.getter 22 %, Card.draw() 9 %" */
void blame_describe_nearest(Buf *out, const Blame *blame);

/* "CAUSE" if it is certain, and else "likely" or "possible". */
const char *cause_label(const Cause *cause);
/* "BoardWriter.save()  BoardWriter.swift:40  94 %, in fsync (file-io)" */
void cause_describe_work(Buf *out, const Cause *cause);
/* The same, after how much of the interval was sampled if that is only a part. */
void cause_describe(Buf *out, const Cause *cause);
/* Adds what a partial or presumed cause leaves open, for where no lines go under it. */
void cause_describe_doubts(Buf *out, const Cause *cause);
/* The lines that go under that: who called it, whom it waits for, what else ran, and what it leaves
 * open. Free them. */
TextList cause_details(const Cause *cause);
/* "Index.build()  Index.swift:171, on queue com.example.index (cpu)" */
void holder_describe(Buf *out, const Holder *holder);
/* "the dispatch pool is full: 64 threads in Shell.run()  Shell.swift:22" */
void full_pool_describe(Buf *out, Holders pool);
