#include "converters/perf_script/chains.h"

#include "base/text.h"
#include "binary/demangle/demangle.h"
#include "binary/jit/jitdump.h"
#include "converters/perf_script/words.h"
#include "io/file.h"
#include "resolve/machine/modules.h"

/* Of both the kernel and perf script, unless they are told otherwise. */
enum { DEFAULT_DEPTH_LIMIT = 127 };

/* Above this lie the vsyscall page and the -1 with which perf ends a chain that it could not unwind. */
#define KERNEL_END UINT64_C(0xffffffffff600000)

static bool is_kernel_module(const char *file)
{
    return text_ends_with(file, ".ko") || strstr(file, ".ko.") || text_starts_with(file, "[guest.kernel");
}

static bool has_named_module(struct frame_line frame)
{
    return frame.module.size && !span_is(frame.module, "inlined") && !span_is(frame.module, "[unknown]") &&
           !span_is(frame.module, "unknown");
}

static bool has_symbol(struct frame_line frame)
{
    return frame.symbol.size && !span_is(frame.symbol, "[unknown]");
}

static bool is_kernel_address(uint64_t address)
{
    return address >> 60 == 0xf && address < KERNEL_END;
}

static module_id module_of(struct profile *profile, struct frame_line frame)
{
    const bool is_named = has_named_module(frame), is_high = is_kernel_address(frame.address);
    AUTO_FREE char *path = terminated_copy(frame.module);
    const char *file = path_base_name(path);
    const bool is_kernel =
        is_named ? text_starts_with(file, "vmlinux") || text_starts_with(path, KERNEL_PATH) : is_high;
    const bool is_jit =
        (text_starts_with(file, "perf-") && text_ends_with(file, ".map")) || jitdump_is_injected_path(path);
    const struct module module = {profile_string(profile, is_kernel ? KERNEL_PATH : path),
                                  .kind = is_kernel || is_high || is_kernel_module(file) ? MODULE_KERNEL
                                          : is_jit                                       ? MODULE_JIT
                                                                                         : MODULE_USER};
    const module_id id = is_named || is_kernel ? profile_module(profile, module) : NO_MODULE;
    profile_explain_module(profile, id, (struct finding){.code = FINDING_TEXT_WITHOUT_NAMES});
    return id;
}

/* Older versions of perf print C++ functions with their parameters, and so does -v. */
static struct bytes without_parameters(struct bytes name)
{
    const uint8_t *clone = span_find(name, " [clone .");
    struct bytes bare = name = clone ? span_before(name, clone) : name;
    bare.size -= span_ends_with(bare, ") const") ? strlen(" const") : 0;
    if (!span_ends_with(bare, ")"))
        return name;
    for (size_t depth = 0; bare.size;) {
        const uint8_t byte = bare.data[--bare.size];
        depth += (byte == ')') - (byte == '(');
        if (!depth)
            break;
    }
    return bare.size && !span_ends_with(bare, "operator") ? bare : name;
}

static function_id function_of(const struct chains *chains, struct frame_line frame, module_id module)
{
    struct profile *profile = chains->importer.profile;
    if (!has_symbol(frame))
        return chains->unnamed == UNNAMED_BY_ADDRESS && module != NO_MODULE
                   ? profile_placeholder_at(profile, module, frame.address)
                   : profile_placeholder(profile, &(struct location){.module = module});
    AUTO_FREE char *symbol = terminated_copy(frame.symbol);
    const string_id as_printed = profile_string(profile, symbol);
    if (profile->modules.items[module].kind == MODULE_JIT)
        return profile_function(profile, (struct function){as_printed, as_printed});
    symbol[without_parameters(frame.symbol).size] = '\0';
    AUTO_FREE char *name = demangle(symbol, text_ends_with(symbol, ".abi0") ? DIALECT_GO : DIALECT_NATIVE);
    return profile_function(profile, (struct function){profile_string(profile, name), as_printed});
}

static struct written_name name_of(struct chains *chains, struct frame_line frame)
{
    const uint64_t place = chains->unnamed == UNNAMED_BY_ADDRESS && !has_symbol(frame)
                               ? frame.address
                               : is_kernel_address(frame.address);
    const uint64_t seed = XXH3_64bits_withSeed(frame.module.data, frame.module.size, place);
    struct written_name name = {XXH3_128bits_withSeed(frame.symbol.data, frame.symbol.size, seed)};
    const uint32_t id = table_find(&chains->names, &name, sizeof name.digest);
    if (id != NO_ID)
        return chains->names.items[id];
    name.module = module_of(chains->importer.profile, frame);
    name.function = function_of(chains, frame, name.module);
    table_intern(&chains->names, &name, sizeof name.digest);
    return name;
}

static uint32_t learn_frame(struct chains *chains, struct bytes line, XXH128_hash_t digest)
{
    struct frame_line parsed;
    if (!frame_line_parse(line, &parsed))
        return NO_ID;
    const struct written_name name = name_of(chains, parsed);
    const bool is_kernel = chains->importer.profile->modules.items[name.module].kind == MODULE_KERNEL;
    const struct written_frame frame = {digest,
                                        parsed.address,
                                        {name.function},
                                        name.module,
                                        .alone = NO_ID,
                                        .is_inlined = span_is(parsed.module, "inlined"),
                                        .names_module = parsed.module.size > 0,
                                        .is_user_code = !is_kernel && parsed.address,
                                        .only_looks_like_kernel =
                                            is_kernel && !has_symbol(parsed) && !has_named_module(parsed)};
    chains->has_modules |= frame.names_module && !frame.is_inlined;
    return table_intern(&chains->frames, &frame, sizeof digest);
}

/* NO_ID if the line is no frame. */
static uint32_t find_frame(struct chains *chains, struct bytes line, XXH128_hash_t digest)
{
    const uint32_t id = table_find(&chains->frames, &digest, sizeof digest);
    return id == NO_ID ? learn_frame(chains, line, digest) : id;
}

bool chains_add_frame(struct chains *chains, struct bytes line)
{
    const uint32_t id = find_frame(chains, line, XXH3_128bits(line.data, line.size));
    if (id != NO_ID)
        vector_push(&chains->chain, id);
    return id != NO_ID;
}

static uint32_t gap_frame(struct chains *chains)
{
    static const char gap[] = "0 [unknown] (inlined)";
    return find_frame(chains, (struct bytes){(const uint8_t *)gap, strlen(gap)},
                      XXH3_128bits(gap, strlen(gap)));
}

void chains_add_gap(struct chains *chains)
{
    const uint32_t gap = gap_frame(chains);
    vector_push(&chains->chain, gap);
}

static uint32_t learn_source(struct chains *chains, struct bytes line, XXH128_hash_t digest)
{
    struct profile *profile = chains->importer.profile;
    struct source_line source;
    if (!source_line_parse(line, &source))
        return NO_ID;
    struct written_frame frame = *chains_last(chains);
    frame.digest = digest;
    frame.alone = NO_ID;
    frame.is_inlined |= source.is_inlined;
    frame.names_module |= source.is_inlined;
    struct function function = profile->functions.items[frame.frame.function];
    if (source.line && !function_is_placeholder(profile, &function)) {
        AUTO_FREE char *file = terminated_copy(source.file);
        function.file = profile_string(profile, file);
        frame.frame = (struct frame){profile_function(profile, function), source.line};
        chains->has_lines = true;
    }
    return table_intern(&chains->frames, &frame, sizeof digest);
}

bool chains_add_source(struct chains *chains, struct bytes line)
{
    if (!chains->chain.count)
        return false;
    const XXH128_hash_t parts[] = {chains_last(chains)->digest, XXH3_128bits(line.data, line.size)};
    const XXH128_hash_t digest = XXH3_128bits(parts, sizeof parts);
    uint32_t id = table_find(&chains->frames, &digest, sizeof digest);
    id = id == NO_ID ? learn_source(chains, line, digest) : id;
    if (id != NO_ID)
        *vector_last(&chains->chain) = id;
    return id != NO_ID;
}

/* Of `count` frames at one address, innermost first. */
static location_id location_of(struct chains *chains, const uint32_t *ids, size_t count)
{
    struct written_frame *host = &chains->frames.items[ids[count - 1]];
    if (count == 1 && host->alone != NO_ID)
        return host->alone;
    for (size_t i = 0; i < count; i++)
        vector_push(&chains->importer.frames, chains->frames.items[ids[i]].frame);
    const location_id location =
        import_location(&chains->importer, (struct location){.module = host->module});
    host->alone = count == 1 ? location : host->alone;
    return location;
}

/*
 * perf also says "inlined" of a real function whose name in the debug information is not its symbol's. The
 * next frame then has another address.
 */
static bool is_inlined_into_next(const struct chains *chains, size_t index)
{
    const struct written_frame *frames = chains->frames.items, *frame = &frames[chains->chain.items[index]];
    return frame->is_inlined && frame->address && index + 1 < chains->chain.count &&
           frames[chains->chain.items[index + 1]].address == frame->address;
}

/* The kernel calls no user code. Such an address is whatever a broken chain ran into. */
static void forget_false_kernel_frames(struct chains *chains)
{
    bool is_in_user_part = false;
    vector_each (id, &chains->chain) {
        is_in_user_part |= chains->frames.items[*id].is_user_code;
        if (is_in_user_part && chains->frames.items[*id].only_looks_like_kernel)
            *id = gap_frame(chains);
    }
}

static void build_stack(struct chains *chains, struct known_chain *known)
{
    struct profile *profile = chains->importer.profile;
    known->root = chains_last(chains)->frame.function;
    forget_false_kernel_frames(chains);
    size_t depth = 0;
    for (size_t index = 0; index < chains->chain.count; index++)
        depth += !is_inlined_into_next(chains, index);
    chains->deepest = MAX(chains->deepest, depth);
    if (depth == DEFAULT_DEPTH_LIMIT && depth == chains->deepest) {
        const location_id root =
            import_location(&chains->importer, (struct location){.kind = LOCATION_TRUNCATED});
        known->stack = profile_stack(profile, EMPTY_STACK, root);
        known->marks = MARK_TRUNCATED_CHAIN;
    }
    for (size_t end = chains->chain.count, start; end > 0; end = start) {
        for (start = end - 1; start > 0 && is_inlined_into_next(chains, start - 1);)
            start--;
        const location_id location = location_of(chains, &chains->chain.items[start], end - start);
        known->stack = profile_stack(profile, known->stack, location);
    }
}

struct known_chain chains_stack(struct chains *chains)
{
    if (!chains->chain.count)
        chains_add_gap(chains);
    const struct known_chain key = {
        XXH3_128bits(chains->chain.items, chains->chain.count * sizeof *chains->chain.items)};
    const uint32_t id = table_intern(&chains->known, &key, sizeof key.digest);
    struct known_chain *known = &chains->known.items[id];
    if (known->stack == EMPTY_STACK)
        build_stack(chains, known);
    return *known;
}

/* Fills `lines`. The size of the chain with its blank line, or 0. */
static size_t split_plain_chain(struct chains *chains, struct bytes text)
{
    chains->lines.count = 0;
    for (struct bytes rest = text; rest.size;) {
        const uint8_t *end = memchr(rest.data, '\n', rest.size);
        if (!end)
            break;
        const struct bytes line = span_trim_end(span_before(rest, end));
        rest = span_after(rest, (struct bytes){end, 1});
        if (!line.size)
            return chains->lines.count ? text.size - rest.size : 0;
        if (line.data[0] != '\t')
            break;
        vector_push(&chains->lines, (struct awaited_line){.text = line});
    }
    return 0;
}

/* All are sought together, so that the cache misses overlap. */
static bool find_plain_frames(struct chains *chains)
{
    vector_each (line, &chains->lines) {
        line->digest = XXH3_128bits(line->text.data, line->text.size);
        table_prefetch(&chains->frames, &line->digest, sizeof line->digest);
    }
    vector_each (line, &chains->lines)
        table_prefetch_item(&chains->frames, &line->digest, sizeof line->digest);
    vector_each (line, &chains->lines) {
        const uint32_t id = find_frame(chains, line->text, line->digest);
        if (id == NO_ID || !chains->frames.items[id].names_module)
            return false;
        vector_push(&chains->chain, id);
    }
    return true;
}

struct plain_chain chains_foresee(struct chains *chains, struct bytes text)
{
    const size_t size = split_plain_chain(chains, text);
    if (!size)
        return (struct plain_chain){0};
    const struct known_chain key = {XXH3_128bits(text.data, size)};
    table_prefetch(&chains->known, &key, sizeof key.digest);
    return (struct plain_chain){key, size, chains->lines.count + 1};
}

bool chains_take_plain(struct chains *chains, struct known_chain *known)
{
    const uint32_t id = table_find(&chains->known, known, sizeof known->digest);
    if (id != NO_ID) {
        *known = chains->known.items[id];
    } else if (find_plain_frames(chains)) {
        build_stack(chains, known);
        table_intern(&chains->known, known, sizeof known->digest);
    }
    chains->chain.count = 0;
    return known->stack != EMPTY_STACK;
}

void chains_finish(struct chains *chains)
{
    import_finish(&chains->importer);
    table_free(&chains->frames);
    table_free(&chains->names);
    table_free(&chains->known);
    vector_free(&chains->lines);
    vector_free(&chains->chain);
}
