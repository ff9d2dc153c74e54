#include "binary/elf/plt.h"

#include "base/sort.h"
#include "base/text.h"

struct stub {
    uint64_t slot; /* the address in the GOT through which it jumps */
    uint64_t elf_vaddr, size;
};

typedef VECTOR(struct stub) stub_vector;

struct stub_site {
    struct cursor code;
    uint64_t elf_vaddr;
    uint64_t got_vaddr; /* which position-independent i386 code keeps in %ebx */
};

/* ---- Decoders: each gives the slot of the stub that starts at the site, or 0 ---- */

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    const uint64_t sign = (uint64_t)1 << (bits - 1);
    return (value ^ sign) - sign;
}

static bool skip_if(struct cursor *code, const char *expected)
{
    const size_t size = strlen(expected);
    if (code->left < size || memcmp(code->at, expected, size) != 0)
        return false;
    cursor_skip(code, size);
    return true;
}

static uint64_t decode_x86_64(struct stub_site site)
{
    const uint64_t end_vaddr = site.elf_vaddr + site.code.left;
    skip_if(&site.code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
    if (skip_if(&site.code, "\x41\xbb"))     /* mov $index, %r11d */
        cursor_skip(&site.code, 4);
    skip_if(&site.code, "\xf2");          /* bnd */
    if (!skip_if(&site.code, "\xff\x25")) /* jmp *offset(%rip) */
        return 0;
    const uint64_t offset = sign_extend(cursor_u32(&site.code), 32);
    return end_vaddr - site.code.left + offset;
}

static uint64_t decode_i386(struct stub_site site)
{
    skip_if(&site.code, "\xf3\x0f\x1e\xfb"); /* endbr32 */
    if (skip_if(&site.code, "\xff\xa3"))     /* jmp *offset(%ebx) */
        return (uint32_t)(site.got_vaddr + cursor_u32(&site.code));
    return skip_if(&site.code, "\xff\x25") ? cursor_u32(&site.code) : 0; /* jmp *address */
}

static uint64_t decode_arm64(struct stub_site site)
{
    const uint64_t end_vaddr = site.elf_vaddr + site.code.left;
    skip_if(&site.code, "\x5f\x24\x03\xd5"); /* bti c */
    const uint64_t page = (end_vaddr - site.code.left) & ~(uint64_t)0xfff;
    const uint64_t adrp = cursor_u32(&site.code), load = cursor_u32(&site.code);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) /* adrp x16; ldr x17, [x16] */
        return 0;
    const uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    return page + sign_extend(pages << 12, 33) + (load >> 10 & 0xfff) * 8;
}

static uint64_t decode_riscv(struct stub_site site)
{
    const uint32_t auipc = cursor_u32(&site.code), load = cursor_u32(&site.code);
    if ((auipc & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03) /* auipc t3; lw or ld t3, (t3) */
        return 0;
    return site.elf_vaddr + sign_extend(auipc & 0xfffff000, 32) + sign_extend(load >> 20, 12);
}

static uint64_t decode_s390x(struct stub_site site)
{
    return skip_if(&site.code, "\xc0\x10")
               ? site.elf_vaddr + 2 * sign_extend(cursor_u32(&site.code), 32) /* larl %r1 */
               : 0;
}

static const struct stub_format {
    uint16_t machine;
    uint8_t alignment, largest_size;
    uint64_t (*decode)(struct stub_site site);
} formats[] = {
    {EM_X86_64, 8, 16, decode_x86_64}, {EM_386, 8, 16, decode_i386},    {EM_AARCH64, 8, 24, decode_arm64},
    {EM_RISCV, 16, 16, decode_riscv},  {EM_S390, 32, 32, decode_s390x},
};

/* ---- Finding and naming ---- */

static void scan_section(stub_vector *stubs, const struct stub_format *format, struct stub_site site)
{
    for (; site.code.left; cursor_skip(&site.code, format->alignment), site.elf_vaddr += format->alignment) {
        const uint64_t slot = format->decode(site);
        if (!slot)
            continue;
        struct stub *previous = stubs->count ? vector_last(stubs) : NULL;
        if (previous && previous->elf_vaddr < site.elf_vaddr)
            previous->size = MIN(previous->size, site.elf_vaddr - previous->elf_vaddr);
        vector_push(stubs, (struct stub){slot, site.elf_vaddr, MIN(format->largest_size, site.code.left)});
    }
}

static void find_stubs(stub_vector *stubs, const struct stub_format *format, const struct elf_file *image)
{
    uint64_t got_vaddr = 0;
    for (struct elf_section section = {0}; elf_next_section(image->elf, &section);)
        if (text_equal(section.name, ".got.plt") || (text_equal(section.name, ".got") && !got_vaddr))
            got_vaddr = section.header.sh_addr;
    for (struct elf_section section = {0}; elf_next_section(image->elf, &section);) {
        if (!text_starts_with(section.name, ".plt") && !text_equal(section.name, ".iplt"))
            continue;
        /* arm64 and RISC-V code is little-endian in any file. */
        const bool swap = (format->machine == EM_S390) != HOST_IS_BIG_ENDIAN;
        scan_section(stubs, format,
                     (struct stub_site){cursor_over(elf_section_bytes(section.handle), swap),
                                        section.header.sh_addr, got_vaddr});
    }
    vector_sort_by_key(stubs);
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static const char *target_name(const symbol_vector *functions, Elf *elf, Elf_Scn *dynamic_symbols,
                               const GElf_Rela *relocation)
{
    /* The slot of an indirect function is filled by its resolver, which bears the function's name. */
    if (GELF_R_SYM(relocation->r_info) == 0) {
        const size_t rank = vector_rank(functions, (uint64_t)relocation->r_addend);
        const struct symbol *resolver = rank ? &functions->items[rank - 1] : NULL;
        return resolver && resolver->elf_vaddr == (uint64_t)relocation->r_addend ? resolver->name : NULL;
    }
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(dynamic_symbols, &header) ||
        !gelf_getsym(elf_getdata(dynamic_symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

symbol_vector plt_name_stubs(const struct elf_file *image, const symbol_vector *functions,
                             struct arena *arena)
{
    AUTO_FREE stub_vector stubs = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].machine == image->header.e_machine)
            find_stubs(&stubs, &formats[i], image);

    symbol_vector named = {0};
    for (struct elf_section section = {0}; stubs.count && elf_next_section(image->elf, &section);) {
        const bool has_relocations = section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL;
        Elf_Data *data = has_relocations && (section.header.sh_flags & SHF_ALLOC)
                             ? elf_getdata(section.handle, NULL)
                             : NULL;
        GElf_Rela relocation;
        for (int i = 0; data && read_relocation(data, i, &relocation); i++) {
            const size_t rank = vector_rank(&stubs, relocation.r_offset);
            const struct stub *stub = rank ? &stubs.items[rank - 1] : NULL;
            if (!stub || stub->slot != relocation.r_offset)
                continue;
            const char *target = target_name(functions, image->elf,
                                             elf_getscn(image->elf, section.header.sh_link), &relocation);
            if (target && *target)
                vector_push(&named, (struct symbol){stub->elf_vaddr, stub->size,
                                                    arena_format(arena, "%s@plt", target), true});
        }
    }
    vector_sort_by_key(&named);
    return named;
}
