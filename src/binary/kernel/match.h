/* Deciding whether symbols at hand are those of the recorded kernel. */
#pragma once

#include "base/build_id.h"

/* What the recording says about its kernel. */
struct kernel_identity {
    struct build_id build_id;
    const char *release;          /* as `uname -r` prints it; "" if unknown */
    const char *reference_symbol; /* what follows "[kernel.kallsyms]" in the name of its map: "_text" */
    uint64_t reference_addr;      /* the map's file offset; 0 if the kernel hid it */
    uint64_t map_size;
};

/* Where a kallsyms file or a vmlinux puts the symbols that bound the kernel's map; 0 for those it lacks. */
struct kernel_landmarks {
    uint64_t reference, text_end, data_end;
};

enum kernel_fit { KERNEL_FITS, KERNEL_DIFFERS, KERNEL_FIT_UNKNOWN };

/* Two builds of a kernel all but never have the same size, and the recorded map gives it away. */
enum kernel_fit kernel_fit(const struct kernel_identity *identity, struct kernel_landmarks landmarks);

/* Without a recorded address nothing can be slid, and only the user can vouch that nothing has moved. */
static inline uint64_t kernel_slide(const struct kernel_identity *identity, struct kernel_landmarks landmarks)
{
    return identity->reference_addr ? identity->reference_addr - landmarks.reference : 0;
}

/* Empty if it cannot be read. */
struct build_id running_kernel_build_id(void);
