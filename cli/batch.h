/* Reads inputs to their ends: files, pipes, recordings, archives, traces, or `log show`. */
#pragma once

#include "apple/log_command.h"
#include "cli/options.h"
#include "live/recorded.h"

typedef struct {
    Options options; /* the user's, over those of a recording */
    Analysis *analysis;
    Actions actions; /* of recordings */

    InputFiles files;
    VEC(Recorded) recordings;
    VEC(Child) logs;
    bool has_own_files;
} Batch;

/* Checks the outputs, opens the inputs and gives the status of `use`; or else says why it cannot.
 */
int batch_run(const Options *options, StrList inputs, int (*use)(Batch *batch));
/* Loads the rules and opens the inputs. Free the batch even if this fails. */
bool batch_open(Batch *batch, const Options *options, StrList inputs, Buf *error);
/* Creates batch->analysis, for batch_read to fill. */
void batch_start(Batch *batch, Observer observer);
void batch_read(Batch *batch);
/* Says what went wrong while reading, and whether anything did. */
bool batch_say_errors(Batch *batch);
void batch_free(Batch *batch);
