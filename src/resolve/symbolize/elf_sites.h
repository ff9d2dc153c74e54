/* Names the sites of the modules that share one ELF file, on a worker. That touches nothing but its job and
 * the binary. */
#pragma once

#include "resolve/symbolize/sites.h"

/* Zeroed until it is given its first sites, and from its start it must stay in place. */
struct elf_job {
    VECTOR(const struct sites *) sites;
    struct binary *binary;
    const struct vmlinux *vmlinux; /* NULL unless the binary is that */
    struct symbolize_request request;
    struct symbolization result;
    VECTOR(struct site) named; /* by ELF address; those of one address share a chain of the result */
    enum unnamed_detail unnamed;
    u64_vector places; /* by chain: the ELF address to show if it has no name, or NO_PLACE */
    struct task task;
};

void elf_job_start(struct elf_job *job, const struct modules *modules);

/* Waits, gives the profile its frames and findings, and frees what the job holds. */
void elf_job_finish(struct elf_job *job, struct modules *modules);
