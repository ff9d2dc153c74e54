#include "converters/pprof/reading.h"

/* Two bytes of input can stand for a hundred in memory, so the limit is on the latter. */
enum { BUDGET_MIB = 1024, ALLOCATION_OVERHEAD = 16 };

static void *allocate(void *context, size_t size)
{
    uint64_t *spent = context;
    *spent += size + ALLOCATION_OVERHEAD;
    return *spent >> 20 < BUDGET_MIB ? malloc(size) : NULL;
}

static void release(void *context, void *block)
{
    (void)context;
    free(block);
}

ProtobufCMessage *pprof_unpack(const ProtobufCMessageDescriptor *type, struct bytes packed,
                               struct error *error)
{
    uint64_t spent = 0;
    ProtobufCAllocator allocator = {allocate, release, &spent};
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, packed.size, packed.data);
    if (!message && spent >> 20 >= BUDGET_MIB)
        error_format(error, "its pprof tables need more than the limit of %d MiB of memory", BUDGET_MIB);
    else if (!message)
        (void)DAMAGED(error, "a %s message is malformed", type->short_name);
    return message;
}
