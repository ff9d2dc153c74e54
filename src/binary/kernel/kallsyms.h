/*
 * A list of kernel symbols in the form of /proc/kallsyms: "ADDRESS TYPE NAME [MODULE]".
 *
 * The list has no sizes, so a function reaches to the next symbol. Where the line after it is damaged its end
 * is unknown, and it names nothing. Names live as long as the list.
 */
#pragma once

#include "base/cursor.h"

struct kallsyms;

/* NULL if there is no such regular file. */
struct kallsyms *kallsyms_open(const char *path);
struct kallsyms *kallsyms_parse(struct bytes text);
void kallsyms_free(struct kallsyms *list);

/* Whether it has addresses of zero, as the kernel shows them to readers without privilege, and no others. */
bool kallsyms_is_zeroed(const struct kallsyms *list);

/* The number of the first line that could not be read, or 0. */
size_t kallsyms_first_bad_line(const struct kallsyms *list);

/* The address of a symbol of the kernel proper, or 0. Takes a pass over the list. */
uint64_t kallsyms_address_of(const struct kallsyms *list, const char *name);

/* The function of the kernel proper that holds the address, or NULL. */
const char *kallsyms_function_at(const struct kallsyms *list, uint64_t address);

/* Modules are named as the kernel does it: "snd_hda_intel". */
const char *kallsyms_module_function_at(const struct kallsyms *list, const char *module, uint64_t address);

/* The address of a module's lowest function, or 0. */
uint64_t kallsyms_module_start(const struct kallsyms *list, const char *module);
