#include "binary/kernel/kallsyms.h"

#include "base/line_words.h"
#include "base/table.h"
#include "base/text.h"
#include "io/file.h"

/* What a symbol is, from the worst name for an address to the best. */
enum symbol_class { NO_FUNCTION, WEAK_FUNCTION, LOCAL_FUNCTION, GLOBAL_FUNCTION };

struct entry {
    uint64_t address;
    const char *name;
    uint32_t module; /* an index into `modules`, or NO_ID for the kernel proper */
    uint8_t class;
    bool precedes_damage;
};

struct listed_module {
    XXH128_hash_t name_digest; /* the key */
    uint64_t start;
};

struct kallsyms {
    char *text;                   /* cut into words */
    VECTOR(struct entry) entries; /* by address, and aliases in the order of the text */
    TABLE(struct listed_module) modules;
    size_t first_bad_line;
    bool has_zeros;
};

/* Labels that close a section of code, although their type is that of a function. */
static bool is_end_label(const char *name)
{
    return name[0] == '_' && name[1] == 'e' && (text_equal(name, "_etext") || text_equal(name, "_einittext"));
}

static enum symbol_class classify(char type, const char *name)
{
    if (is_end_label(name))
        return NO_FUNCTION;
    return type == 'T'            ? GLOBAL_FUNCTION
           : type == 't'          ? LOCAL_FUNCTION
           : (type | 0x20) == 'w' ? WEAK_FUNCTION
                                  : NO_FUNCTION;
}

static uint32_t enter_module(struct kallsyms *list, const char *name, size_t length,
                             const struct entry *entry)
{
    const struct listed_module fresh = {XXH3_128bits(name, length), 0};
    const uint32_t id = table_intern(&list->modules, &fresh, sizeof fresh.name_digest);
    struct listed_module *module = &list->modules.items[id];
    if (entry->class != NO_FUNCTION && (module->start == 0 || entry->address < module->start))
        module->start = entry->address;
    return id;
}

/* Whether it made an entry. */
ALWAYS_INLINE bool add_symbol(struct kallsyms *list, uint64_t address, char type, const char *name)
{
    list->has_zeros |= address == 0;
    /* Arm and RISC-V modules list the assembler's labels, which lie inside functions. */
    if (address == 0 || name[0] == '$' || (name[0] == '.' && name[1] == 'L'))
        return false;
    vector_push(&list->entries, (struct entry){address, name, NO_ID, (uint8_t)classify(type, name)});
    return true;
}

static bool add_line(struct kallsyms *list, char *line)
{
    uint64_t address;
    if (!take_hex_field(&line, &address) || !line[0])
        return false;
    char *name = skip_blanks(line + 1), *name_end = name + strcspn(name, " \t");
    char *module = skip_blanks(name_end);
    const size_t module_length = *module == '[' ? strcspn(module, "]") : 0;
    if (name == line + 1 || name == name_end || (*module && module[module_length] != ']'))
        return false;
    *name_end = '\0';
    if (add_symbol(list, address, line[0], name) && module_length)
        vector_last(&list->entries)->module =
            enter_module(list, module + 1, module_length - 1, vector_last(&list->entries));
    return true;
}

/* A short way for the 100,000 lines like "ffffffff81000000 T _text". Returns the next line, or NULL. */
static char *add_plain_line(struct kallsyms *list, char *line, const char *end)
{
    enum { DIGITS = 16, NAME_AT = DIGITS + 3 };
    if (end - line <= NAME_AT || line[DIGITS] != ' ' || line[DIGITS + 1] < 'A' || line[DIGITS + 2] != ' ')
        return NULL;
    uint64_t address = 0;
    int all_digits = 0;
#pragma GCC unroll 16
    for (int i = 0; i < DIGITS; i++) {
        all_digits |= hex_digit_value(line[i]);
        address |= (uint64_t)hex_digit_value(line[i]) << 4 * (DIGITS - 1 - i);
    }
    char *name = line + NAME_AT, *name_end = name + strcspn(name, " \t\r\n");
    if (all_digits < 0 || name_end == name || *name_end != '\n')
        return NULL;
    *name_end = '\0';
    add_symbol(list, address, line[DIGITS + 1], name);
    return name_end + 1;
}

static int compare_entries(const void *a, const void *b)
{
    const int by_address = compare_leading_u64(a, b);
    return by_address ? by_address
                      : COMPARE(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static bool is_sorted(const struct kallsyms *list)
{
    for (size_t i = 1; i < list->entries.count; i++)
        if (list->entries.items[i - 1].address > list->entries.items[i].address)
            return false;
    return true;
}

/* Takes over `text`, which has a NUL after its `size` bytes. */
static struct kallsyms *kallsyms_new(char *text, size_t size)
{
    struct kallsyms *list = memory_new(1, sizeof *list);
    list->text = text;
    size_t number = 0;
    for (char *rest = text, *line; rest < text + size;) {
        number++;
        if ((line = add_plain_line(list, rest, text + size))) {
            rest = line;
            continue;
        }
        line = text_next_line(&rest, text + size);
        const bool holds_nul = line + strlen(line) + strlen("\r\n") < rest;
        if (!holds_nul && (!*skip_blanks(line) || add_line(list, line)))
            continue;
        if (!list->first_bad_line)
            list->first_bad_line = number;
        if (list->entries.count)
            vector_last(&list->entries)->precedes_damage = true;
    }
    if (!is_sorted(list))
        vector_sort(&list->entries, compare_entries);
    return list;
}

struct kallsyms *kallsyms_open(const char *path)
{
    char_vector text = {0};
    if (file_read_text(path, &text))
        return kallsyms_new(text.items, text.count);
    vector_free(&text);
    return NULL;
}

struct kallsyms *kallsyms_parse(struct bytes text)
{
    return kallsyms_new(terminated_copy(text), text.size);
}

void kallsyms_free(struct kallsyms *list)
{
    if (!list)
        return;
    vector_free(&list->entries);
    table_free(&list->modules);
    free(list->text);
    free(list);
}

bool kallsyms_is_zeroed(const struct kallsyms *list)
{
    return list->has_zeros && list->entries.count == 0;
}

size_t kallsyms_first_bad_line(const struct kallsyms *list)
{
    return list->first_bad_line;
}

uint64_t kallsyms_address_of(const struct kallsyms *list, const char *name)
{
    /* Most names differ in their first two bytes, which spares a call for each of 200,000. */
    vector_each (entry, &list->entries)
        if (entry->module == NO_ID && *name && memcmp(entry->name, name, 2) == 0 &&
            text_equal(entry->name, name))
            return entry->address;
    return 0;
}

static bool is_better_alias(const struct entry *a, const struct entry *b)
{
    return a->class != b->class ? a->class > b->class : strspn(a->name, "_") < strspn(b->name, "_");
}

/* Labels such as "_stext" and "__entry_text_start" share their address with the first function. */
static bool is_section_label(const char *name)
{
    return name[0] == '_' &&
           (text_equal(name, "_text") || text_equal(name, "_stext") || text_equal(name, "_sinittext") ||
            text_ends_with(name, "_text_start") || text_ends_with(name, "_text_end"));
}

/* Of the first `rank` entries, the best name for the address of the last. Among equals, the last listed. */
static const char *best_alias(const struct kallsyms *list, size_t rank, uint32_t module)
{
    enum { MOST_ALIASES = 64 };
    const struct entry *entries = list->entries.items, *last = &entries[rank - 1], *best = last;
    for (size_t i = rank - 1; i-- > 0 && entries[i].address == last->address && rank - i <= MOST_ALIASES;)
        if (entries[i].class != NO_FUNCTION && !is_section_label(entries[i].name) &&
            (is_section_label(best->name) || is_better_alias(&entries[i], best)))
            best = &entries[i];
    return !last->precedes_damage && best->class != NO_FUNCTION && best->module == module ? best->name : NULL;
}

const char *kallsyms_function_at(const struct kallsyms *list, uint64_t address)
{
    const size_t rank = vector_rank(&list->entries, address);
    const bool has_end = rank < list->entries.count && list->entries.items[rank].module == NO_ID;
    return rank && has_end ? best_alias(list, rank, NO_ID) : NULL;
}

static uint32_t find_module(const struct kallsyms *list, const char *module)
{
    const XXH128_hash_t digest = XXH3_128bits(module, strlen(module));
    return table_find(&list->modules, &digest, sizeof digest);
}

const char *kallsyms_module_function_at(const struct kallsyms *list, const char *module, uint64_t address)
{
    const size_t rank = vector_rank(&list->entries, address);
    const uint32_t id = find_module(list, module);
    return rank && id != NO_ID ? best_alias(list, rank, id) : NULL;
}

uint64_t kallsyms_module_start(const struct kallsyms *list, const char *module)
{
    const uint32_t id = find_module(list, module);
    return id == NO_ID ? 0 : list->modules.items[id].start;
}
