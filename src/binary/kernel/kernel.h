/*
 * Names for the kernel that a recording ran on, and for its modules, by run-time address.
 *
 * A list of symbols is used only if it can be tied to that kernel: another one's would give plausible and
 * wrong names. Lists from another boot are slid by the distance that the reference symbol has moved.
 * A kernel belongs to one thread at a time.
 */
#pragma once

#include "binary/find/search.h"
#include "binary/kernel/match.h"
#include "findings/finding.h"

struct kernel;

/* The mapping of a loadable module. */
struct kernel_module {
    const char *path; /* as recorded: "/lib/modules/6.1.0/kernel/fs/xfs/xfs.ko.xz" or "[xfs]" */
    uint64_t runtime_start, runtime_end;
};

/* Reads nothing yet. Borrows both. */
struct kernel *kernel_new(const struct search_options *search, const struct kernel_identity *identity);
void kernel_free(struct kernel *kernel);

/* Does the slow reading ahead of time, on any thread. The calls below do it themselves if nobody has. */
void kernel_prepare(struct kernel *kernel);

/*
 * The function at an address of the kernel proper, or NULL; valid until kernel_free. Ask also for addresses
 * past the end of the recorded map, where the code that runs at boot lies.
 */
const char *kernel_symbol(struct kernel *kernel, uint64_t runtime_addr);
const char *kernel_module_symbol(struct kernel *kernel, const struct kernel_module *module,
                                 uint64_t runtime_addr);

/* Where a list that the user passed has the module at this path; 0 if none has it. */
uint64_t kernel_module_place(struct kernel *kernel, const char *path);

/* Why there are no names, or FINDING_NONE. */
struct finding kernel_problem(struct kernel *kernel);
struct finding kernel_module_problem(struct kernel *kernel, const struct kernel_module *module);
