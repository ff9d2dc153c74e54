/* An ELF file that is mapped into memory and holds no descriptor, and what it has to offer. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "base/build_id.h"
#include "base/vector.h"

struct elf_file {
    char *path;         /* for an image in memory, only a description */
    byte_vector memory; /* that image, or a copy of the file */
    bool is_on_disk;
    struct stat status;
    uint32_t generation; /* of its inode; 0 where the file system does not tell */
    Elf *elf;            /* libelf fills it lazily, so it is for one thread at a time */
    GElf_Ehdr header;
    struct bytes contents;
    struct build_id build_id;
    struct bytes whole_build_id; /* may be longer than perf keeps */
    bool has_code;               /* false for a file of debug information alone */
    bool has_symtab, has_dwarf;
    bool is_cut_short;
    _Atomic(uint8_t *) spare; /* a copy of the mapping, once the path has come to lead elsewhere */
};

/* NULL unless `path` is a regular ELF file; errno is then ENOEXEC if it is something else. */
struct elf_file *elf_file_open(const char *path);

/* The same for one that begins at an offset in another file. It has that file's `status`. */
struct elf_file *elf_file_open_within(const char *path, uint64_t offset, uint64_t size);

/* Takes over the bytes. */
struct elf_file *elf_file_adopt(byte_vector image, const char *description);
struct elf_file *elf_file_copy_of(struct bytes image, const char *description);
void elf_file_free(struct elf_file *file);

/* Makes a mapped file independent of what happens to it on disk. Nothing may point into it yet. */
void elf_file_copy_in(struct elf_file *file);

/*
 * Another handle, to be ended before the file is freed; NULL only if the file has been overwritten since. If
 * `fd` is given, the handle's descriptor (or -1) is left open there for the caller to close.
 */
Elf *elf_file_reopen(const struct elf_file *file, int *fd);

struct elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};

/* Steps from a zeroed section through all that can be read. */
bool elf_next_section(Elf *elf, struct elf_section *section);

/* Empty if the file has no such section, or only its header. */
struct bytes elf_section_bytes(Elf_Scn *section);
struct bytes elf_named_bytes(Elf *elf, const char *name);

static inline struct cursor elf_file_cursor(const struct elf_file *file, struct bytes bytes)
{
    return cursor_over(bytes, (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN);
}
