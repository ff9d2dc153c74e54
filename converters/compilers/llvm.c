/* LLVM's sample profile as text, for clang -fprofile-sample-use and rustc -Zprofile-sample-use. */
#include <inttypes.h>

#include "converters/compilers/early_inlining.h"

/* Rust's symbols have dots of their own, and ".__uniq.N" is part of a name, so only these are cut off. */
static size_t name_length(const char *symbol)
{
    static const char *const suffixes[] = {".llvm.", ".cold",       ".part.",    ".specialized.",
                                           ".isra.", ".constprop.", ".lto_priv."};
    size_t length = strlen(symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *found = strstr(symbol, suffixes[i]);
        if (found && found != symbol && found[-1] != '.')
            length = MIN(length, (size_t)(found - symbol));
    }
    return length;
}

/* A field is a lone 1 for zero. Otherwise a 0, five low bits, and a bit that says if seven high ones follow.
 */
static uint32_t take_field(uint32_t *bits)
{
    const uint32_t field = *bits;
    const bool is_zero = field & 1, is_long = field & 0x40;
    *bits >>= is_zero ? 1 : is_long ? 14 : 7;
    return is_zero ? 0 : (field >> 1 & 0x1f) | (is_long ? field >> 2 & 0xfe0 : 0);
}

static struct discriminator read_discriminator(uint32_t encoded)
{
    const uint32_t block = take_field(&encoded), copies = take_field(&encoded);
    return (struct discriminator){block, MAX(copies, 1)};
}

/* The format has no escapes. No symbol of clang's or rustc's has a byte that it would take for syntax. */
static void write_name(struct output *output, const struct source_profile *profile, string_id name)
{
    const char *text = string_text(&profile->names, name);
    if (!*text || strchr("0123456789[#!", *text))
        output_text(output, "?");
    for (; *text; text++)
        output_write(output, (unsigned char)*text <= ' ' || *text == ':' ? "?" : text, 1);
}

static void write_position(struct output *output, int depth, struct position position)
{
    output_format(output, "%*s%" PRIu32, depth, "", position.line);
    if (position.discriminator)
        output_format(output, ".%" PRIu32, position.discriminator);
    output_text(output, ": ");
}

// NOLINTNEXTLINE(misc-no-recursion): DWARF is read only to a bounded depth
static void write_instance(struct output *output, const struct source_profile *profile, uint32_t id,
                           int depth)
{
    const struct instance *instance = &profile->instances.items[id];
    if (depth)
        write_position(output, depth, instance->position);
    write_name(output, profile, instance->name);
    output_format(output, ":%" PRIu64, instance->total);
    if (!depth)
        output_format(output, ":%" PRIu64, instance->entries);
    output_text(output, "\n");
    vector_each (at, &instance->lines) {
        const struct counted_line *line = &profile->lines.items[*at];
        write_position(output, depth + 1, line->position);
        output_u64(output, line->count);
        vector_each (target, &line->targets) {
            output_text(output, " ");
            write_name(output, profile, target->name);
            output_format(output, ":%" PRIu64, target->count);
        }
        output_text(output, "\n");
    }
    vector_each (callee, &instance->callees)
        write_instance(output, profile, *callee, depth + 1);
}

static bool write_llvm(const struct write_request *request, struct output *output, struct error *error)
{
    static const struct dialect dialect = {name_length, read_discriminator, .needs_discriminators = true};
    AUTO(source_profile_free) struct source_profile profile = {0};
    if (!source_profile_build(request, &dialect, &profile, error))
        return false;
    /* Branch records give the profile that llvm-profgen would. */
    if (!profile.is_measured)
        describe_large_calls_as_inlined(&profile);
    vector_each (function, &profile.instances.items[ROOT_INSTANCE].callees)
        write_instance(output, &profile, *function, 0);
    return true;
}

const struct writer llvm_writer = {
    .name = "llvm",
    .suffixes = {{".llvmprof"}},
    .one_metric = true,
    .is_for_compiler = true,
    .write = write_llvm,
};
