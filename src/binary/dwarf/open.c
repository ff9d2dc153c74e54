#include "binary/dwarf/open.h"

#include "base/text.h"
#include "binary/elf/elf_file.h"

static bool is_dwarf_section(const char *name)
{
    return text_starts_with(name, ".debug_") || text_starts_with(name, ".zdebug_");
}

bool debug_section_is_used(const char *name)
{
    static const char *const used[] = {"info",   "abbrev",   "str",  "str_offsets", "line",
                                       "ranges", "rnglists", "addr", "line_str",    "types"};
    if (!is_dwarf_section(name))
        return false;
    const char *kind = strchr(name, '_') + 1;
    for (size_t i = 0; i < COUNT_OF(used); i++)
        if (text_equal(kind, used[i]))
            return true;
    return false;
}

Dwarf *debug_sections_open(Elf *elf)
{
    if (!elf)
        return NULL;
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        /* Without the link, libdw opens no supplement but the one that it is given. */
        if ((is_dwarf_section(section.name) && !debug_section_is_used(section.name)) ||
            text_equal(section.name, ".gnu_debugaltlink")) {
            section.header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section.handle, &section.header);
        }
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}
