/* What inodes and times say about whether a file of this machine is the one that a recording mapped. */
#pragma once

#include "binary/elf/elf_file.h"
#include "binary/find/search.h"
#include "findings/finding.h"
#include "io/file_identity.h"

/* Whether the recording saw this very inode. Its content may have been written since. */
bool evidence_of_same_inode(const struct elf_file *file, const struct file_identity *recorded,
                            const struct search_options *options);

bool evidence_of_later_write(const struct elf_file *file, const struct search_options *options);
/* Whether it may have been moved or copied there since, with its old time. */
bool evidence_of_later_arrival(const struct elf_file *file, const struct search_options *options);

struct verdict {
    enum finding_code code; /* what is to be said of it, if anything */
    const char *reason;     /* for FINDING_FILE_REFUSED */
    bool is_refusal;
};

/* On the file that lies at the recorded path, where there is no build id to go by. */
struct verdict evidence_weigh(const struct elf_file *file, const struct file_identity *recorded,
                              const struct search_options *options);
