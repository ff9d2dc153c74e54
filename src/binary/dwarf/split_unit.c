#include "binary/dwarf/split_unit.h"

#include <dwarf.h>
#include <unistd.h>

#include "io/file.h"

static char *path_of(const char *directory, const char *subdirectory, const char *name)
{
    return name[0] == '/'           ? string_format("%s", name)
           : subdirectory[0] == '/' ? string_format("%s/%s", subdirectory, name)
                                    : string_format("%s/%s/%s", directory, subdirectory, name);
}

static bool is_special_file(const char *path)
{
    shortage_check();
    return access(path, F_OK) == 0 && !file_is_regular(path);
}

static bool holds_split_unit(const char *path, uint64_t wanted_id)
{
    const int fd = file_open_regular(path);
    if (fd < 0)
        return false;
    Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
    Dwarf_CU *unit;
    uint8_t type;
    uint64_t id;
    const bool holds = dwarf && dwarf_get_units(dwarf, NULL, &unit, NULL, &type, NULL, NULL) == 0 &&
                       type == DW_UT_split_compile &&
                       dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL) == 0 && id == wanted_id;
    dwarf_end(dwarf);
    close(fd);
    return holds;
}

Dwarf_Die split_unit_root(struct debug_handle *handle, Dwarf_Die *die, const char **missing_file)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(die, DW_AT_dwo_name, &attribute));
    if (!name && !(name = dwarf_formstring(dwarf_attr(die, DW_AT_GNU_dwo_name, &attribute))))
        return *die;
    const char *package = handle->info->package;
    const char *unit_directory = dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &attribute));
    AUTO_FREE char *directory = path_directory(package), *beside = path_of(directory, "", name),
                   *as_built = path_of(directory, unit_directory ? unit_directory : "", name);
    Dwarf_Die split, skeleton = debug_handle_original_unit(handle, die);
    uint8_t type;
    uint64_t id;
    /* libdw opens whatever is at the paths that it tries, and a FIFO would block it for ever. */
    if (!is_special_file(package) && !is_special_file(beside) && !is_special_file(as_built) &&
        dwarf_cu_info(skeleton.cu, NULL, &type, NULL, &split, &id, NULL, NULL) == 0) {
        if (split.addr)
            return split;
        /* It is sure to have tried an absolute path, and says nothing if it lacked the memory to read that.
         */
        shortage_check();
        if (type == DW_UT_skeleton && unit_directory && *unit_directory == '/' &&
            holds_split_unit(as_built, id))
            memory_exhausted();
    }
    *missing_file = name;
    return *die;
}
