/* A profile to explore, as one file that needs no network: the sources in page/, followed by the data. */
#include "converters/html/data.h"

/* Put together by the build. */
extern const unsigned char html_page[];

static bool write_html(const struct write_request *request, struct output *output, struct error *error)
{
    (void)error;
    output_text(output, (const char *)html_page);
    output_text(output, "<script type=\"application/json\" id=\"data\">\n");
    html_write_data(request, output);
    output_text(output, "</script>\n");
    return true;
}

const struct writer html_writer = {
    .name = "html",
    .suffixes = {{".html"}},
    .uses_activity = ALWAYS_ACTIVITY,
    .compares = true,
    .shows_findings = true,
    .write = write_html,
};
