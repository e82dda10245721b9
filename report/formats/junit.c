/* A document as JUnit XML: a test case for each check, and all of it as the suite's output. */
#include "analyzer/base/escape.h"
#include "report/formats/printers.h"

typedef struct {
    Buf cases;
    size_t tests, counts[CHECK_STATE_COUNT];
} Suite;

/* Frees the entries' `at`. A failure's message is its worst finding. */
static void add_case(Suite *suite, Check check, Entries entries) {
    static const char *const elements[] = {[CHECK_PASSED] = "system-out",
                                           [CHECK_FAILED] = "failure",
                                           [CHECK_ERROR] = "error",
                                           [CHECK_SKIPPED] = "skipped"};
    Buf *out = &suite->cases;
    suite->tests++;
    suite->counts[check.state]++;
    buf_adds(out, "    <testcase classname=\"spwatch.");
    escape_xml(out, check.group);
    buf_adds(out, "\" name=\"");
    escape_xml(out, check.name);
    buf_adds(out, "\">");
    if (check.state != CHECK_PASSED) {
        buf_printf(out, "<%s message=\"", elements[check.state]);
        escape_xml(out,
                   check.state == CHECK_FAILED && entries.n ? entries.at[0].text : check.reason);
        buf_adds(out, "\">");
    } else if (entries.n) {
        buf_adds(out, "<system-out>");
    }
    Buf text = {0};
    print_text_entries(&text, entries);
    escape_xml(out, buf_str(&text));
    if (check.state != CHECK_PASSED || entries.n)
        buf_printf(out, "</%s>", elements[check.state]);
    buf_adds(out, "</testcase>\n");
    buf_free(&text);
    free(entries.at);
}

static void add_check(Suite *suite, const Document *document, size_t index) {
    Entries entries = {0};
    VEC_EACH (const Entry, entry, document->entries)
        if (entry->check == index + 1)
            VEC_PUSH(entries, *entry);
    add_case(suite, document->checks.at[index], entries);
}

/* A suite in which everything was skipped would look green. */
static void add_evidence(Suite *suite, const Document *document) {
    Entries entries = entries_of_kinds(document->entries, KIND(ENTRY_DOUBT) | KIND(ENTRY_NOTE));
    Check check = {.group = str_of(document->subject),
                   .name = STR("evidence"),
                   .state = document->is_error ? CHECK_ERROR : CHECK_PASSED,
                   .reason = STR("the evidence is not enough to judge by")};
    add_case(suite, check, entries);
}

static void open_suite(Buf *out, const char *start, const Suite *suite) {
    buf_printf(
        out, "%s name=\"spwatch\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
        start, suite->tests, suite->counts[CHECK_FAILED], suite->counts[CHECK_ERROR],
        suite->counts[CHECK_SKIPPED]);
}

void print_junit(Buf *out, const Document *document) {
    Suite suite = {0};
    for (size_t i = 0; i < document->checks.n; i++)
        add_check(&suite, document, i);
    if (document->is_error || !suite.tests)
        add_evidence(&suite, document);
    Buf text = {0};
    Document plain = {.headline = document->headline, .entries = document->entries};
    print_text(&text, &plain);
    buf_adds(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_suite(out, "<testsuites", &suite);
    open_suite(out, "  <testsuite", &suite);
    buf_add(out, buf_str(&suite.cases));
    buf_adds(out, "    <system-out>");
    escape_xml(out, buf_str(&text));
    buf_adds(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
    buf_free(&text);
    buf_free(&suite.cases);
}
