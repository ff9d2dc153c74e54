#include "ingest/records/sideband.h"

#include <sys/sysmacros.h>

#include "base/text.h"

/* PROT_EXEC is the same on every architecture. */
enum { PROTECTION_EXECUTE = 4, PROTECTION_OF_SIMPLEPERF_JIT = 0x4000, FILE_IDENTITY_BYTES = 24 };

static int32_t take_id(struct cursor *body)
{
    return (int32_t)cursor_u32(body);
}

static void take_thread(struct cursor *body, struct record *record)
{
    record->pid = take_id(body);
    record->tid = take_id(body);
}

static struct build_id take_build_id(struct cursor identity)
{
    const uint8_t size = cursor_u8(&identity);
    cursor_skip(&identity, 3);
    return build_id_from(cursor_bytes(&identity, size));
}

/*
 * Once the kernel has told one recorder a build id, it leaves that flag on the inode that it tells the
 * others. Its ids are padded with zeros. Those in perf's own records, which have no time, may not be.
 */
static bool holds_build_id(struct cursor identity, const struct record *record)
{
    const uint8_t size = cursor_u8(&identity);
    cursor_skip(&identity, 3 + size);
    while (record->time_ns && identity.left)
        if (cursor_u8(&identity))
            return false;
    return size && !identity.failed;
}

static struct file_identity take_inode(struct cursor identity)
{
    const uint32_t major_number = cursor_u32(&identity), minor_number = cursor_u32(&identity);
    const uint64_t inode = cursor_u64(&identity);
    return (struct file_identity){makedev(major_number, minor_number), inode,
                                  (uint32_t)cursor_u64(&identity)};
}

static enum record_type decode_mmap(struct raw_record *raw, struct record *record)
{
    struct cursor *body = &raw->body;
    struct mmap_record *map = &record->mmap;
    *map = (struct mmap_record){.is_executable = !(raw->misc & PERF_RECORD_MISC_MMAP_DATA)};
    take_thread(body, record);
    map->start = cursor_u64(body);
    map->size = cursor_u64(body);
    map->file_offset = cursor_u64(body);
    if (raw->type == PERF_RECORD_MMAP2) {
        const struct cursor identity = cursor_take(body, FILE_IDENTITY_BYTES);
        if (raw->misc & PERF_RECORD_MISC_MMAP_BUILD_ID && holds_build_id(identity, record))
            map->build_id = take_build_id(identity);
        else
            map->file = take_inode(identity);
        /* perf leaves the protection of the kernel's own maps at zero. */
        const uint32_t protection = cursor_u32(body);
        map->is_executable &= !protection || (protection & PROTECTION_EXECUTE);
        map->is_generated = protection & PROTECTION_OF_SIMPLEPERF_JIT;
        cursor_skip(body, sizeof(uint32_t)); /* flags */
    }
    map->path = cursor_string(body);
    /* perf inject -B takes the user frames of a kernel sample for a guest's, and gives the vdso the name of
     * its own copy. */
    if (raw->type == PERF_RECORD_MMAP2 && raw->misc & PERF_RECORD_MISC_MMAP_BUILD_ID &&
        record->mode == CPU_MODE_GUEST_USER)
        record->mode = CPU_MODE_USER;
    if (text_starts_with(map->path, "/tmp/perf-vdso.so-"))
        map->path = "[vdso]";
    return RECORD_MMAP;
}

static enum record_type decode_comm(struct raw_record *raw, struct record *record)
{
    take_thread(&raw->body, record);
    record->comm = (struct comm_record){cursor_string(&raw->body), raw->misc & PERF_RECORD_MISC_COMM_EXEC};
    return RECORD_COMM;
}

static enum record_type decode_task(struct raw_record *raw, struct record *record)
{
    record->pid = take_id(&raw->body);
    record->task.parent_pid = take_id(&raw->body);
    record->tid = take_id(&raw->body);
    record->task.parent_tid = take_id(&raw->body);
    record->task.is_synthesized = raw->misc & PERF_RECORD_MISC_FORK_EXEC;
    return raw->type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
}

static enum record_type decode_switch(struct raw_record *raw, struct record *record)
{
    const bool is_cpu_wide = raw->type == PERF_RECORD_SWITCH_CPU_WIDE;
    struct switch_record *change = &record->context_switch;
    change->is_out = raw->misc & PERF_RECORD_MISC_SWITCH_OUT;
    change->is_preempted = raw->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    change->other_pid = is_cpu_wide ? take_id(&raw->body) : NOT_RECORDED;
    change->other_tid = is_cpu_wide ? take_id(&raw->body) : NOT_RECORDED;
    return RECORD_SWITCH;
}

static enum record_type decode_ksymbol(struct raw_record *raw, struct record *record)
{
    record->ksymbol.start = cursor_u64(&raw->body);
    record->ksymbol.size = cursor_u32(&raw->body);
    cursor_skip(&raw->body, sizeof(uint16_t)); /* its type */
    record->ksymbol.is_removed = cursor_u16(&raw->body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
    record->ksymbol.name = cursor_string(&raw->body);
    return RECORD_KSYMBOL;
}

static enum record_type decode_cgroup(struct raw_record *raw, struct record *record)
{
    record->cgroup.id = cursor_u64(&raw->body);
    record->cgroup.path = cursor_string(&raw->body);
    return RECORD_CGROUP;
}

static enum record_type decode_lost(struct raw_record *raw, struct record *record)
{
    if (raw->type == PERF_RECORD_LOST)
        cursor_skip(&raw->body, sizeof(uint64_t)); /* id */
    record->lost.count = cursor_u64(&raw->body);
    return RECORD_LOST;
}

static enum record_type decode_auxtrace_info(struct raw_record *raw, struct record *record)
{
    record->auxtrace_info.type = cursor_u32(&raw->body);
    cursor_skip(&raw->body, sizeof(uint32_t));
    record->auxtrace_info.values = raw->body;
    return RECORD_AUXTRACE_INFO;
}

static enum record_type decode_auxtrace(struct raw_record *raw, struct record *record)
{
    cursor_skip(&raw->body, sizeof(uint64_t)); /* size */
    record->auxtrace.offset = cursor_u64(&raw->body);
    record->auxtrace.reference = cursor_u64(&raw->body);
    record->auxtrace.stream = cursor_u32(&raw->body);
    record->tid = take_id(&raw->body);
    record->cpu = take_id(&raw->body);
    return RECORD_AUXTRACE;
}

static enum record_type decode_aux(struct raw_record *raw, struct record *record)
{
    record->aux.offset = cursor_u64(&raw->body);
    record->aux.size = cursor_u64(&raw->body);
    record->aux.is_truncated = cursor_u64(&raw->body) & PERF_AUX_FLAG_TRUNCATED;
    return RECORD_AUX;
}

static enum record_type decode_itrace_start(struct raw_record *raw, struct record *record)
{
    take_thread(&raw->body, record);
    return RECORD_ITRACE_START;
}

static enum record_type decode_time_conv(struct raw_record *raw, struct record *record)
{
    record->time_conv.shift = cursor_u64(&raw->body);
    record->time_conv.multiplier = cursor_u64(&raw->body);
    record->time_conv.zero = cursor_u64(&raw->body);
    return RECORD_TIME_CONV;
}

static enum record_type (*const decoders[])(struct raw_record *, struct record *) = {
    [PERF_RECORD_MMAP] = decode_mmap,
    [PERF_RECORD_MMAP2] = decode_mmap,
    [PERF_RECORD_COMM] = decode_comm,
    [PERF_RECORD_FORK] = decode_task,
    [PERF_RECORD_EXIT] = decode_task,
    [PERF_RECORD_SWITCH] = decode_switch,
    [PERF_RECORD_SWITCH_CPU_WIDE] = decode_switch,
    [PERF_RECORD_KSYMBOL] = decode_ksymbol,
    [PERF_RECORD_CGROUP] = decode_cgroup,
    [PERF_RECORD_LOST] = decode_lost,
    [PERF_RECORD_LOST_SAMPLES] = decode_lost,
    [PERF_RECORD_AUX] = decode_aux,
    [PERF_RECORD_ITRACE_START] = decode_itrace_start,
    [TYPE_AUXTRACE_INFO] = decode_auxtrace_info,
    [TYPE_AUXTRACE] = decode_auxtrace,
    [TYPE_TIME_CONV] = decode_time_conv,
};

bool sideband_decode(struct raw_record *raw, struct record *record)
{
    if (raw->type >= COUNT_OF(decoders) || !decoders[raw->type])
        return false;
    record->type = decoders[raw->type](raw, record);
    return true;
}
