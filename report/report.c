#include "report/report.h"

const ReportFormat report_formats[] = {
    {"text", ".txt", report_write_text},        {"json", ".json", report_write_json},
    {"markdown", ".md", report_write_markdown}, {"junit", ".xml", report_write_junit},
    {"github", NULL, report_write_github},      {"html", ".html", report_write_html},
    {"ndjson", NULL, report_write_json_line},   {NULL, NULL, NULL},
};

const ReportFormat *report_format_named(const char *name) {
    for (const ReportFormat *format = report_formats; format->name; format++)
        if (!strcmp(format->name, name))
            return format;
    return NULL;
}

const ReportFormat *report_format_of(const char *path) {
    for (const ReportFormat *format = report_formats; format->name; format++)
        if (format->extension && str_eq_fold(str_of(strrchr(path, '.')), str_of(format->extension)))
            return format;
    return NULL;
}
