#include "record/additions.h"

#include <sys/utsname.h>
#include <time.h>

#include "arch/arch.h"
#include "ingest/format.h"

enum {
    PIPE_HEADER_BYTES = 16,
    WORD_BYTES = sizeof(uint64_t),
    /* The size of a record has 16 bits. */
    STACK_BYTES = 63 << 10,
    /* With these as the other events have them, the id lies where a reader looks for it. */
    LEADING_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                     PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
};

/* The kernel counts its ids up from 1. */
#define SLEEPERS_ID (UINT64_C(1) << 62)

/* perf's may be longer or shorter than ours. */
static struct perf_event_attr attr_from(struct bytes bytes)
{
    struct perf_event_attr attr = {0};
    memcpy(&attr, bytes.data, MIN(bytes.size, sizeof attr));
    return attr;
}

static bool ends_head(uint32_t type)
{
    return type == PERF_RECORD_SAMPLE || type == TYPE_FINISHED_INIT || type == TYPE_FINISHED_ROUND ||
           type == TYPE_AUXTRACE || type == TYPE_COMPRESSED || type == TYPE_COMPRESSED2;
}

struct stream_head stream_head_find(struct bytes stream)
{
    struct stream_head head = {0};
    struct cursor rest = cursor_over(stream, false);
    cursor_skip(&rest, PIPE_HEADER_BYTES);
    while (!rest.failed) {
        head.size = stream.size - rest.left;
        struct raw_record raw = raw_record_take(&rest);
        if (rest.failed || ends_head(raw.type))
            break;
        if (raw.type == TYPE_TRACING_DATA)
            cursor_skip(&rest, cursor_u32(&raw.body));
        if (raw.type == TYPE_ATTR && !head.attr.size)
            head.attr = cursor_bytes(&raw.body, attr_from((struct bytes){raw.body.at, raw.body.left}).size);
    }
    if (head.attr.size &&
        !(attr_from(head.attr).use_clockid && attr_from(head.attr).clockid == CLOCK_MONOTONIC))
        head.attr.size = 0;
    return head;
}

static void append_word(byte_vector *out, uint64_t value)
{
    vector_append(out, &value, sizeof value);
}

static void append_halves(byte_vector *out, uint32_t first, uint32_t second)
{
    const uint32_t halves[] = {first, second};
    vector_append(out, halves, sizeof halves);
}

static size_t begin_record(byte_vector *out)
{
    append_word(out, 0);
    return out->count - RECORD_HEADER_BYTES;
}

static void end_record(byte_vector *out, size_t start, uint32_t type, uint16_t misc)
{
    const struct perf_event_header header = {type, misc, (uint16_t)(out->count - start)};
    memcpy(out->items + start, &header, sizeof header);
}

void additions_append_span(byte_vector *out, uint64_t began_ns, uint64_t ended_ns)
{
    const size_t start = begin_record(out);
    append_word(out, FEATURE_SAMPLE_TIME);
    append_word(out, began_ns);
    append_word(out, ended_ns);
    end_record(out, start, TYPE_FEATURE, 0);
}

static void append_event(byte_vector *out, const struct perf_event_attr *attr)
{
    size_t start = begin_record(out);
    const size_t end = out->count + attr->size;
    vector_append(out, attr, MIN(attr->size, sizeof *attr));
    vector_extend(out, end);
    append_word(out, SLEEPERS_ID);
    end_record(out, start, TYPE_ATTR, 0);

    static const char name[2 * WORD_BYTES] = EVENT_ASLEEP_AT_START;
    start = begin_record(out);
    append_word(out, EVENT_UPDATE_NAME);
    append_word(out, SLEEPERS_ID);
    vector_append(out, name, sizeof name);
    end_record(out, start, TYPE_EVENT_UPDATE, 0);
}

/* It has no time, which puts it before all that the kernel has recorded. */
static void append_origin(byte_vector *out, uint64_t fields, const struct sleeping_thread *thread)
{
    if (fields & PERF_SAMPLE_IDENTIFIER)
        append_word(out, SLEEPERS_ID);
    if (fields & PERF_SAMPLE_IP)
        append_word(out, thread->pc);
    if (fields & PERF_SAMPLE_TID)
        append_halves(out, thread->pid, thread->tid);
    if (fields & PERF_SAMPLE_TIME)
        append_word(out, 0);
    if (fields & PERF_SAMPLE_ADDR)
        append_word(out, 0);
    if (fields & PERF_SAMPLE_ID)
        append_word(out, SLEEPERS_ID);
    if (fields & PERF_SAMPLE_STREAM_ID)
        append_word(out, SLEEPERS_ID);
    if (fields & PERF_SAMPLE_CPU)
        append_halves(out, UINT32_MAX, 0);
}

static void append_sample(byte_vector *out, uint64_t fields, const struct arch *arch,
                          const struct sleeping_thread *thread, struct bytes stack)
{
    const size_t start = begin_record(out);
    append_origin(out, fields, thread);
    append_word(out, 0); /* the length of the kernel's chain */
    append_word(out, thread->is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
    const bool pc_is_first = arch->perf_pc_index < arch->perf_index[arch->stack_pointer];
    append_word(out, pc_is_first ? thread->pc : thread->stack_pointer);
    append_word(out, pc_is_first ? thread->stack_pointer : thread->pc);
    /* Room to spare says that the stack ends here, and was not cut. */
    const size_t room = MIN(stack.size - stack.size % WORD_BYTES + WORD_BYTES, STACK_BYTES);
    append_word(out, room);
    const size_t end = out->count + room;
    vector_append(out, stack.data, stack.size);
    vector_extend(out, end);
    append_word(out, stack.size);
    end_record(out, start, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
}

static struct perf_event_attr sleepers_attr(struct perf_event_attr first, const struct arch *arch)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = first.size,
        .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
        .sample_period = 1,
        .sample_type = (first.sample_type & LEADING_FIELDS) | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER,
        .read_format = first.read_format,
        .sample_id_all = first.sample_id_all,
        .exclude_callchain_user = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .sample_regs_user = UINT64_C(1) << arch->perf_pc_index | UINT64_C(1)
                                                                     << arch->perf_index[arch->stack_pointer],
        .sample_stack_user = STACK_BYTES,
    };
}

void additions_append_sleepers(byte_vector *out, const struct stream_head *head,
                               sleeping_thread_vector *threads)
{
    struct utsname here;
    const struct arch *arch = uname(&here) == 0 ? arch_by_name(here.machine) : NULL;
    const struct perf_event_attr first = attr_from(head->attr);
    if (!arch || !(first.sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return;
    const struct perf_event_attr attr = sleepers_attr(first, arch);
    AUTO_FREE uint8_t *stack = memory_new(STACK_BYTES, 1);
    size_t count = 0;
    vector_each (thread, threads) {
        const size_t size = sleepers_read(thread, stack, STACK_BYTES);
        if (size && !count++)
            append_event(out, &attr);
        if (size)
            append_sample(out, attr.sample_type, arch, thread, (struct bytes){stack, size});
    }
}
