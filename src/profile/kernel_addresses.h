/*
 * Where the kernel lay is a secret of the recorded machine until it reboots, and no output needs it.
 *
 * A recording gives run-time addresses. Once they are hidden, the kernel's offsets count from its `_text`, as
 * they do in every boot, and all that was mapped in its half of memory is said to lie at HIDDEN_START.
 */
#pragma once

#include "profile/profile.h"

#define KERNEL_PATH "[kernel.kallsyms]"

/* Above every process and below every kernel. */
#define HIDDEN_START (UINT64_C(1) << 56)

/* From here on, offsets only number the addresses that lay at no known distance from `_text`. */
#define FIRST_STRAY_OFFSET (UINT64_C(1) << 30)

bool module_is_kernel_proper(const struct profile *profile, module_id module);

/* Changes the keys of locations, so that no more can be added. Doing it again changes nothing. */
void profile_hide_kernel_addresses(struct profile *profile);
