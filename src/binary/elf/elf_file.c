#include "binary/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "io/file.h"

static void set_libelf_version(void)
{
    elf_version(EV_CURRENT);
}

static struct elf_file *elf_file_new(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_libelf_version);
    struct elf_file *file = memory_new(1, sizeof *file);
    file->path = string_copy(path, strlen(path));
    return file;
}

static Elf *map_descriptor(int fd)
{
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    /* Reads the file if it could not be mapped, so that the descriptor is never needed again. */
    const bool is_read = elf && elf_rawfile(elf, NULL);
    shortage_check();
    if (!is_read)
        elf_end(elf);
    return is_read ? elf : NULL;
}

static void survey_sections(struct elf_file *file)
{
    bool has_code_sections = false;
    for (struct elf_section section = {0}; elf_next_section(file->elf, &section);) {
        const bool is_present = section.header.sh_type != SHT_NOBITS && section.header.sh_size > 0;
        const bool is_code = section.header.sh_flags & SHF_EXECINSTR;
        has_code_sections |= is_code;
        file->has_code |= is_present && is_code;
        file->has_symtab |= is_present && section.header.sh_type == SHT_SYMTAB;
        file->has_dwarf |= is_present && (text_equal(section.name, ".debug_info") ||
                                          text_equal(section.name, ".zdebug_info"));
    }
    /* A program runs just as well without its section headers. */
    file->has_code |= !has_code_sections && file->header.e_phnum > 0;
    file->is_cut_short = file->header.e_shoff >= file->contents.size ||
                         (uint64_t)file->header.e_shnum * file->header.e_shentsize >
                             file->contents.size - file->header.e_shoff;
}

static void find_contents(struct elf_file *file)
{
    file->contents.data = (const uint8_t *)elf_rawfile(file->elf, &file->contents.size);
    const void *id;
    const ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (id_size > 0)
        file->whole_build_id = (struct bytes){id, (size_t)id_size};
    file->build_id = build_id_from(file->whole_build_id);
}

static struct elf_file *survey(struct elf_file *file)
{
    const bool is_elf = file->elf && gelf_getehdr(file->elf, &file->header);
    if (is_elf) {
        find_contents(file);
        survey_sections(file);
    }
    shortage_check();
    if (is_elf)
        return file;
    elf_file_free(file);
    errno = ENOEXEC;
    return NULL;
}

void elf_file_copy_in(struct elf_file *file)
{
    if (file->memory.count)
        return;
    vector_append(&file->memory, file->contents.data, file->contents.size);
    elf_end(file->elf);
    if (!(file->elf = elf_memory((char *)file->memory.items, file->memory.count)))
        memory_exhausted();
    find_contents(file);
}

static uint32_t generation_of(int fd)
{
    /* The request is declared for a long, and file systems write an int. */
    uint32_t words[2] = {0};
    return ioctl(fd, FS_IOC_GETVERSION, words) == 0 ? words[0] : 0;
}

struct elf_file *elf_file_open(const char *path)
{
    shortage_check();
    errno = ENOEXEC;
    const int fd = file_open_regular(path);
    if (fd < 0)
        return NULL;
    struct elf_file *file = elf_file_new(path);
    if (fstat(fd, &file->status) == 0)
        file->elf = map_descriptor(fd);
    file->is_on_disk = true;
    file->generation = generation_of(fd);
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(fd);
    return survey(file);
}

struct elf_file *elf_file_adopt(byte_vector image, const char *description)
{
    struct elf_file *file = elf_file_new(description);
    file->memory = image;
    file->elf = image.count ? elf_memory((char *)image.items, image.count) : NULL;
    return survey(file);
}

struct elf_file *elf_file_copy_of(struct bytes image, const char *description)
{
    byte_vector copy = {0};
    if (image.size)
        vector_append(&copy, image.data, image.size);
    return elf_file_adopt(copy, description);
}

/* libelf maps only whole files, and archives of its own kind. */
struct elf_file *elf_file_open_within(const char *path, uint64_t offset, uint64_t size)
{
    errno = ENOEXEC;
    const int fd = file_open_regular(path);
    if (fd < 0)
        return NULL;
    struct stat status;
    byte_vector image = {0};
    if (fstat(fd, &status) == 0 && offset < (uint64_t)status.st_size) {
        size = MIN(size, (uint64_t)status.st_size - offset);
        vector_reserve(&image, size);
        for (ssize_t got; (got = pread(fd, image.items + image.count, size - image.count,
                                       (off_t)(offset + image.count))) > 0;)
            image.count += (size_t)got;
    }
    struct elf_file *file = elf_file_adopt(image, path);
    if (file) {
        file->status = status;
        file->generation = generation_of(fd);
    }
    close(fd);
    return file;
}

void elf_file_free(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    vector_free(&file->memory);
    free(file->spare);
    free(file->path);
    free(file);
}

static bool is_unchanged(const struct stat *before, int fd)
{
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_dev == before->st_dev && now.st_ino == before->st_ino &&
           now.st_mtim.tv_sec == before->st_mtim.tv_sec && now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

/* libelf may write to memory that it is given, so it cannot have the mapping itself. */
static Elf *open_spare(const struct elf_file *file)
{
    const struct build_id mapped_id = build_id_from(file->whole_build_id);
    if (!build_id_equal(&mapped_id, &file->build_id))
        return NULL;
    if (!file->spare) {
        uint8_t *copy = memcpy(memory_resize(NULL, file->contents.size, 1), file->contents.data,
                               file->contents.size),
                *none = NULL;
        if (!atomic_compare_exchange_strong(&((struct elf_file *)file)->spare, &none, copy))
            free(copy);
    }
    return elf_memory((char *)file->spare, file->contents.size);
}

Elf *elf_file_reopen(const struct elf_file *file, int *fd)
{
    const int opened = file->is_on_disk ? file_open_regular(file->path) : -1;
    Elf *elf = opened >= 0 && is_unchanged(&file->status, opened) ? map_descriptor(opened)
               : file->memory.count ? elf_memory((char *)file->memory.items, file->memory.count)
                                    : open_spare(file);
    shortage_check();
    if (fd) {
        *fd = opened;
    } else if (opened >= 0) {
        elf_cntl(elf, ELF_C_FDDONE);
        close(opened);
    }
    return elf;
}

bool elf_next_section(Elf *elf, struct elf_section *section)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    while ((section->handle = elf_nextscn(elf, section->handle))) {
        if (gelf_getshdr(section->handle, &section->header)) {
            const char *name = elf_strptr(elf, names, section->header.sh_name);
            section->name = name ? name : "";
            return true;
        }
    }
    return false;
}

struct bytes elf_section_bytes(Elf_Scn *section)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

struct bytes elf_named_bytes(Elf *elf, const char *name)
{
    for (struct elf_section section = {0}; elf_next_section(elf, &section);)
        if (text_equal(section.name, name))
            return elf_section_bytes(section.handle);
    return (struct bytes){0};
}
