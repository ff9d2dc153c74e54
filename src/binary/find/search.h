/* Where the files that a recording names may be found. */
#pragma once

#include <stdbool.h>

#include "base/vector.h"

/* Borrowed by everything that it is given to. A zeroed one looks in the usual places of this machine. */
struct search_options {
    const char *symfs;                       /* stands for the root of the recorded machine, or NULL */
    string_vector binary_dirs;               /* searched by build id, else by base name */
    struct directory_index *directory_index; /* of `binary_dirs`; NULL: they are searched by name alone */
    const char *kallsyms, *vmlinux;
    const char *program; /* one more file, known by its build id, else by its base name */
    bool debuginfod;

    /* What is known of the recording, to judge files for which it has no build id. */
    int64_t recording_modified_ns; /* since 1970; 0: unknown */
    bool same_host, same_kernel;   /* its host name, and its kernel release, are this machine's */
    bool other_host;               /* it has a host name, and not this machine's */
    bool is_for_archive;           /* no process or path of this machine can be tied to it */

    /* NULL unless the recording may still be under way: how many more bytes of files may be copied to memory.
     */
    _Atomic int64_t *copy_budget;
    int code_journal_fd; /* of the recorder that makes such a recording (io/code_journal.h), or 0 */
};
