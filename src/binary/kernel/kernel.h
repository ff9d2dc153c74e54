/*
 * Names for the kernel that a recording ran on, and for its modules, by run-time address.
 *
 * A list of symbols is used only if it can be tied to that kernel: another one's would give plausible and
 * wrong names. Lists from another boot are slid by the distance that the reference symbol has moved.
 * A kernel belongs to one thread at a time.
 */
#pragma once

#include "base/build_id.h"

struct binary;
struct search_options;
struct kernel;

/* What the recording says about its kernel. */
struct kernel_identity {
    struct build_id build_id;
    const char *release;          /* as `uname -r` prints it; NULL or "" if unknown */
    const char *reference_symbol; /* what follows "[kernel.kallsyms]" in the name of its map: "_text" */
    uint64_t reference_addr;      /* the map's file offset; 0 if the kernel hid it */
    uint64_t map_size;
};

/* The mapping of a loadable module. */
struct kernel_module {
    const char *path; /* as recorded: "/lib/modules/6.1.0/kernel/fs/xfs/xfs.ko.xz" or "[xfs]" */
    uint64_t runtime_start, runtime_end;
};

/* Reads nothing yet. Copies `identity`, and borrows `search`. */
struct kernel *kernel_new(const struct search_options *search, const struct kernel_identity *identity);
void kernel_free(struct kernel *kernel);

/* Does the slow reading ahead of time, on any thread. The calls below do it themselves if nobody has. */
void kernel_prepare(struct kernel *kernel);

/* The kernel's image, which the kernel owns, or NULL. An ELF address plus `*slide` is a run-time address. */
struct binary *kernel_vmlinux(struct kernel *kernel, uint64_t *slide);

/*
 * The function at an address of the kernel proper, or NULL; valid until kernel_free. Ask also for addresses
 * past the end of the recorded map, where the code that runs at boot lies.
 */
const char *kernel_symbol(struct kernel *kernel, uint64_t runtime_addr);
const char *kernel_module_symbol(struct kernel *kernel, const struct kernel_module *module,
                                 uint64_t runtime_addr);

/* Why there are no names and what to do about it, or NULL. */
const char *kernel_problem(struct kernel *kernel);
const char *kernel_module_problem(struct kernel *kernel, const struct kernel_module *module);
