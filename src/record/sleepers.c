#include "record/sleepers.h"

#include <elf.h>
#include <sys/uio.h>
#include <unistd.h>

#include "io/file.h"
#include "io/proc.h"

static uint64_t status_field(const char *status, const char *name)
{
    return strtoull(proc_status_value(status, name), NULL, 10);
}

static struct sleeping_thread read_status(uint32_t tid)
{
    AUTO_FREE char *status = proc_read(tid, "status");
    return (struct sleeping_thread){(uint32_t)status_field(status, "\nTgid:"), tid,
                                    status_field(status, "\nvoluntary_ctxt_switches:") +
                                        status_field(status, "\nnonvoluntary_ctxt_switches:")};
}

static bool is_32_bit(uint32_t pid)
{
    AUTO_FREE char *path = string_format("/proc/%u/exe", pid);
    unsigned char identity[EI_NIDENT] = {0};
    const int fd = file_open_regular(path);
    const bool is_read = fd >= 0 && read(fd, identity, sizeof identity) == sizeof identity;
    if (fd >= 0)
        close(fd);
    return is_read && identity[EI_CLASS] == ELFCLASS32;
}

sleeping_thread_vector sleepers_list(const id_vector *pids)
{
    sleeping_thread_vector threads = {0};
    vector_each (pid, pids) {
        AUTO_FREE char *folder = string_format("/proc/%u/task", *pid);
        AUTO_FREE id_vector tids = {0};
        proc_list_ids(folder, &tids);
        const bool is_narrow = is_32_bit(*pid);
        vector_each (tid, &tids) {
            vector_push(&threads, read_status(*tid));
            vector_last(&threads)->is_32_bit = is_narrow;
        }
    }
    return threads;
}

/* The file says "running", or else ends with the stack pointer and the pc. */
static bool read_registers(struct sleeping_thread *thread)
{
    AUTO_FREE char *text = proc_read(thread->tid, "syscall");
    thread->stack_pointer = thread->pc = 0;
    for (char *space = text; (space = strchr(space, ' ')); space++) {
        thread->stack_pointer = thread->pc;
        thread->pc = strtoull(space, NULL, 16);
    }
    return thread->stack_pointer && thread->pc;
}

/* Page by page, since only whole pieces are promised and the stack may end in any. */
static size_t read_memory(uint32_t tid, uint64_t address, void *buffer, size_t size)
{
    const uint64_t page = (uint64_t)getpagesize(), end = address + size;
    AUTO_FREE VECTOR(struct iovec) pieces = {0};
    for (uint64_t at = address, next; at < end; at = next) {
        next = MIN(at - at % page + page, end);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's
        vector_push(&pieces, (struct iovec){(void *)(uintptr_t)at, next - at});
    }
    const ssize_t got =
        process_vm_readv((pid_t)tid, &(struct iovec){buffer, size}, 1, pieces.items, pieces.count, 0);
    return (size_t)MAX(got, 0);
}

size_t sleepers_read(struct sleeping_thread *thread, void *stack, size_t size)
{
    const size_t got =
        read_registers(thread) ? read_memory(thread->tid, thread->stack_pointer, stack, size) : 0;
    /* Had it woken meanwhile, it would be running now, or have left a CPU once more. */
    return got && read_registers(thread) && read_status(thread->tid).switches == thread->switches ? got : 0;
}
