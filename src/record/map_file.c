#include "record/map_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/proc.h"
#include "record/child.h"

enum {
    /* Files are dated by a clock that lags by a tick. */
    FILE_CLOCK_LAG_NS = 20000000,
    MOST_READ_BYTES = 1 << 30,
};

static bool is_our_tmp(const char *folder)
{
    struct stat theirs, ours;
    return stat(folder, &theirs) != 0 || stat("/tmp", &ours) != 0 ||
           (theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino);
}

struct map_file map_file_of(int32_t pid, int64_t not_before_ns)
{
    const int64_t started_ns = proc_started_ns(pid);
    AUTO_FREE char *folder = string_format("/proc/%d/root/tmp", pid);
    return (struct map_file){
        .path = string_format("%s/perf-%d.map", is_our_tmp(folder) ? "/tmp" : folder, proc_inner_pid(pid)),
        .fd = -1,
        .born_ns = (started_ns ? started_ns : not_before_ns) - FILE_CLOCK_LAG_NS,
    };
}

bool map_file_exists(const struct map_file *map)
{
    struct stat status;
    return lstat(map->path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_time_ns(status.st_mtim) >= map->born_ns;
}

bool map_file_open(struct map_file *map)
{
    if (map->fd < 0 && map_file_exists(map))
        map->fd = open(map->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return map->fd >= 0;
}

void map_file_close(struct map_file *map)
{
    descriptor_close(&map->fd);
}

static bool still_ends_a_line(const struct map_file *map)
{
    char last;
    return pread(map->fd, &last, 1, (off_t)map->read_size - 1) == 1 && last == '\n';
}

void map_file_read(struct map_file *map, char_vector *lines)
{
    lines->count = 0;
    struct stat status;
    if (fstat(map->fd, &status) != 0 || (uint64_t)status.st_size == map->read_size)
        return;
    if (map->read_size && !still_ends_a_line(map))
        map->read_size = 0;
    const size_t size = MIN((uint64_t)status.st_size - map->read_size, MOST_READ_BYTES);
    vector_reserve(lines, size);
    const ssize_t got = pread(map->fd, lines->items, size, (off_t)map->read_size);
    const char *last = got > 0 ? memrchr(lines->items, '\n', (size_t)got) : NULL;
    lines->count = last ? (size_t)(last + 1 - lines->items) : 0;
    map->read_size += lines->count;
}

void map_file_prepend(const struct map_file *map, const char_vector *lines)
{
    /* Its folder may be another user's, who could have put a link to some other file there. */
    AUTO(map_file_close)
    struct map_file same = {.fd = open(map->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    struct stat status;
    AUTO_FREE char_vector all = {0};
    if (fstat(same.fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1) {
        map_file_read(&same, &all);
        if (pwrite(same.fd, all.items, all.count, (off_t)lines->count) == (ssize_t)all.count)
            (void)!pwrite(same.fd, lines->items, lines->count, 0);
    }
}

void map_file_remove(const struct map_file *map)
{
    if (!map_file_exists(map) || unlink(map->path) != 0)
        return;
    const char *number = strrchr(map->path, '-');
    struct map_file list = *map;
    AUTO_FREE char *path = list.path =
        string_format("%.*sinfo%s", (int)(number - map->path), map->path, number);
    if (map_file_exists(&list))
        unlink(path);
}
