/* The profile's modules, and for each one the source of its names. */
#pragma once

#include "binary/binary.h"
#include "binary/jit/jitdump.h"
#include "binary/kernel/kernel.h"
#include "binary/vmlinux.h"
#include "ingest/recording.h"
#include "resolve/machine/address_space.h"

enum source_kind {
    SOURCE_NONE, /* NO_MODULE, and the code of guests and hypervisors */
    SOURCE_ELF,
    SOURCE_KERNEL,
    SOURCE_KERNEL_MODULE,
    SOURCE_KERNEL_GENERATED, /* a BPF program or a trampoline: one function, named like the module */
    SOURCE_PERF_MAP,
    SOURCE_JITDUMP,
};

struct module_source {
    enum source_kind kind;
    char *path; /* the recorded bytes, which the profile's copy may have mended */
    struct build_id build_id;
    struct mapping first_mapping;
    int32_t first_pid;
    bool was_hit, is_c_library;

    /* Opened at first use. */
    struct binary *binary;
    struct jitdump *jitdump;
    bool jitdump_was_sought;
    bool jitdump_lacked_time; /* an address was not found, and the recording is on another clock */

    enum name_detail detail;
    struct task warm_up;
};

/* Must stay in place from modules_init to modules_free. */
struct modules {
    struct profile *profile;
    struct recording *recording;
    const struct search_options *search;
    enum name_detail detail;
    struct workers *workers;

    VECTOR(struct module_source *) sources; /* by module id */
    size_t warm_ups;
    module_id kernel_id;
    struct kernel_identity kernel_identity;
    struct vmlinux vmlinux; /* known once the warm-up has run */
    struct kernel *kernel;  /* names it where there is no vmlinux, and always its modules */
    struct task kernel_warm_up;
    struct arena arena;
    struct time_conv_record time_conv; /* zero until the recording gives it */
};

/* The first five fields must be set, and the rest zero. */
void modules_init(struct modules *modules);
void modules_free(struct modules *modules);

/* What an mmap or ksymbol record maps, under the module that it belongs to. */
struct mapping modules_map(struct modules *modules, const struct record *record);

/* The kernel proper, even where the recording has no map of it. */
module_id modules_kernel(struct modules *modules);

/* A module for code that can have no names, such as "[guest]". */
module_id modules_nameless(struct modules *modules, const char *name);

/* The location of a place in a module. A module's first one starts loading its names in the background. */
location_id modules_locate(struct modules *modules, module_id module, uint64_t offset,
                           enum location_kind kind);

/* NULL unless the module is an ELF file. */
struct binary *modules_binary(struct modules *modules, module_id module);

/* Where a file that a JIT compiler wrote is now; NULL if nowhere. The caller frees the path. */
char *modules_find_jit_file(const struct modules *modules, module_id module);

/* NULL if the file is missing. */
struct jitdump *modules_jitdump(struct modules *modules, module_id module);
