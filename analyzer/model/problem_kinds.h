/* Everything that can be wrong with a run. problem_kinds.c has each kind's severity and words. */
#pragma once

#include <stdbool.h>

/* From the mildest. All but a hint are doubts. */
typedef enum {
    SEVERITY_HINT,         /* nothing is missing */
    SEVERITY_NOT_GIVEN,    /* a rule is for a kind of input that the run has none of */
    SEVERITY_UNJUDGED,     /* the evidence is whole, but a rule could not judge all of it */
    SEVERITY_INCOMPLETE,   /* evidence is missing */
    SEVERITY_RULES_UNREAD, /* so it is not known what could have failed */
    SEVERITY_ERROR,
} Severity;

/* In the order in which a report lists them. */
typedef enum {
    PROBLEM_INPUT_REFUSED,
    PROBLEM_INPUT_UNOPENED,
    PROBLEM_TOOL_FAILED,
    PROBLEM_RECORDING_FAILED,
    PROBLEM_COMMAND_FAILED,
    PROBLEM_COMMAND_NOT_RUN,

    PROBLEM_RULES_MISNAMED,
    PROBLEM_RULES_DANGLING,
    PROBLEM_RULES_UNREAD_WHEN_RECORDED,

    PROBLEM_MALFORMED,
    PROBLEM_JOINED_LINES,
    PROBLEM_CUT_LINE,
    PROBLEM_CUT_PATTERN,
    PROBLEM_CUT_PASTE,
    PROBLEM_UNPLACED,
    PROBLEM_HIDDEN_NAME,
    PROBLEM_HIDDEN_PATTERN,
    PROBLEM_SHORT_COUNT,
    PROBLEM_LOSS,
    PROBLEM_OPEN_ARRAY,
    PROBLEM_EMPTY_INPUT,
    PROBLEM_NO_REPORT,
    PROBLEM_CUT_STACKS,
    PROBLEM_WINDOWED,
    PROBLEM_CLOCK_STEPPED,

    PROBLEM_LOG_KILLED,
    PROBLEM_DROPS_UNHEARD,
    PROBLEM_INPUT_UNREAD,
    PROBLEM_CUT_GZIP,
    PROBLEM_COMMAND_STOPPED,
    PROBLEM_OUTPUT_LOST,
    PROBLEM_SAMPLE_UNFINISHED,
    PROBLEM_TRACE_OUTLASTED,
    PROBLEM_RECORDING_UNENDED,
    PROBLEM_RECORDING_CHANGED,
    PROBLEM_WHEN_RECORDED,

    PROBLEM_EVICTED,
    PROBLEM_HANG_FORGOTTEN,
    PROBLEM_TOO_MANY_NAMES,
    PROBLEM_REGEX_GAVE_UP,

    /* Of one rule. */
    PROBLEM_APP_LOST_DATA,
    PROBLEM_VALUE_HIDDEN,
    PROBLEM_VALUE_CUT,
    PROBLEM_VALUE_AMBIGUOUS,
    PROBLEM_BEYOND_HORIZON,
    PROBLEM_TOO_MANY_GROUPS,
    PROBLEM_TOO_MUCH_TEXT,
    PROBLEM_TOO_MANY_WINDOWS,
    PROBLEM_TOO_MUCH_HELD,
    PROBLEM_OPEN_AT_LAST_RECORD,
    PROBLEM_PROCESS_GONE,
    PROBLEM_NO_END,
    PROBLEM_RESTARTED,
    PROBLEM_NO_BEGIN,
    PROBLEM_UNSAMPLED,
    PROBLEM_ROW_UNKNOWN,
    PROBLEM_NO_RECORDS,
    PROBLEM_WHOSE_HANG,
    PROBLEM_BLOCKED_HANGS_UNSEEN,
    PROBLEM_RULE_UNKNOWN,
    PROBLEM_NOT_GIVEN,

    PROBLEM_ZSH_BUILTIN,
    PROBLEM_NO_LAST_NEWLINE,
    PROBLEM_DEVICE_NAME,
    PROBLEM_ASSUMED_TIMEBASE,
    PROBLEM_PRIVATE,
    PROBLEM_LATE,
    PROBLEM_MAIN_THREAD_ASSUMED,
    PROBLEM_CAUSE_WITHDRAWN,
    PROBLEM_CRASH_IS_NO_HANG,
    PROBLEM_ONLY_BUSY_HANGS,

    PROBLEM_KIND_COUNT
} ProblemKind;

/* In a message or a cure, {} stands for the problem's detail and {n} for its count. */
typedef struct {
    const char *category; /* its `kind` in JSON; NULL for a hint */
    const char *message;
    const char *cure; /* NULL if the detail holds it */
    const char *more; /* if set, the first few are named, and this counts the rest */
    Severity severity;
    bool detail_is_personal; /* it can quote paths and other programs, so --redact leaves it out */
} ProblemType;

extern const ProblemType problem_types[PROBLEM_KIND_COUNT];
