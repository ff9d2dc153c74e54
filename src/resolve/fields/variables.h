/* From a run-time address to the variable of a program or library that lies there. */
#pragma once

#include "resolve/machine/modules.h"

struct named_variable {
    uint64_t elf_vaddr;
    module_id module;
    uint32_t is_of_program; /* the key ends here */
    string_id name;
};

/* Zero but for `modules`, it is ready. */
struct variables {
    struct modules *modules;
    TABLE(struct named_variable) named;
};

/*
 * `code` is the process's own space. `of_file` holds the address or ends before it, and its `module` is the
 * string of the file's path. A library's variable is called "name (libfoo.so)". Empty if no symbol covers it.
 */
string_id variables_name(struct variables *variables, const struct address_space *code,
                         struct mapping of_file, uint64_t runtime_addr);

void variables_free(struct variables *variables);
