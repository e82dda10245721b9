#include "live/program.h"

#include <unistd.h>

bool program_start(Child *program, const TextList *argv, Buf *error) {
    ChildPlan plan = {.out = CHILD_TO_STDERR,
                      .err = CHILD_TO_OUT,
                      .shares_stdin = !isatty(STDIN_FILENO),
                      .spares_leftovers = true};
    return child_start(program, argv, plan, error);
}
