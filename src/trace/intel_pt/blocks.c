#include "trace/intel_pt/blocks.h"

#include "arch/x86_flow.h"
#include "base/text.h"

enum { RECENT_COUNT = 1 << 14 };

struct block_entry {
    uint64_t offset;
    module_id module;
    uint32_t is_32_bit; /* the key ends here */
    struct block *block;
};

/* Saves searching the mappings and the table. A space's version stands for all that it maps. */
struct recent_block {
    uint64_t runtime_addr, space_version;
    struct block *block;
    bool is_32_bit;
};

struct blocks {
    struct replay_sink *sink;
    struct modules *modules;
    struct flow_decoder *decoders[2]; /* by is_32_bit */
    TABLE(struct block_entry) all;
    struct recent_block recent[RECENT_COUNT];
};

struct blocks *blocks_new(struct replay_sink *sink)
{
    struct blocks *blocks = memory_new(1, sizeof *blocks);
    blocks->sink = sink;
    blocks->modules = sink->modules;
    blocks->decoders[false] = flow_decoder_new(false);
    blocks->decoders[true] = flow_decoder_new(true);
    return blocks;
}

void blocks_free(struct blocks *blocks)
{
    if (!blocks)
        return;
    table_free(&blocks->all);
    flow_decoder_free(blocks->decoders[false]);
    flow_decoder_free(blocks->decoders[true]);
    free(blocks);
}

static void decode_instructions(struct block *block, struct flow_decoder *decoder, struct bytes bytes)
{
    struct cursor code = cursor_over(bytes, false);
    while (code.left && block->instruction_count < LONGEST_BLOCK && block->last.kind == INSTRUCTION_OTHER) {
        const struct instruction instruction = flow_decode(decoder, (struct bytes){code.at, code.left});
        if (!instruction.size)
            break;
        cursor_skip(&code, instruction.size);
        block->last = instruction;
        block->offsets[++block->instruction_count] = (uint16_t)(bytes.size - code.left);
    }
}

static struct block *block_new(struct blocks *blocks, struct code_address start, bool is_32_bit)
{
    struct block *block = replay_sink_block(blocks->sink, start);
    struct binary *binary = modules_binary(blocks->modules, start.module);
    uint64_t elf_vaddr, into_function = 0;
    if (binary && binary_vaddr_of_offset(binary, start.offset, &elf_vaddr)) {
        decode_instructions(block, blocks->decoders[is_32_bit], binary_code(binary, elf_vaddr));
        const struct symbol *symbol = binary_symbol_at(binary, elf_vaddr);
        block->is_named = symbol != NULL;
        into_function = symbol ? elf_vaddr - symbol->elf_vaddr : 0;
        block->is_entry = symbol && into_function == 0 && !strstr(symbol->name, ".cold");
        block->ends_caller = block->is_entry && (text_equal(symbol->name, "_Unwind_Resume") ||
                                                 text_equal(symbol->name, "_Unwind_Resume@plt"));
    }
    block->function =
        modules_locate(blocks->modules, start.module, start.offset - into_function, LOCATION_FUNCTION);
    return block;
}

static struct block *look_up(struct blocks *blocks, const struct address_space *space, uint64_t runtime_addr,
                             bool is_32_bit)
{
    const struct code_address start = code_find(&(struct code_map){blocks->modules, space}, runtime_addr);
    const struct block_entry key = {start.offset, start.module, is_32_bit};
    const uint32_t id = table_intern(&blocks->all, &key, KEY_THROUGH(struct block_entry, is_32_bit));
    struct block_entry *entry = &blocks->all.items[id];
    if (!entry->block)
        entry->block = block_new(blocks, start, is_32_bit);
    return entry->block;
}

struct block *blocks_find(struct blocks *blocks, const struct address_space *space, uint64_t runtime_addr,
                          bool is_32_bit)
{
    struct recent_block *recent = &blocks->recent[(runtime_addr ^ runtime_addr >> 14) % RECENT_COUNT];
    if (!recent->block || recent->runtime_addr != runtime_addr || recent->space_version != space->version ||
        recent->is_32_bit != is_32_bit)
        *recent = (struct recent_block){runtime_addr, space->version,
                                        look_up(blocks, space, runtime_addr, is_32_bit), is_32_bit};
    return recent->block;
}
