/* What a file is to the kernel, whatever its path. */
#pragma once

#include <stdint.h>

/* Fields are 0 where they are unknown. */
struct file_identity {
    uint64_t device, inode;
    uint32_t generation; /* tells apart the files that have had one inode number in turn */
};

/* An overlay file system may keep the number of a layer in the top bits, and shows them only to some. */
static inline uint64_t file_inode_number(uint64_t inode)
{
    return inode & ((UINT64_C(1) << 48) - 1);
}
