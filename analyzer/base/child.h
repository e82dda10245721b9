/* A child process: never through a shell, in a process group of its own, with default signal
 * handling and only the three standard descriptors. To run one to its end:
 *
 *     Child child;
 *     if (child_start(&child, &argv, (ChildPlan){0}, error) && child_wait(&child) == 0)
 *         use(buf_str(&child.out.text));
 *     child_free(&child);
 *
 * An event loop calls child_watch before it waits and child_poll after, and must wake on SIGCHLD.
 */
#pragma once

#include <sys/types.h>

#include "analyzer/base/buf.h"
#include "analyzer/base/number.h"
#include "analyzer/base/scratch.h"
#include "analyzer/base/waiting.h"

/* How long a child that was asked to end usually has before it is killed. */
#define CHILD_GRACE_NS (2 * NS_PER_S)

/* The status of a program that could not be started, as in a shell. */
enum { CHILD_CANNOT_RUN = 127 };

/* Where standard output or standard error goes. */
typedef enum {
    CHILD_TO_TEXT,   /* through a pipe, which a poll or a wait empties into `text` */
    CHILD_TO_FILE,   /* the same through a temporary file, so that the child needs no reader */
    CHILD_TO_STDERR, /* for standard output: to spwatch's standard error */
    CHILD_TO_OUT,    /* for standard error: wherever standard output goes */
} ChildRoute;

typedef struct {
    ChildRoute out, err;
    size_t text_limit;     /* how many bytes of each `text` are kept; 0 for all */
    Str input;             /* for its standard input, which is otherwise empty */
    bool shares_stdin;     /* it reads spwatch's own instead */
    bool spares_leftovers; /* what it started is not killed when it ends by itself */
    bool litters;          /* it gets a TMPDIR of its own, which is removed when it ends */
} ChildPlan;

typedef struct {
    int fd;
    bool is_file;
    Buf text;
} ChildStream;

/* Zeroed is a child that was never started, to which nothing is done. */
typedef struct {
    char *program;
    pid_t pid;                /* also of its group; 0 once that is killed */
    bool is_running;          /* cleared by its owner, it is left to go on by itself */
    int status;               /* once it has ended: as a shell gives it, 128 + N after signal N */
    int start_errno;          /* why the program itself could not be started, or 0 */
    ChildStream in, out, err; /* the text of `in` is what is still to be written */
    ChildPlan plan;
    Scratch scratch;
    int64_t kill_ns; /* monotonic; 0 until it is asked to stop */
} Child;

/* Call once: keeps what this process inherited from reaching its children. */
void child_seal_descriptors(void);

/* Free it even if this fails. */
bool child_start(Child *child, const TextList *argv, ChildPlan plan, Buf *error);
/* The same for a user's COMMAND. It prints to standard error, and reads standard input unless that
 * is the terminal. What it leaves running is for the caller to end. */
bool child_start_command(Child *child, const TextList *argv, Buf *error);
/* Starts a copy of this process. The copy is given a descriptor that leads to `out.text`, and must
 * end with _exit. The original is given -1. */
int child_fork(Child *child);
/* Kills it if it still runs. */
void child_free(Child *child);

/* Before any poll, hands over the pipe of its standard output; after its end, the rewound file. */
int child_take_output(Child *child);

void child_watch(const Child *child, Waiting *waiting);
/* Brings the texts up to date, without blocking. */
void child_read(Child *child);
/* Also feeds it, kills it if its grace is over, and says whether it has ended. */
bool child_poll(Child *child);
/* Polls until it has ended, and gives its status. */
int child_wait(Child *child);

/* Signals it and whatever it started, if it still runs. */
void child_signal(const Child *child, int signal_number);
/* Signals it, unless the number is 0, and has it killed `grace_ns` later. Only the first call
 * counts. */
void child_stop(Child *child, int signal_number, int64_t grace_ns);
/* Kills it and whatever it started, even leftovers that were spared, and waits for it. */
void child_kill(Child *child);

/* A pipe that children do not inherit. */
bool child_pipe(int ends[2]);
void child_close(int *fd);
void child_unblock(int fd);

void argv_add(TextList *argv, const char *word);
/* Adds both, or nothing if `value` is NULL. */
void argv_add_option(TextList *argv, const char *name, const char *value);
/* As a person would type it. */
void argv_write(Buf *out, const TextList *argv);
/* The value of `variable`, or else `path`. */
const char *tool_path(const char *variable, const char *path);
