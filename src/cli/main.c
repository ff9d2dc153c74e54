/* perfconv, which is also perf_to_profile when it is run under that name. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/convert.h"
#include "cli/help.h"
#include "cli/message.h"
#include "cli/perf_to_profile.h"
#include "cli/signals.h"

static bool reads_from_pipe(const struct options *options)
{
    struct stat status;
    vector_each (input, &options->job.inputs)
        if (text_equal(*input, "-"))
            return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
    return false;
}

static enum exit_status run(struct options *options, int count, char **arguments)
{
    struct error error;
    const bool for_pprof = count > 0 && text_equal(path_base_name(arguments[0]), "perf_to_profile");
    if (!(for_pprof ? perf_to_profile_parse : options_parse)(options, count, arguments, &error)) {
        message("%s", error.message);
        return STATUS_WRONG_USAGE;
    }
    if (options->action == ACTION_CONVERT) {
        signals_install(reads_from_pipe(options));
        return convert(options);
    }
    if (options->action == ACTION_HELP)
        help_print();
    else
        puts("perfconv " PERFCONV_VERSION);
    return fflush(stdout) == 0 ? STATUS_CONVERTED : STATUS_FAILED;
}

int main(int count, char **arguments)
{
    struct options options = options_default();
    const enum exit_status status = run(&options, count, arguments);
    options_free(&options);
    return (int)status;
}
