/* All that a recording tells of an ELF file. */
#pragma once

#include "base/build_id.h"
#include "binary/find/live.h"
#include "binary/find/zip.h"
#include "io/file_identity.h"

enum id_origin {
    ID_FROM_MAPPING, /* the kernel read it from the file that ran */
    ID_FROM_PATH,    /* perf read it afterwards, from whatever lay at the path */
    ID_OF_RIVAL,     /* the same, and that was another file than this */
};

/* Only `path` and `options` are needed. It borrows its strings. */
struct wanted_file {
    const char *path; /* as recorded, such as "/usr/bin/app" or "[vdso]" */
    const struct search_options *options;
    struct zip_member member; /* if it has a name, `path` is that of a zip */
    bool is_named_by_user;    /* `path` is a path of this machine, and is not looked for anywhere else */

    struct build_id build_id;
    enum id_origin id_origin;
    struct file_identity identity;
    bool has_rivals;    /* the recording has other inodes at this path */
    bool was_rewritten; /* in place, after it was first mapped and before the recording ended */

    /* The first and the latest to map it. */
    struct mapper {
        struct recorded_process process;
        uint64_t start, end;
    } mappers[2];
};
