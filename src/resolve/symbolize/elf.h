/* Names the sites of an ELF file, on a worker. That touches nothing but its job and the binary. */
#pragma once

#include "resolve/symbolize/sites.h"

/* Zeroed until it is started, and then it must stay in place. */
struct elf_job {
    const struct sites *sites;
    struct binary *binary;
    const struct vmlinux *vmlinux; /* NULL unless the binary is that */
    struct symbolize_request request;
    struct symbolization result;
    id_vector named; /* the location of each chain of the result */
    enum unnamed_detail unnamed;
    u64_vector places; /* likewise: the ELF address to show if it has no name, or NO_PLACE */
    struct task task;
};

/* Does nothing unless the module has a binary. For the kernel, its warm-up must have ended. */
void elf_job_start(struct elf_job *job, struct modules *modules, const struct sites *sites);

/* Waits, gives the profile its frames and findings, and frees what the job holds. */
void elf_job_finish(struct elf_job *job, struct profile *profile);
