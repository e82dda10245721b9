#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "analyzer/base/child.h"
#include "analyzer/base/file.h"
#include "cli/commands.h"

static const Command commands[] = {
    {.name = "report",
     .operands = "[INPUT...]",
     .summary = "read a capture to its end and print the report",
     .bit = FOR_REPORT,
     .subject = SUBJECT_REPORT,
     .run = command_report,
     .help = "Pairs signposts into intervals, judges them by the rules, and prints the report.\n"
             "An INPUT is a log (gzipped or not), - for standard input, an Instruments export,\n"
             "a .trace, a .logarchive or a recording. Several are merged by time.\n\n"
             "Examples:\n"
             "  spwatch report capture.log\n"
             "  spwatch report -r lanework --last 2m\n"
             "  spwatch report -r lanework drag.ndjson App.trace -o report.html\n"},
    {.name = "live",
     .operands = "[FILE | -- COMMAND...]",
     .summary = "watch the log, alert, and sample a stall as it happens",
     .bit = FOR_LIVE,
     .subject = SUBJECT_LIVE_REPORT,
     .run = command_live,
     .help = "Follows standard input or a growing FILE; on a terminal, or around a COMMAND, it\n"
             "starts `log stream` itself. Enter drops a mark, Ctrl-T prints the report so far,\n"
             "and Ctrl-C ends with the report.\n\n"
             "Examples:\n"
             "  spwatch live -r lanework --record freeze\n"
             "  /usr/bin/log stream --signpost --process App | spwatch live -r rules.yaml\n"
             "  spwatch live -r rules.yaml -o report.xml -- xcodebuild test -scheme App\n"},
    {.name = "trace",
     .operands = "[-- COMMAND...]",
     .summary = "record with Instruments, and name the cause of each stall",
     .bit = FOR_TRACE,
     .subject = SUBJECT_REPORT,
     .run = command_trace,
     .help = "Records the app that --process or --launch names with Xcode's `xctrace`, until\n"
             "Ctrl-C, --time or the end of COMMAND, and then reports on the trace. It catches\n"
             "stalls that are too short for `live`, and works on a device.\n\n"
             "Examples:\n"
             "  spwatch trace --process App --slow 100ms\n"
             "  spwatch trace --process App --device iPhone --time 30s --keep App.trace\n"
             "  spwatch trace --process App -r rules.yaml -o report.xml -- ./drive-app.sh\n"},
    {.name = "stacks",
     .operands = "[INPUT...]",
     .summary = "add up stack samples, and say where the time went",
     .bit = FOR_STACKS,
     .subject = SUBJECT_STACKS,
     .run = command_stacks,
     .help = "Names the culprit, and lists the classes and the top functions. An INPUT is a\n"
             "report from `sample` or spindump, a watchdog's .ips, MetricKit's JSON, a pasted\n"
             "stack, a recording, an Instruments export or a .trace.\n\n"
             "Examples:\n"
             "  spwatch stacks sample.txt\n"
             "  pbpaste | spwatch stacks\n"
             "  spwatch stacks --during drop App.trace\n"
             "  spwatch stacks -r lanework sample.txt -o flame.html\n"},
    {.name = "export",
     .operands = "[INPUT...]",
     .summary = "write intervals and events for DuckDB or Perfetto",
     .bit = FOR_EXPORT,
     .subject = SUBJECT_RECORDS,
     .run = command_export,
     .help = "Writes each interval and event, to standard output or to the file given by -o.\n\n"
             "Examples:\n"
             "  spwatch export capture.log > intervals.ndjson\n"
             "  spwatch export --format trace capture.log -o trace.json\n"},
    {.name = "compare",
     .operands = "OLD NEW",
     .summary = "say what changed, and whether it is more than noise",
     .bit = FOR_COMPARE,
     .subject = SUBJECT_COMPARISON,
     .run = command_compare,
     .help = "Each side is a capture, a JSON report, or a folder of them. With five runs a\n"
             "side, a change must also pass a Mann-Whitney test. With traces, it names the\n"
             "functions that grew.\n\n"
             "Examples:\n"
             "  spwatch compare before.log after.log\n"
             "  spwatch compare main/ branch/ --control parse --fail-on fail\n"},
    {.name = "check",
     .operands = "RULES...",
     .summary = "validate rule files and run their tests",
     .bit = FOR_CHECK,
     .subject = SUBJECT_NONE,
     .run = command_check,
     .help = "Validates rule files or packs, and runs their `tests`.\n\n"
             "Examples:\n"
             "  spwatch check spwatch.yaml\n"},
    {.name = "init",
     .operands = "[PACK] [INPUT...]",
     .summary = "print a pack, starter rules drawn from captures, or the watchdog",
     .bit = FOR_INIT,
     .subject = SUBJECT_NONE,
     .run = command_init,
     .help = "Prints a built-in pack, or starter rules with budgets drawn from captures, or\n"
             "a pack with the largest values that captures give. By itself it lists the packs.\n"
             "`init watchdog` prints a C file that makes a debug build tell of its freezes.\n\n"
             "Examples:\n"
             "  spwatch init lanework > spwatch.yaml\n"
             "  spwatch init good-run.log > spwatch.yaml\n"
             "  spwatch init watchdog > watchdog.c\n"},
};

static void write_overview(Buf *out) {
    buf_adds(out, "usage: spwatch COMMAND [OPTION...] [INPUT...]\n\nFinds stalls in Mac and iOS "
                  "apps from their signposts.\n\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        buf_printf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    buf_adds(out,
             "\nExamples:\n"
             "  spwatch live --subsystem com.example.app\n"
             "  spwatch report capture.log\n\n"
             "Exit status: 0 no rule failed, 1 a rule failed, 2 an error, 3 nothing to judge,\n"
             "or a doubt could hide a failure.\n"
             "`spwatch COMMAND --help` has its options; `man spwatch-rules` has the rules.\n");
}

static const Command *find_command(Str name, Buf *error) {
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (str_is(name, commands[i].name))
            return &commands[i];
        nearest_offer(&nearest, str_of(commands[i].name));
    }
    buf_printf(error, "no such command: %s", name.p);
    if (file_exists(name.p))
        buf_printf(error, "; to read that file: spwatch report %s", name.p);
    else if (nearest.best.n)
        buf_suggest(error, &nearest);
    else
        buf_adds(error, "; see spwatch --help");
    return NULL;
}

static int refuse_no_command(void) {
    Buf out = {0};
    write_overview(&out);
    file_write_all(STDERR_FILENO, buf_str(&out));
    buf_free(&out);
    return STATUS_ERROR;
}

static int print_help(const Command *command) {
    Buf out = {0};
    options_write_help(&out, command);
    return print_result(&out, STATUS_OK);
}

static int run_command(const Command *command, StrList words) {
    Buf error = {0};
    Options options = options_new(command);
    int status;
    if (!options_parse(&options, words, &error))
        status = say_error(&error);
    else if (options.wants_help)
        status = print_help(command);
    else
        status = command->run(&options);
    options_free(&options);
    return status;
}

static int run(StrList words) {
    if (!words.n)
        return refuse_no_command();
    Str first = words.at[0];
    StrList rest = {.at = words.at + 1, .n = words.n - 1};
    bool wants_help = str_is(first, "help") || str_is(first, "--help") || str_is(first, "-h");
    Buf out = {0};
    if (str_is(first, "--version"))
        buf_adds(&out, "spwatch " PACKAGE_VERSION "\n");
    else if (wants_help && !rest.n)
        write_overview(&out);
    if (out.n)
        return print_result(&out, STATUS_OK);
    Buf error = {0};
    const Command *command = find_command(wants_help ? rest.at[0] : first, &error);
    if (!command)
        return say_error(&error);
    return wants_help ? print_help(command) : run_command(command, rest);
}

int main(int argc, char **argv) {
    /* A closed standard stream must stay unusable, and not become the next file that is opened. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return STATUS_ERROR;
    child_seal_descriptors();
    /* Both show up as a failed write instead. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, no child's status could be had */

    StrList words = {0};
    for (int i = 1; i < argc; i++)
        VEC_PUSH(words, str_of(argv[i]));
    int status = run(words);
    free(words.at);
    return status;
}
