/* The source of machine code for outputs: it finds a module's file again, and only the build that ran. */
#pragma once

#include "pipeline/job.h"

/* The first field is what outputs are given. Nothing is read until one of them asks. */
struct module_code {
    struct code_source source;
    const struct job *job;
    struct workers *workers;
    bool is_of_archive; /* so nothing has tied this machine's files to the profile */
};

struct module_code module_code_of(const struct job *job, struct workers *workers, bool is_of_archive);

/* Of the file that --program names; empty if it names none, or the file has no build id. */
struct build_id program_build_id(const struct job *job);
