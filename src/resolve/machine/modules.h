/* The profile's modules, and for each one the source of its names. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "binary/binary.h"
#include "binary/find/plain_file.h"
#include "binary/jit/jitdump.h"
#include "binary/jit/perf_map.h"
#include "binary/kernel/kernel.h"
#include "binary/vmlinux.h"
#include "ingest/recording.h"
#include "resolve/machine/address_space.h"
#include "resolve/machine/timed_lines.h"

enum source_kind {
    SOURCE_NONE, /* NO_MODULE, and the code of guests and hypervisors */
    SOURCE_ELF,
    SOURCE_KERNEL,
    SOURCE_KERNEL_MODULE,
    SOURCE_KERNEL_GENERATED, /* a BPF program or a trampoline: one function, named like the module */
    SOURCE_PERF_MAP,
    SOURCE_TIMED_LINES, /* those of a perf map that came with their times */
    SOURCE_JITDUMP,
    SOURCE_RECORDED_SYMBOLS, /* nothing could tie a file to it, but the recording has names for it */
    SOURCE_RECORDED_JIT,     /* the same of generated code, by run-time address */
};

struct module_source {
    enum source_kind kind;
    struct wanted_file file; /* its path has the recorded bytes, which the profile's copy may have mended */
    struct mapping first_mapping;
    uint64_t first_mapped_ns, started_ns; /* the second of the process that did so; 0: before the recording */
    id_vector rivals;                     /* the later modules with this one's path and recorded build id */
    bool was_hit, is_c_library;
    bool is_stale; /* its `file` has changed since it was opened */

    /* Opened at first use. */
    pthread_mutex_t lock;          /* guards the opening, and `file.mappers` */
    struct binary *binary;         /* has its identity and its findings */
    _Atomic(struct binary *) like; /* has its code and its names: that one, or another module's */
    struct jitdump *jitdump;
    struct perf_map *perf_map;
    struct plain_file jit_file;
    module_id program; /* of the process whose perf map it is */
    uint32_t jit_file_tries;
    bool jit_file_is_held;
    bool jit_file_was_sought, jit_file_was_read;
    bool jitdump_lacked_time; /* an address was not found, and the recording is on another clock */

    struct modules *modules;
    struct task warm_up;
};

struct known_binary {
    struct binary_likeness likeness; /* the key */
    struct binary *binary;
};

struct known_inode {
    uint64_t inode;
    uint32_t generation;     /* 0 stands for the first one seen */
    module_id first_at_path; /* the key ends here */
    module_id module;
};

struct known_zip {
    uint64_t inode;
    string_id path; /* the key ends here */
    zip_member_vector members;
};

/*
 * Must stay in place from modules_init to modules_free.
 *
 * It belongs to one thread. Others only open binaries, to warm them up or to name.
 */
struct modules {
    struct profile *profile;
    struct recording *recording; /* NULL for an archive */
    const struct search_options *search;
    enum name_detail detail;
    enum unnamed_detail unnamed;
    struct workers *workers;

    VECTOR(struct module_source *) sources; /* by module id */
    TABLE(struct known_inode) inodes;
    TABLE(struct known_zip) zips;
    VECTOR(int) held_files; /* see jit_files_hold */
    pthread_mutex_t lock;   /* guards `binaries` */
    TABLE(struct known_binary) binaries;
    atomic_size_t open_binaries;
    id_vector warming; /* the modules whose warm-up was started */
    module_id kernel_id;
    struct kernel_identity kernel_identity;
    struct vmlinux vmlinux; /* known once the warm-up has run */
    struct kernel *kernel;  /* names it where there is no vmlinux, and always its modules */
    struct task kernel_warm_up;
    struct arena arena;
    struct time_conv_record time_conv; /* zero until the recording gives it */
    uint64_t first_sample_ns, last_record_ns;
    struct timed_lines timed_lines;
};

/* The first six fields must be set, and the rest zero. */
void modules_init(struct modules *modules);
void modules_free(struct modules *modules);

/* The module with the file's path and build id, and this variant. `mapping` counts only if it is new. */
module_id modules_intern(struct modules *modules, enum source_kind kind, struct wanted_file file,
                         uint32_t variant, struct mapping mapping);

static inline struct module_source *modules_source(const struct modules *modules, module_id module)
{
    return modules->sources.items[module];
}

#define KERNEL_PATH "[kernel.kallsyms]"

/* The first call settles which kernel it is. */
module_id modules_add_kernel(struct modules *modules, struct kernel_identity identity,
                             struct mapping mapping);

/* For a kernel map with this path and no build id of its own. */
struct kernel_identity modules_recorded_kernel(struct modules *modules, const char *path);

/* The kernel proper, even where the recording has no map of it. */
module_id modules_kernel(struct modules *modules);

/* A module for code that can have no names, such as "[guest]". */
module_id modules_nameless(struct modules *modules, const char *name);

/* The location of a place in a module. A module's first one starts loading its names in the background. */
location_id modules_locate(struct modules *modules, module_id module, uint64_t offset,
                           enum location_kind kind);

/* NULL unless the module is an ELF file. Modules that were found in copies of the same files share one. */
struct binary *modules_binary(struct modules *modules, module_id module);

/* Each open binary takes memory and mappings, of which a process may have only so many. */
bool modules_have_too_many_open(const struct modules *modules);

/* They are found anew when they are next needed. Nothing may hold one. */
void modules_close_binaries(struct modules *modules);

/* The same for those that are marked `is_stale`, and for any that share their binaries. */
void modules_close_stale(struct modules *modules);
