/* Deciding whether symbols at hand are those of the recorded kernel. */
#pragma once

#include "binary/kernel/kernel.h"

/* Where a kallsyms file or a vmlinux puts the symbols that bound the kernel's map; 0 for those it lacks. */
struct kernel_landmarks {
    uint64_t reference, text_end, data_end;
};

enum kernel_fit { KERNEL_FITS, KERNEL_DIFFERS, KERNEL_FIT_UNKNOWN };

/* Two builds of a kernel all but never have the same size, and the recorded map gives it away. */
enum kernel_fit kernel_fit(const struct kernel_identity *identity, struct kernel_landmarks landmarks);

/* Empty if it cannot be read. */
struct build_id running_kernel_build_id(void);
