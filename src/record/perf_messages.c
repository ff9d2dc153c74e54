#include "record/perf_messages.h"

#include <poll.h>

enum { COMPLAINT_LINES = 3 };

static bool has_said(const struct perf *perf, const char *text)
{
    return perf->messages.count && strstr(perf->messages.items, text);
}

bool perf_lacked_memory(const struct perf *perf)
{
    return has_said(perf, "mapping pages") || has_said(perf, "failed to mmap");
}

bool perf_was_denied(const struct perf *perf)
{
    return has_said(perf, "perf_event_paranoid");
}

bool perf_was_denied_tracepoints(const struct perf *perf)
{
    return has_said(perf, "No permissions to read");
}

bool perf_dropped_event(struct perf *perf)
{
    while (poll(&(struct pollfd){perf->messages_fd, POLLIN}, 1, 0) > 0)
        perf_take_messages(perf);
    return has_said(perf, "which will be removed");
}

/* Warnings come first, and may be long. Some errors have a heading, but not all. */
static const char *past_warnings(const char *messages)
{
    static const char end_of_warning[] = "vmlinux or kallsyms file.\n";
    const char *error = strstr(messages, "Error:\n"), *end = strstr(messages, end_of_warning);
    return error ? error : end ? end + strlen(end_of_warning) : messages;
}

/* perf says these and goes on. The last comes once for each thread that ends while it starts. */
static bool is_aside(const char *line)
{
    return !*line || text_equal(line, "Error:") || text_starts_with(line, "[ perf record:") ||
           text_equal(line, "Failed to open /proc/schedstat") ||
           text_starts_with(line, "WARNING: Ignored open failure");
}

/* NULL if there is none. */
static char *gist_of(const struct perf *perf)
{
    const char *messages = past_warnings(perf->messages.count ? perf->messages.items : "");
    const size_t size = strlen(messages);
    AUTO_FREE char *copy = string_copy(messages, size);
    char_vector gist = {0};
    char *rest = copy;
    unsigned count = 0;
    for (char *line; count < COMPLAINT_LINES && (line = text_next_line(&rest, copy + size));) {
        line += strspn(line, " \t");
        if (text_starts_with(line, "Usage:"))
            break;
        if (!is_aside(line))
            text_append(&gist, "%s%s", count++ ? " " : "", line);
    }
    return gist.items;
}

bool perf_gave_reason(const struct perf *perf)
{
    AUTO_FREE char *gist = gist_of(perf);
    return gist != NULL;
}

char *perf_complaint(const struct perf *perf)
{
    char *gist = gist_of(perf);
    return gist ? gist : string_format("it %s", child_fate(perf->wait_status).text);
}

void perf_tell_messages(struct perf *perf, const struct record_request *request)
{
    char *rest = perf->messages.items, *end = rest ? rest + perf->messages.count : NULL;
    for (char *line; request->tell && rest && (line = text_next_line(&rest, end));) {
        AUTO_FREE char *told = string_format("perf says: %s", line);
        if (*line)
            request->tell(told);
    }
}
