/*
 * One ELF program or library that a recording names, together with its debug file.
 *
 * The *image* is the file that ran: it has the layout and the code. Names may come from other files with the
 * same build id. Everything is loaded at first use, and every function may be called from any thread. What
 * is returned is borrowed until binary_free, unless it says otherwise. A binary whose file is missing or
 * refused answers every question with "nothing", and binary_problem says why.
 */
#pragma once

#include "base/build_id.h"
#include "binary/cfi/cfi.h"
#include "binary/dwarf/lookup_request.h"
#include "binary/elf/segments.h"
#include "binary/elf/symbols.h"
#include "binary/find/wanted_file.h"
#include "binary/symbolization.h"

struct binary;

/* Touches no file, and copies the path. */
struct binary *binary_new(struct wanted_file wanted);
void binary_free(struct binary *binary);

/* Equal for binaries that were found in copies of the same files, and zero for one that has no build id. */
struct binary_likeness {
    struct build_id build_id;
    uint8_t zero[sizeof(uint64_t) - sizeof(struct build_id) % sizeof(uint64_t)];
    uint64_t image_size, symbols_size, dwarf_size;
};

struct binary_likeness binary_likeness(struct binary *binary);

/* For one whose like serves in its place. After this it only has its identity, problem and findings. */
void binary_close(struct binary *binary);

/* Does the slow part of binary_symbolize ahead of time. Meant for a background task. */
void binary_prepare(struct binary *binary, enum name_detail detail, struct workers *workers);

/* ---- The image ---- */

struct binary_identity {
    uint16_t machine; /* EM_NONE: no file was found */
    bool is_64_bit, is_big_endian;
    struct build_id build_id; /* of the file that was found */
    bool is_recorded_inode;
};

struct binary_identity binary_identify(struct binary *binary);

const segment_vector *binary_segments(struct binary *binary);

/* False outside the loadable segments. */
MUST_CHECK bool binary_vaddr_of_offset(struct binary *binary, uint64_t file_offset, uint64_t *elf_vaddr);
MUST_CHECK bool binary_offset_of_vaddr(struct binary *binary, uint64_t elf_vaddr, uint64_t *file_offset);

/* The file's bytes from this address to the end of its segment; none if only a debug file was found. */
struct bytes binary_code(struct binary *binary, uint64_t elf_vaddr);

/* Whether these bytes of the file lie in one segment of code, give or take the rest of its last page. */
bool binary_holds_code(struct binary *binary, uint64_t file_offset, uint64_t size);

/* A reader of its call frame information, which the caller frees. */
struct cfi *binary_cfi(struct binary *binary);

/* ---- Symbols ---- */

/* The function that holds the address, or NULL. Of aliases it is always the same one. */
const struct symbol *binary_symbol_at(struct binary *binary, uint64_t elf_vaddr);

/* The same of variables. */
const struct symbol *binary_variable_at(struct binary *binary, uint64_t elf_vaddr);

/* The address of a symbol of any type, such as "_text". Takes a pass over the symbol table. */
MUST_CHECK bool binary_find_symbol(struct binary *binary, const char *name, uint64_t *elf_vaddr);

/* ---- Names ---- */

/* How far code without names is told apart. */
enum unnamed_detail {
    UNNAMED_AS_FOUND, /* by module, unless an archive has more */
    UNNAMED_BY_MODULE,
    UNNAMED_BY_FUNCTION, /* as the unwind tables delimit them */
    UNNAMED_BY_ADDRESS,
};

void binary_symbolize(struct binary *binary, struct symbolize_request request, struct symbolization *result);

/*
 * Why addresses may lack names; FINDING_NONE if the full symbol table was found. A file that was refused,
 * with none to take its place, is also among its findings.
 */
struct finding binary_problem(struct binary *binary);

/* Adds what is to be said of its files. binary_symbolize has the findings about what is in them. */
void binary_findings(struct binary *binary, struct findings *findings);
