#include "converters/pprof/read/reading.h"

/* Two bytes of input can stand for a hundred in memory. */
enum { MAX_UNPACKED_MIB = MAX_HELD_MIB, ALLOCATION_OVERHEAD = 16 };

static void *allocate(void *context, size_t size)
{
    uint64_t *spent = context;
    *spent += size + ALLOCATION_OVERHEAD;
    return *spent >> 20 < MAX_UNPACKED_MIB ? malloc(size) : NULL;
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
    if (!message && spent >> 20 >= MAX_UNPACKED_MIB)
        error_format(error, "one of its %s messages needs more than the limit of %d MiB of memory",
                     type->short_name, MAX_UNPACKED_MIB);
    else if (!message)
        (void)DAMAGED(error, "a %s message is malformed", type->short_name);
    return message;
}
