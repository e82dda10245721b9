/* A real process that logs the begin of a release pause, as `log stream` would print it, and then
 * stalls in a known function until its standard input ends. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

__attribute__((noinline)) int board_writer_save(void);

int board_writer_save(void) {
    char now[32];
    struct tm parts;
    time_t seconds = time(NULL);
    strftime(now, sizeof now, "%Y-%m-%d %H:%M:%S", localtime_r(&seconds, &parts));
    printf("%s.000 Sp staller[%d:1] [com.example.app:ui] [spid excl, process, begin] release\n",
           now, (int)getpid());
    fflush(stdout);
    return getchar() != EOF;
}

int main(void) {
#ifdef __linux__
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* the debugger is not its parent */
#endif
    return board_writer_save();
}
