/* Names the sites of kernel code for which there is no vmlinux. Each returns why names may be missing. */
#pragma once

#include "resolve/symbolize/sites.h"

struct finding name_kernel(struct modules *modules, struct sites *sites);
struct finding name_kernel_module(struct modules *modules, struct sites *sites);
struct finding name_generated_kernel_code(struct modules *modules, struct sites *sites);
