/* The report as plain text. A file gets every row and whole names; a terminal gets what fits. */
#include "converters/report/fill.h"
#include "converters/report/pen.h"

static void put_plain(void *output, const char *text, enum tone tone)
{
    (void)tone;
    output_text(output, text);
}

static void put_in_colour(void *output, const char *text, enum tone tone)
{
    static const int styles[] = {[TONE_HOT] = 31, [TONE_GOOD] = 32, [TONE_FAINT] = 2, [TONE_STRONG] = 1};
    if (tone == TONE_PLAIN)
        output_text(output, text);
    else
        output_format(output, "\033[%dm%s\033[0m", styles[tone], text);
}

static bool write_report(const struct write_request *request, struct output *output, struct error *error)
{
    const struct terminal *terminal = &request->terminal;
    AUTO(pen_free)
    struct pen pen = {terminal->colour ? put_in_colour : put_plain, output,
                      terminal->columns ? terminal->columns : SIZE_MAX, terminal->columns != 0};
    AUTO(sheet_deinit) struct sheet sheet = {0};
    const bool ok = sheet_init(&sheet, request, pen.is_terminal, error);
    if (ok)
        pen_sheet(&pen, &sheet);
    return ok;
}

const struct writer report_writer = {
    .name = "report",
    .suffixes = {{".txt"}},
    .uses_activity = ACTIVITY_ON_TERMINAL,
    .one_metric = true,
    .compares = true,
    .shows_findings = true,
    .write = write_report,
};
