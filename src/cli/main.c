/* perfconv, which is also perf_to_profile when it is run under that name. */
#include <stdio.h>

#include "base/text.h"
#include "cli/convert.h"
#include "cli/help.h"
#include "cli/message.h"
#include "cli/perf_to_profile.h"
#include "cli/signals.h"
#include "io/file.h"

static enum exit_status run(struct options *options, int count, char **arguments)
{
    struct error error;
    const bool for_pprof = count > 0 && text_equal(path_base_name(arguments[0]), "perf_to_profile");
    if (!(for_pprof ? perf_to_profile_parse : options_parse)(options, count, arguments, &error)) {
        message("%s", error.message);
        return STATUS_WRONG_USAGE;
    }
    if (options->action == ACTION_CONVERT)
        return convert(options);
    if (options->action == ACTION_HELP)
        help_print();
    else
        puts("perfconv " PERFCONV_VERSION);
    return fflush(stdout) == 0 ? STATUS_CONVERTED : STATUS_FAILED;
}

int main(int count, char **arguments)
{
    signals_explain_shortages();
    struct options options = options_default();
    /* The options last as long as the program. After a return, leak checkers would take them for lost. */
    exit((int)run(&options, count, arguments));
}
