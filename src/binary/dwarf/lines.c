#include "binary/dwarf/lines.h"

#include <dwarf.h>

#include "binary/dwarf/length.h"

/* ---- The header ---- */

struct header_reader {
    struct cursor cursor;
    size_t offset_size;
    const struct debug_handle *handle;
};

struct field {
    uint64_t number;
    const char *text;
};

static struct field read_string_offset(struct header_reader *reader, struct cursor strings)
{
    cursor_skip(&strings, cursor_word(&reader->cursor, reader->offset_size));
    return (struct field){.text = cursor_string(&strings)};
}

static struct field read_field(struct header_reader *reader, uint64_t form)
{
    struct cursor *cursor = &reader->cursor;
    switch (form) {
    case DW_FORM_string:
        return (struct field){.text = cursor_string(cursor)};
    case DW_FORM_strp:
        return read_string_offset(reader, reader->handle->strings);
    case DW_FORM_line_strp:
        return read_string_offset(reader, reader->handle->line_strings);
    case DW_FORM_udata:
        return (struct field){cursor_uleb128(cursor)};
    case DW_FORM_data1:
        return (struct field){cursor_u8(cursor)};
    case DW_FORM_data2:
        return (struct field){cursor_u16(cursor)};
    case DW_FORM_data4:
        return (struct field){cursor_u32(cursor)};
    case DW_FORM_data8:
        return (struct field){cursor_u64(cursor)};
    case DW_FORM_data16:
        cursor_skip(cursor, 16);
        break;
    case DW_FORM_block:
        cursor_skip(cursor, cursor_uleb128(cursor));
        break;
    default:
        cursor_fail(cursor);
    }
    return (struct field){0};
}

/* From DWARF 5, directories and files are lists that begin by describing their own fields. */
static void read_described_list(struct header_reader *reader, line_file_vector *list)
{
    struct cursor *cursor = &reader->cursor;
    const unsigned field_count = cursor_u8(cursor);
    const struct cursor description = *cursor;
    for (unsigned i = 0; i < 2 * field_count; i++)
        cursor_uleb128(cursor);
    for (uint64_t left = cursor_uleb128(cursor); left && field_count && !cursor->failed; left--) {
        struct line_file entry = {.name = ""};
        struct cursor fields = description;
        for (unsigned i = 0; i < field_count; i++) {
            const uint64_t meaning = cursor_uleb128(&fields);
            const struct field field = read_field(reader, cursor_uleb128(&fields));
            if (meaning == DW_LNCT_path && field.text)
                entry.name = field.text;
            else if (meaning == DW_LNCT_directory_index)
                entry.directory = field.number;
        }
        vector_push(list, entry);
    }
}

/* Before DWARF 5 both lists count from 1: directory 0 is the unit's own, and file 0 is none. */
static void read_fixed_lists(struct cursor *cursor, struct line_table *table)
{
    vector_push(&table->directories, (struct line_file){.name = table->unit_directory});
    for (const char *name; *(name = cursor_string(cursor));)
        vector_push(&table->directories, (struct line_file){.name = name});
    vector_push(&table->files, (struct line_file){.name = ""});
    for (const char *name; *(name = cursor_string(cursor));) {
        vector_push(&table->files, (struct line_file){.name = name, .directory = cursor_uleb128(cursor)});
        cursor_uleb128(cursor); /* time */
        cursor_uleb128(cursor); /* size */
    }
}

static bool read_header(struct line_table *table, const struct debug_handle *handle, uint64_t offset)
{
    struct cursor section = handle->lines;
    cursor_skip(&section, offset);
    size_t offset_size;
    struct cursor unit = take_sized_body(&section, &offset_size);
    const uint16_t version = cursor_u16(&unit);
    cursor_skip(&unit, version >= 5 ? 2 : 0); /* sizes of an address and a segment */

    struct header_reader reader = {cursor_take(&unit, cursor_word(&unit, offset_size)), offset_size, handle};
    struct cursor *header = &reader.cursor;
    table->instruction_size = cursor_u8(header);
    cursor_skip(header, version >= 4 ? 2 : 1); /* operations per instruction; whether rows are statements */
    table->line_base = (int8_t)cursor_u8(header);
    table->line_range = cursor_u8(header);
    table->first_special_opcode = cursor_u8(header);
    table->operand_counts = cursor_bytes(header, table->first_special_opcode - 1U);
    if (version >= 5) {
        read_described_list(&reader, &table->directories);
        read_described_list(&reader, &table->files);
    } else {
        read_fixed_lists(header, table);
    }
    table->program = unit;
    return !header->failed && version >= 2 && version <= 5 && table->line_range;
}

bool line_table_open(struct line_table *table, const struct debug_handle *handle, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    *table = (struct line_table){.unit_directory = directory ? directory : ""};
    if (!dwarf_attr(unit, DW_AT_stmt_list, &attribute))
        return true;
    if (dwarf_formudata(&attribute, &offset) == 0 && read_header(table, handle, offset))
        return true;
    line_table_free(table);
    return false;
}

void line_table_free(struct line_table *table)
{
    vector_free(&table->directories);
    vector_free(&table->files);
    *table = (struct line_table){0};
}

static const char *join(struct arena *arena, const char *directory, const char *name)
{
    while (name[0] == '.' && name[1] == '/')
        name += 2;
    return name[0] == '/' || !*directory ? name : arena_format(arena, "%s/%s", directory, name);
}

const char *line_table_path(struct line_table *table, uint64_t file, struct arena *arena)
{
    if (file >= table->files.count || !*table->files.items[file].name)
        return NULL;
    struct line_file *entry = &table->files.items[file];
    if (!entry->path) {
        entry->path = entry->name;
        if (entry->directory < table->directories.count)
            entry->path = join(arena, table->directories.items[entry->directory].name, entry->path);
        if (entry->directory != 0)
            entry->path = join(arena, table->unit_directory, entry->path);
    }
    return entry->path;
}

/* ---- The program ---- */

struct line_machine {
    const struct wanted_addresses *addresses;
    struct line_row *rows;
    size_t missing; /* how many of them are not found yet */
    uint64_t elf_vaddr;
    uint32_t file, line, discriminator;
    struct line_row
        previous; /* holds from its own address up to the next row's; not found between sequences */
    size_t next;  /* the first address that this sequence has not passed */
};

ALWAYS_INLINE void emit_row(struct line_machine *machine)
{
    const struct wanted_addresses *addresses = machine->addresses;
    if (!machine->previous.is_found)
        machine->next = machine->elf_vaddr < addresses->code_start
                            ? addresses->count
                            : addresses_from(addresses, machine->elf_vaddr);
    for (; machine->next < addresses->count && addresses->items[machine->next] < machine->elf_vaddr;
         machine->next++) {
        if (!machine->rows[machine->next].is_found) {
            machine->rows[machine->next] = machine->previous;
            machine->missing -= machine->previous.is_found;
        }
    }
    machine->previous = (struct line_row){machine->file, machine->line, machine->discriminator, true};
    machine->discriminator = 0;
}

ALWAYS_INLINE void run_extended_opcode(struct line_machine *machine, struct cursor operation)
{
    const uint8_t opcode = cursor_u8(&operation);
    if (opcode == DW_LNE_set_address) {
        machine->elf_vaddr = cursor_word(&operation, operation.left);
    } else if (opcode == DW_LNE_set_discriminator) {
        machine->discriminator = (uint32_t)cursor_uleb128(&operation);
    } else if (opcode == DW_LNE_end_sequence) {
        emit_row(machine);
        *machine =
            (struct line_machine){machine->addresses, machine->rows, machine->missing, .file = 1, .line = 1};
    }
}

bool line_table_find(const struct line_table *table, const struct wanted_addresses *addresses,
                     struct line_row *rows)
{
    struct line_machine machine = {addresses, rows, addresses->count, .file = 1, .line = 1};
    struct cursor program = table->program;
    const uint64_t step = table->instruction_size;
    while (program.left && machine.missing) {
        const uint8_t opcode = cursor_u8(&program);
        if (opcode >= table->first_special_opcode) {
            const unsigned advance = opcode - table->first_special_opcode;
            machine.elf_vaddr += advance / table->line_range * step;
            machine.line += (uint32_t)table->line_base + advance % table->line_range;
            emit_row(&machine);
            continue;
        }
        switch (opcode) {
        case 0:
            run_extended_opcode(&machine, cursor_take(&program, cursor_uleb128(&program)));
            break;
        case DW_LNS_copy:
            emit_row(&machine);
            break;
        case DW_LNS_advance_pc:
            machine.elf_vaddr += cursor_uleb128(&program) * step;
            break;
        case DW_LNS_advance_line:
            machine.line += (uint32_t)cursor_sleb128(&program);
            break;
        case DW_LNS_set_file:
            machine.file = (uint32_t)cursor_uleb128(&program);
            break;
        case DW_LNS_const_add_pc:
            machine.elf_vaddr += (255U - table->first_special_opcode) / table->line_range * step;
            break;
        case DW_LNS_fixed_advance_pc:
            machine.elf_vaddr += cursor_u16(&program);
            break;
        default:
            for (unsigned left = table->operand_counts.data[opcode - 1]; left; left--)
                cursor_uleb128(&program);
        }
    }
    return !program.failed;
}
