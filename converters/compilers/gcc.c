/*
 * The profile that gcc -fauto-profile reads, in the version of gcc 12 to 15.
 *
 * It is 32-bit words: a header, a table of names, the functions, and an empty list of modules. gcc skips the
 * length that each section starts with, and tells the byte order from nothing: it must be the compiler's own.
 */
#include "converters/compilers/source_profile.h"

#define MAGIC 0x67636461 /* "gcda" */
#define NAMES_TAG 0xaa000000
#define FUNCTIONS_TAG 0xac000000
#define MODULES_TAG 0xae000000

enum { VERSION = 2, HISTOGRAM_OF_CALL_TARGETS = 7 };

/* gcc cuts names there too, and of two functions that then have one name it keeps only the last. */
static size_t name_length(const char *symbol)
{
    return strcspn(symbol, ".");
}

static struct discriminator read_discriminator(uint32_t encoded)
{
    return (struct discriminator){encoded & 0xffff, 1};
}

static void write_word(struct output *output, size_t value)
{
    output_write(output, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void write_count(struct output *output, uint64_t count)
{
    write_word(output, (uint32_t)count);
    write_word(output, count >> 32);
}

static void start_section(struct output *output, uint32_t tag, size_t entries)
{
    write_word(output, tag);
    write_word(output, 0);
    write_word(output, entries);
}

static void write_position(struct output *output, struct position position)
{
    write_word(output, position.line << 16 | position.discriminator);
}

/* gcc 12 ignores discriminators, and keeps the last count of a line: in our order, the highest. */
static void write_line(struct output *output, const struct counted_line *line)
{
    write_position(output, line->position);
    write_word(output, line->targets.count);
    write_count(output, line->count);
    vector_each (target, &line->targets) {
        write_word(output, HISTOGRAM_OF_CALL_TARGETS);
        write_count(output, target->name);
        write_count(output, target->count);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): DWARF is read only to a bounded depth
static void write_instance(struct output *output, const struct source_profile *profile, uint32_t id)
{
    const struct instance *instance = &profile->instances.items[id];
    if (instance->caller == ROOT_INSTANCE)
        write_count(output, instance->entries);
    else
        write_position(output, instance->position);
    write_word(output, instance->name);
    write_word(output, instance->lines.count);
    write_word(output, instance->callees.count);
    vector_each (line, &instance->lines)
        write_line(output, &profile->lines.items[*line]);
    vector_each (callee, &instance->callees)
        write_instance(output, profile, *callee);
}

static void write_sections(struct output *output, const struct source_profile *profile)
{
    write_word(output, MAGIC);
    write_word(output, VERSION);
    write_word(output, 0);
    start_section(output, NAMES_TAG, string_count(&profile->names));
    for (string_id name = 0; name < string_count(&profile->names); name++) {
        write_word(output, string_length(&profile->names, name) + 1);
        output_write(output, string_text(&profile->names, name), string_length(&profile->names, name) + 1);
    }
    const id_vector *functions = &profile->instances.items[ROOT_INSTANCE].callees;
    start_section(output, FUNCTIONS_TAG, functions->count);
    vector_each (function, functions)
        write_instance(output, profile, *function);
    start_section(output, MODULES_TAG, 0);
}

static bool write_gcc(const struct write_request *request, struct output *output, struct error *error)
{
    static const struct dialect dialect = {name_length, read_discriminator};
    AUTO(source_profile_free) struct source_profile profile = {0};
    const bool ok = source_profile_build(request, &dialect, &profile, error);
    if (ok)
        write_sections(output, &profile);
    return ok;
}

const struct writer gcc_writer = {
    .name = "gcc",
    .suffixes = {{".afdo"}},
    .binary = true,
    .one_metric = true,
    .is_for_compiler = true,
    .write = write_gcc,
};
