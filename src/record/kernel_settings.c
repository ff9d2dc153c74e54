#include "record/kernel_settings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/file.h"

enum { DEFAULT_MLOCK_KB = 516, DEFAULT_PARANOIA = 2, SELF = 0, ANY = -1 };

static const struct perf_event_attr user_clock = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof(struct perf_event_attr),
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .sample_period = 1000000,
    .disabled = 1,
    .exclude_kernel = 1,
    .exclude_hv = 1,
};

/* The errno, or 0. */
static int try_event(struct perf_event_attr attr, pid_t pid)
{
    const long fd = syscall(SYS_perf_event_open, &attr, pid, pid == ANY ? sched_getcpu() : ANY, ANY, 0);
    if (fd < 0)
        return errno;
    close((int)fd);
    return 0;
}

static bool is_denial(int cause)
{
    return cause == EACCES || cause == EPERM;
}

static bool may_sample_kernel(void)
{
    struct perf_event_attr attr = user_clock;
    attr.exclude_kernel = 0;
    return !is_denial(try_event(attr, SELF));
}

static long setting(const char *path, long otherwise)
{
    AUTO_FREE char_vector text = {0};
    return file_read_text(path, &text) && text.count ? strtol(text.items, NULL, 10) : otherwise;
}

struct kernel_abilities kernel_abilities(void)
{
    struct perf_event_attr cycles = user_clock, build_ids = user_clock;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    build_ids.mmap = build_ids.mmap2 = build_ids.build_id = 1;

    const unsigned online = (unsigned)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    cpu_set_t ours;
    struct rlimit locked = {0};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    const long allowance_kb = setting("/proc/sys/kernel/perf_event_mlock_kb", DEFAULT_MLOCK_KB);
    return (struct kernel_abilities){
        .has_cycles = try_event(cycles, SELF) == 0,
        .has_build_ids = try_event(build_ids, SELF) != EINVAL,
        .shows_itself = may_sample_kernel(),
        .online_cpus = online,
        .our_cpus = sched_getaffinity(0, sizeof ours, &ours) == 0 ? (unsigned)CPU_COUNT(&ours) : online,
        .lockable_bytes = (uint64_t)allowance_kb * 1024 + MIN(locked.rlim_max, UINT64_MAX / 2) / online,
        .is_root = geteuid() == 0,
    };
}

static long paranoia(void)
{
    return setting("/proc/sys/kernel/perf_event_paranoid", DEFAULT_PARANOIA);
}

/* Levels above the default are Debian's and Ubuntu's own, and their test is older than CAP_PERFMON. */
static bool ignores_perfmon(void)
{
    return paranoia() > DEFAULT_PARANOIA;
}

static bool fail_for_paranoia(const char *what, long needed, struct error *error)
{
    const long level = paranoia();
    if (level <= needed)
        return FAIL(error, "a security module, such as SELinux, forbids recording %s; its audit log says why",
                    what);
    return FAIL(error,
                "kernel.perf_event_paranoid is %ld, which forbids recording %s without %s; run `sudo sysctl "
                "kernel.perf_event_paranoid=%ld`, on the host if this is a container",
                level, what, ignores_perfmon() ? "CAP_SYS_ADMIN" : "CAP_PERFMON", needed);
}

bool kernel_permits(const struct record_request *request, bool wants_kernel, struct error *error)
{
    /* The kernel's own checks answer EACCES. Filters of system calls answer one of these. */
    const int cause = try_event(user_clock, SELF);
    if (cause == EPERM)
        return FAIL(error,
                    "the system call perf_event_open is forbidden here, as in most containers; start "
                    "the container with %s, or record from its host with --pid",
                    ignores_perfmon() ? "`--cap-add SYS_ADMIN`"
                                      : "`--cap-add PERFMON` (before Docker 23, `--cap-add SYS_ADMIN`)");
    if (cause == ENOSYS)
        return FAIL(error, "there is no system call perf_event_open here; record outside this sandbox or "
                           "emulator, on a kernel with CONFIG_PERF_EVENTS");
    if (request->all_cpus && is_denial(try_event(user_clock, ANY)))
        return fail_for_paranoia("the whole machine", 0, error);
    if (cause == EACCES)
        return fail_for_paranoia("a program", 1, error);
    vector_each (pid, &request->pids)
        if (is_denial(try_event(user_clock, (pid_t)*pid)))
            return FAIL(error, "process %u is another user's, or is protected; run perfconv as root", *pid);
    return !(request->wants_sleeps || wants_kernel) || may_sample_kernel() ||
           fail_for_paranoia(request->wants_sleeps ? "where threads sleep" : "events of the kernel", 1,
                             error);
}
