/* Lets a capture through at the pace of its stamps. It stands between the reader and the analyses:
 * the reader is fed one line, and what that gives waits here until it is due. */
#pragma once

#include "analyzer/import/reader.h"
#include "live/recorder.h"

typedef struct Replay Replay;

Replay *replay_new(double speed, const Mappings *mappings, DraftSink sink);
void replay_free(Replay *replay);
/* What the reader is to give its drafts to. */
void replay_take(void *context, Draft *draft);

/* Whether it has no whole line in hand. */
bool replay_is_hungry(const Replay *replay);
void replay_push(Replay *replay, Str bytes);
/* Plays and records the lines that are due; false if none was. With `at_end`, an unfinished line is
 * one too. */
bool replay_play(Replay *replay, Reader *reader, Recorder *recorder, bool at_end, int64_t now_ns);
/* When the next line is due, on the monotonic clock; INT64_MAX if it has none. */
int64_t replay_next_ns(const Replay *replay);
/* Whether some of what it was given has not been played. */
bool replay_has_more(const Replay *replay);
