/*
 * One ELF program or library that a recording names, together with its debug file.
 *
 * The *image* is the file that ran: it has the layout and the code. Names may come from other files with the
 * same build id. Everything is loaded at first use, and every function may be called from any thread. What
 * is returned is borrowed until binary_free, unless it says otherwise. A binary whose file is missing or
 * refused answers every question with "nothing", and binary_problem says why.
 */
#pragma once

#include <libelf.h>

#include "base/arena.h"
#include "base/build_id.h"
#include "base/workers.h"
#include "binary/find/search.h"

struct binary;

/* Touches no file. `path` is as recorded, such as "/usr/bin/app" or "[vdso]"; `id` may be empty. */
struct binary *binary_new(const char *path, struct build_id id, const struct search_options *options);
/* The same for a file that the user named, such as a vmlinux: `path` is not looked for anywhere else. */
struct binary *binary_new_at(const char *path, struct build_id id, const struct search_options *options);
void binary_free(struct binary *binary);

enum name_detail {
    NAMES_INLINES,   /* inline frames and lines */
    NAMES_OUTERMOST, /* only the function that holds the code, with its file and the line within it */
    NAMES_SYMBOLS,   /* ELF symbols alone: DWARF is not read */
};

/* Does the slow part of binary_symbolize ahead of time. Meant for a background task. */
void binary_prepare(struct binary *binary, enum name_detail detail);

/* ---- The image ---- */

struct binary_identity {
    uint16_t machine; /* EM_NONE: no file was found */
    bool is_64_bit, is_big_endian;
    struct build_id build_id; /* of the file that was found */
};

struct binary_identity binary_identify(struct binary *binary);

/* False outside the loadable segments. */
MUST_CHECK bool binary_vaddr_of_offset(struct binary *binary, uint64_t file_offset, uint64_t *elf_vaddr);
MUST_CHECK bool binary_offset_of_vaddr(struct binary *binary, uint64_t elf_vaddr, uint64_t *file_offset);

/* The file's bytes from this address to the end of its segment; none if only a debug file was found. */
struct bytes binary_code(struct binary *binary, uint64_t elf_vaddr);

/*
 * A new handle for one thread's use, which the caller ends with elf_end; NULL if there is no such file. It
 * holds no descriptor. The debug file is the one with the DWARF, and may be the image itself.
 */
Elf *binary_open_image(struct binary *binary);
Elf *binary_open_debug_file(struct binary *binary);

/* ---- Symbols ---- */

struct symbol {
    uint64_t elf_vaddr, size;
    const char *name; /* as the linker spells it, without a version; "name@plt" for a PLT stub */
    bool is_plt;
};

/* The function that holds the address, or NULL. Of aliases it is always the same one. */
const struct symbol *binary_symbol_at(struct binary *binary, uint64_t elf_vaddr);

/* The address of a symbol of any type, such as "_text". Takes a pass over the symbol table. */
MUST_CHECK bool binary_find_symbol(struct binary *binary, const char *name, uint64_t *elf_vaddr);

/* Whether `part` was split off `function` by the compiler, as "f.cold" is off "f". */
bool symbol_is_cold_part_of(const struct symbol *part, const struct symbol *function);

/* ---- Names ---- */

struct source_function {
    const char *name;        /* demangled, or qualified by its scopes */
    const char *system_name; /* the symbol or linkage name, else DW_AT_name */
    const char *file;        /* that of the frame's line, so a function may appear once per file; or "" */
    uint32_t start_line;
};

struct source_frame {
    uint32_t function; /* an index into `functions` */
    uint32_t line;     /* 0: unknown */
};

/* A run of `frames`, innermost first. Empty for an address that has no name. */
struct source_chain {
    uint32_t first_frame, frame_count;
};

/* A zeroed one is empty. It owns its strings, and does not depend on the number of workers. */
struct symbolization {
    VECTOR(struct source_chain) chains; /* one per address */
    VECTOR(struct source_frame) frames;
    VECTOR(struct source_function) functions; /* distinct, in order of first use */
    string_vector warnings;                   /* each a sentence with the cause and the cure */
    struct arena arena;
};

struct symbolize_request {
    const uint64_t *elf_vaddrs; /* ascending; repeats are allowed */
    size_t count;
    enum name_detail detail;
    struct workers *workers; /* may be called from one of their tasks; NULL: use this thread alone */
};

void binary_symbolize(struct binary *binary, struct symbolize_request request, struct symbolization *result);
void symbolization_free(struct symbolization *symbolization);

/*
 * Why addresses may lack names, and what to do about it; NULL if the full symbol table was found. A file that
 * was refused, with none to take its place, is also among the warnings of binary_symbolize.
 */
const char *binary_problem(struct binary *binary);
