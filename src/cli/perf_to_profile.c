#include "cli/perf_to_profile.h"

#include <unistd.h>

#include "cli/targets.h"

static bool fail_with_usage(struct error *error)
{
    return FAIL(error, "usage: perf_to_profile -i PERF_DATA -o PROFILE [-f] [-j]; -f overwrites the profile");
}

bool perf_to_profile_parse(struct options *options, int count, char **arguments, struct error *error)
{
    const char *input = NULL, *output = NULL;
    bool overwrite = false;
    for (int code; (code = getopt(count, arguments, ":i:o:fj")) != -1;) {
        if (code == 'i')
            input = optarg;
        else if (code == 'o')
            output = optarg;
        else if (code == 'f')
            overwrite = true;
        else if (code != 'j') /* it allows unaligned JIT maps, which we always do */
            return fail_with_usage(error);
    }
    if (!input || !output || optind < count)
        return fail_with_usage(error);
    if (!overwrite && access(output, F_OK) == 0)
        return FAIL(error, "%s exists; pass -f to overwrite it", output);
    vector_push(&options->job.inputs, input);
    /* pprof reads the result through a descriptor that it opened before running us. */
    vector_push(&options->job.targets, (struct target){.path = output, .in_place = true});
    options->format = "pprof";
    return targets_settle(&options->job, options->format, error);
}
