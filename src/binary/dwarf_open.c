#include "binary/dwarf_open.h"

#include <gelf.h>

#include "base/text.h"

static bool is_needed(const char *section, enum dwarf_use use)
{
    static const char *const for_names[] = {"info",   "abbrev",   "str",  "str_offsets", "line",
                                            "ranges", "rnglists", "addr", "line_str",    "types"};
    if (use == DWARF_FOR_FRAMES)
        return text_equal(section, "frame");
    for (size_t i = 0; i < COUNT_OF(for_names); i++)
        if (text_equal(section, for_names[i]))
            return true;
    return false;
}

Dwarf *dwarf_open(Elf *elf, enum dwarf_use use)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const bool is_dwarf =
            name && (text_starts_with(name, ".debug_") || text_starts_with(name, ".zdebug_"));
        if (is_dwarf && !is_needed(strchr(name, '_') + 1, use)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}
