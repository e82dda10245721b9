/* What surrounds records: banners, prompts, colour, a CI system's stamps, files of another kind. */
#pragma once

#include "analyzer/base/stamp.h"

#define LOSS_NOTICE "=== Messages dropped"
#define BOOT_NOTICE "=== system boot"
/* What a web page or a chat puts in place of a space. */
#define NO_BREAK_SPACE "\xC2\xA0"

typedef enum {
    NOISE_NONE,
    NOISE_BANNER,  /* anything that `log`, simctl or a shell prints around the records */
    NOISE_RULE,    /* a row of dashes, which a message may hold too */
    NOISE_DEVICE,  /* idevicesyslog's "[connected:UDID]", which an app could print too */
    NOISE_DROPPED, /* `log stream` fell behind */
    NOISE_ZSH,     /* zsh's own `log` ran instead */
} Noise;

Noise noise_of(Str line);
/* Whether the line is the notice of dropped messages, cut short. */
bool noise_starts_loss(Str line);

/* Makes each NO_BREAK_SPACE a space, and gives the new length. */
size_t mend_spaces(char *text, size_t length);
/* The same for a copy, which is padded for the JSON parser. */
Str with_mended_spaces(Arena *arena, Str text);
/* Replaces the content of `out` with the line less its ANSI escape sequences, and the byte order
 * marks that joined files and CI logs have in any place. */
void strip_unseen(Buf *out, Str line);
/* file_read, and then strip_unseen. */
bool file_read_text(const char *path, size_t limit, Buf *text, Buf *error);
/* False if strip_unseen would change nothing. */
bool may_have_unseen(Str line);

typedef struct {
    Str rest;
    Stamp stamp;
    bool certain; /* GitHub's own form, which no app is likely to share */
} CiPrefix;

/* Whether the line starts with a time stamp such as a CI system puts before each. */
bool ci_prefix_of(Str line, CiPrefix *prefix);

/* If a file that starts so is not UTF-8 text: what it is, and what to do. Else NULL. */
const char *wrong_encoding_of(Str start);
/* If one of a file's first lines shows that it is not a log: what it is, and what to do. */
const char *wrong_kind_of(Str line, bool is_first);
/* Whether a file that starts so is a report from `sample` or spindump. */
bool starts_stack_report(Str start);
