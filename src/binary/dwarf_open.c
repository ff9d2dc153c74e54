#include "binary/dwarf_open.h"

#include "base/text.h"
#include "binary/elf_file.h"

static bool is_dwarf_section(const char *name)
{
    return text_starts_with(name, ".debug_") || text_starts_with(name, ".zdebug_");
}

bool dwarf_section_is_used(const char *name, enum dwarf_use use)
{
    static const char *const for_names[] = {"info",   "abbrev",   "str",  "str_offsets", "line",
                                            "ranges", "rnglists", "addr", "line_str",    "types"};
    if (!is_dwarf_section(name))
        return false;
    const char *kind = strchr(name, '_') + 1;
    if (use == DWARF_FOR_FRAMES)
        return text_equal(kind, "frame");
    for (size_t i = 0; i < COUNT_OF(for_names); i++)
        if (text_equal(kind, for_names[i]))
            return true;
    return false;
}

Dwarf *dwarf_open(Elf *elf, enum dwarf_use use)
{
    if (!elf)
        return NULL;
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        /* Without the link, libdw opens no supplement but the one that it is given. */
        if ((is_dwarf_section(section.name) && !dwarf_section_is_used(section.name, use)) ||
            text_equal(section.name, ".gnu_debugaltlink")) {
            section.header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section.handle, &section.header);
        }
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}
