#include "binary/elf/symbols.h"

#include <lzma.h>

#include "base/sort.h"
#include "base/text.h"
#include "binary/elf/plt.h"

enum { LARGEST_MINI_DEBUG_INFO_BYTES = 256 << 20 };

/* ---- Reading ---- */

struct symbol_reader {
    Elf_Data *entries, *section_indices;
    struct bytes names;
    int next;
};

struct raw_symbol {
    GElf_Sym entry;
    const char *name;
    GElf_Word section;
};

static struct symbol_reader symbol_reader_of(const struct elf_file *file, GElf_Word type)
{
    struct symbol_reader reader = {0};
    for (struct elf_section section = {0}; elf_next_section(file->elf, &section);) {
        if (section.header.sh_type == type) {
            reader.entries = elf_getdata(section.handle, NULL);
            reader.names = elf_section_bytes(elf_getscn(file->elf, section.header.sh_link));
        } else if (section.header.sh_type == SHT_SYMTAB_SHNDX && type == SHT_SYMTAB) {
            reader.section_indices = elf_getdata(section.handle, NULL);
        }
    }
    if (!reader.names.size || reader.names.data[reader.names.size - 1] != '\0')
        reader.entries = NULL;
    return reader;
}

/* Steps to the next symbol that is defined and has a name. Its section is 0 if it is absolute. */
static bool symbol_reader_next(struct symbol_reader *reader, struct raw_symbol *symbol)
{
    GElf_Sym *entry = &symbol->entry;
    while (
        gelf_getsymshndx(reader->entries, reader->section_indices, reader->next++, entry, &symbol->section)) {
        if (entry->st_shndx == SHN_UNDEF || entry->st_name == 0 || entry->st_name >= reader->names.size)
            continue;
        if (entry->st_shndx != SHN_XINDEX)
            symbol->section = entry->st_shndx < SHN_LORESERVE ? entry->st_shndx : 0;
        symbol->name = (const char *)reader->names.data + entry->st_name;
        return true;
    }
    return false;
}

bool symbol_find_in_file(const struct elf_file *file, const char *name, uint64_t *elf_vaddr)
{
    struct symbol_reader reader = symbol_reader_of(file, file->has_symtab ? SHT_SYMTAB : SHT_DYNSYM);
    for (struct raw_symbol symbol; symbol_reader_next(&reader, &symbol);) {
        if (text_equal(symbol.name, name)) {
            *elf_vaddr = symbol.entry.st_value;
            return true;
        }
    }
    return false;
}

/* ---- Choosing ---- */

struct candidate {
    struct symbol symbol;
    uint64_t section_end;
    uint8_t binding, type;
    bool is_dynamic; /* its version is kept apart from its name */
};

typedef VECTOR(struct candidate) candidate_vector;

static bool names_code(const struct raw_symbol *symbol)
{
    const unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
    /* Assembly often leaves its functions untyped. "$x" and ".L1" are the assembler's own marks. */
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && symbol->name[0] != '$' && symbol->name[0] != '.');
}

static void gather(candidate_vector *candidates, const struct elf_file *file, GElf_Word table_type)
{
    struct symbol_reader reader = symbol_reader_of(file, table_type);
    for (struct raw_symbol raw; symbol_reader_next(&reader, &raw);) {
        GElf_Shdr section;
        if (!names_code(&raw) || !gelf_getshdr(elf_getscn(file->elf, raw.section), &section) ||
            !(section.sh_flags & SHF_EXECINSTR))
            continue;
        const uint64_t thumb_bit = file->header.e_machine == EM_ARM;
        const uint64_t start = raw.entry.st_value & ~thumb_bit;
        if (start - section.sh_addr >= section.sh_size)
            continue;
        const uint64_t room = section.sh_size - (start - section.sh_addr);
        vector_push(candidates, (struct candidate){{start, MIN(raw.entry.st_size, room), raw.name},
                                                   start + room,
                                                   GELF_ST_BIND(raw.entry.st_info),
                                                   GELF_ST_TYPE(raw.entry.st_info),
                                                   table_type == SHT_DYNSYM});
    }
}

static int binding_rank(uint8_t binding)
{
    return binding == STB_LOCAL ? 2 : binding == STB_WEAK;
}

/* The one that a programmer would have written comes first. */
static int compare_aliases(const struct candidate *a, const struct candidate *b)
{
    const char *a_name = a->symbol.name, *b_name = b->symbol.name;
    const int orders[] = {
        COMPARE(a->symbol.size == 0, b->symbol.size == 0),
        COMPARE(a->type == STT_NOTYPE, b->type == STT_NOTYPE),
        COMPARE(binding_rank(a->binding), binding_rank(b->binding)),
        COMPARE(strspn(a_name, "_"), strspn(b_name, "_")),
        COMPARE(strcspn(a_name, "@"), strcspn(b_name, "@")),
        strcmp(b_name, a_name), /* a constructor's "C2", which DWARF describes, before its "C1" */
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(b->symbol.size, a->symbol.size);
}

/* "memcpy@@GLIBC_2.14" is memcpy. Go's names may hold an "@" of their own, after a package's path. */
static const char *without_version(struct arena *arena, const char *name)
{
    const size_t length = strcspn(name, "@./");
    return name[length] == '@' && length ? arena_copy(arena, name, length) : name;
}

/*
 * A symbol without a size ends with its unwind entry, and at the latest where the next symbol or entry
 * begins. Where the local symbols are gone, the next may be far beyond, so then it needs that entry.
 */
static uint64_t guess_size(const struct candidate *candidate, uint64_t following,
                           const struct symbol_sources *sources)
{
    bool has_entry;
    const uint64_t start = candidate->symbol.elf_vaddr,
                   end = sources->function_end(sources->context, start, &has_entry);
    if (!has_entry && candidate->is_dynamic)
        return 0;
    return MIN(MIN(following, candidate->section_end), end > start ? end : UINT64_MAX) - start;
}

/* Keeps one symbol per address, and none for a label inside a function. */
static void choose(struct symbol_table *table, const candidate_vector *candidates,
                   const struct symbol_sources *sources)
{
    uint64_t covered_end = 0;
    for (size_t i = 0, next = 0; i < candidates->count; i = next) {
        const struct candidate *best = &candidates->items[i];
        while (++next < candidates->count &&
               candidates->items[next].symbol.elf_vaddr == best->symbol.elf_vaddr)
            if (compare_aliases(&candidates->items[next], best) < 0)
                best = &candidates->items[next];
        struct symbol symbol = best->symbol;
        if (symbol.size == 0) {
            if (symbol.elf_vaddr < covered_end)
                continue;
            const uint64_t following =
                next < candidates->count ? candidates->items[next].symbol.elf_vaddr : UINT64_MAX;
            symbol.size = guess_size(best, following, sources);
            if (symbol.size == 0)
                continue;
        }
        for (const struct candidate *alias = &candidates->items[i]; alias < candidates->items + next; alias++)
            if (alias != best && alias->symbol.size)
                vector_push(&table->aliases, alias->symbol);
        covered_end = MAX(covered_end, symbol.elf_vaddr + symbol.size);
        if (!best->is_dynamic)
            symbol.name = without_version(&table->arena, symbol.name);
        vector_push(&table->symbols, symbol);
    }
}

/* A handler "returns" to the first byte of the signal trampoline, and callers are looked up one byte back. */
static void widen_signal_trampolines(struct symbol_table *table)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        struct symbol *symbol = &table->symbols.items[i];
        if (symbol->elf_vaddr <= (i ? symbol[-1].elf_vaddr + 1 : 0) || symbol->name[0] != '_' ||
            symbol->name[1] != '_')
            continue;
        if (text_is_any(symbol->name, TEXTS("__restore_rt", "__restore", "__kernel_rt_sigreturn",
                                            "__kernel_sigreturn", "__vdso_rt_sigreturn")))
            symbol->elf_vaddr--, symbol->size++;
    }
}

static uint64_t end_of(const struct symbol_table *table, uint32_t symbol)
{
    return table->symbols.items[symbol].elf_vaddr + table->symbols.items[symbol].size;
}

/* In assembly one symbol may lie inside another, which resumes where the inner one ends. */
static void build_extents(struct symbol_table *table)
{
    AUTO_FREE id_vector open = {0};
    for (uint32_t i = 0; i <= table->symbols.count; i++) {
        const uint64_t start = i < table->symbols.count ? table->symbols.items[i].elf_vaddr : UINT64_MAX;
        while (open.count && end_of(table, *vector_last(&open)) <= start) {
            const uint64_t end = end_of(table, open.items[--open.count]);
            while (open.count && end_of(table, *vector_last(&open)) <= end)
                open.count--;
            if (open.count)
                vector_push(&table->extents, (struct symbol_extent){end, *vector_last(&open)});
        }
        if (i < table->symbols.count) {
            vector_push(&table->extents, (struct symbol_extent){start, i});
            vector_push(&open, i);
        }
    }
}

/* ---- The table ---- */

/* An ELF file, compressed with xz, with the symbols that .dynsym lacks. */
static struct elf_file *open_mini_debug_info(const struct elf_file *image)
{
    const struct bytes packed = elf_named_bytes(image->elf, ".gnu_debugdata");
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    if (!packed.size || lzma_stream_decoder(&stream, LARGEST_MINI_DEBUG_INFO_BYTES, 0) != LZMA_OK)
        return NULL;
    byte_vector unpacked = {0};
    lzma_ret status = LZMA_OK;
    while (status == LZMA_OK && unpacked.count < LARGEST_MINI_DEBUG_INFO_BYTES) {
        vector_reserve(&unpacked, packed.size);
        stream.next_out = unpacked.items + unpacked.count;
        stream.avail_out = unpacked.capacity - unpacked.count;
        status = lzma_code(&stream, LZMA_FINISH);
        unpacked.count = stream.total_out;
    }
    lzma_end(&stream);
    if (status != LZMA_STREAM_END)
        vector_free(&unpacked);
    return elf_file_adopt(unpacked, ".gnu_debugdata");
}

void symbol_table_load(struct symbol_table *table, const struct symbol_sources *sources)
{
    const struct elf_file *image = sources->image, *symbols = sources->symbols;
    AUTO_FREE candidate_vector candidates = {0};
    vector_each (symbol, &sources->others)
        vector_push(&candidates,
                    (struct candidate){*symbol, UINT64_MAX, STB_GLOBAL, STT_FUNC, .is_dynamic = true});
    if (symbols)
        gather(&candidates, symbols, SHT_SYMTAB);
    else if (image && (table->mini_debug_info = open_mini_debug_info(image)))
        gather(&candidates, table->mini_debug_info, SHT_SYMTAB);
    if (image && !(symbols && symbols->has_dwarf && candidates.count))
        gather(&candidates, image, SHT_DYNSYM);
    vector_sort_by_key(&candidates);
    choose(table, &candidates, sources);
    widen_signal_trampolines(table);
    build_extents(table);
    if (image)
        table->stubs = plt_name_stubs(image, &table->symbols, &table->arena);
}

void symbol_table_free(struct symbol_table *table)
{
    vector_free(&table->symbols);
    vector_free(&table->extents);
    vector_free(&table->aliases);
    vector_free(&table->stubs);
    elf_file_free(table->mini_debug_info);
    arena_free(&table->arena);
}

static const struct symbol *if_holds(const struct symbol *symbol, uint64_t elf_vaddr)
{
    return elf_vaddr - symbol->elf_vaddr < symbol->size ? symbol : NULL;
}

const struct symbol *symbol_holding(const symbol_vector *symbols, uint64_t elf_vaddr)
{
    const size_t rank = vector_rank(symbols, elf_vaddr);
    return rank ? if_holds(&symbols->items[rank - 1], elf_vaddr) : NULL;
}

symbol_vector symbols_of_variables(const struct elf_file *file, struct arena *names)
{
    AUTO_FREE candidate_vector candidates = {0};
    struct symbol_reader reader = symbol_reader_of(file, file->has_symtab ? SHT_SYMTAB : SHT_DYNSYM);
    for (struct raw_symbol raw; symbol_reader_next(&reader, &raw);)
        if (GELF_ST_TYPE(raw.entry.st_info) == STT_OBJECT && raw.entry.st_size && raw.section)
            vector_push(&candidates, (struct candidate){{raw.entry.st_value, raw.entry.st_size,
                                                         without_version(names, raw.name)},
                                                        .binding = GELF_ST_BIND(raw.entry.st_info)});
    vector_sort_by_key(&candidates);
    symbol_vector variables = {0};
    const struct candidate *best = NULL;
    vector_each (candidate, &candidates) {
        if (!best || best->symbol.elf_vaddr != candidate->symbol.elf_vaddr)
            vector_push(&variables, (best = candidate)->symbol);
        else if (compare_aliases(candidate, best) < 0)
            *vector_last(&variables) = (best = candidate)->symbol;
    }
    return variables;
}

const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t elf_vaddr)
{
    const struct symbol *stub = symbol_holding(&table->stubs, elf_vaddr);
    if (stub)
        return stub;
    const size_t extents = vector_rank(&table->extents, elf_vaddr);
    return extents ? if_holds(&table->symbols.items[table->extents.items[extents - 1].symbol], elf_vaddr)
                   : NULL;
}

bool symbol_is_cold_part_of(const struct symbol *part, const struct symbol *function)
{
    if (!text_starts_with(part->name, function->name))
        return false;
    const char *suffix = part->name + strlen(function->name);
    return text_equal(suffix, ".cold") || text_starts_with(suffix, ".cold.");
}
