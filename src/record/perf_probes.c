#include "record/perf_probes.h"

#include "record/perf_messages.h"

bool perf_read_help(const char *path, char_vector *help, struct error *error)
{
    struct perf perf;
    const char *words[] = {path, "record", "-h"};
    bool ok = perf_consult(&perf, &(string_vector){words, COUNT_OF(words)}, error);
    text_append(help, "%s", perf.messages.items);
    /* Some distributions install a script that only says which package has the real one. */
    if (ok && !strstr(help->items, "--call-graph")) {
        AUTO_FREE char *complaint = perf_complaint(&perf);
        ok = FAIL(error, "%s is not a perf that can record (%s); " INSTALL_PERF, path, complaint);
    }
    perf_free(&perf);
    return ok;
}

static bool can_count(const char *path, const char *event)
{
    struct perf perf;
    struct error ignored;
    const char *words[] = {path, "stat", "-x,", "-e", event, "true"};
    const bool can = perf_consult(&perf, &(string_vector){words, COUNT_OF(words)}, &ignored) &&
                     !perf.wait_status && strstr(perf.messages.items, event) &&
                     !strstr(perf.messages.items, "<not supported>");
    perf_free(&perf);
    return can;
}

struct kernel_abilities perf_abilities(const char *path)
{
    struct kernel_abilities kernel = kernel_abilities();
    if (!kernel.shows_itself && can_count(path, "cpu-clock:k")) {
        kernel.shows_itself = kernel.perf_has_more_rights = true;
        kernel.has_cycles = kernel.has_cycles || can_count(path, "cycles:k");
    }
    return kernel;
}
