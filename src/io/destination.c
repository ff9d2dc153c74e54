#include "io/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "io/file.h"

enum { MOST_LINKS = 40, MOST_NAMES_TRIED = 1000, MODE_BITS = 07777 };

char *path_follow_links(const char *path)
{
    char *current = string_format("%s", path);
    char link[PATH_MAX];
    ssize_t length;
    for (int i = 0; (length = readlink(current, link, sizeof link)) > 0; i++) {
        AUTO_FREE char *directory = path_directory(current);
        free(current);
        if (i == MOST_LINKS)
            return NULL;
        current = link[0] == '/' ? string_copy(link, (size_t)length)
                                 : string_format("%s/%.*s", directory, (int)length, link);
    }
    return current;
}

static bool fail_with(const struct destination *destination, int cause, struct error *error)
{
    return FAIL(error, "cannot write %s: %s", destination->name, strerror(cause));
}

/* Creates the draft under a hidden name beside the target or, if it is open already, gives it such a name. */
static bool name_draft(struct destination *destination)
{
    char own[sizeof "/proc/self/fd/2147483647"], *path = destination->draft_path;
    snprintf(own, sizeof own, "/proc/self/fd/%d", destination->fd);
    const char *target = destination->target, *slash = strrchr(target, '/');
    errno = EEXIST;
    for (int i = 0; i < MOST_NAMES_TRIED && errno == EEXIST; i++) {
        snprintf(path, sizeof destination->draft_path, "%.*s.perfconv-%d-%d",
                 slash ? (int)(slash + 1 - target) : 0, target, getpid(), i);
        if (destination->fd >= 0
                ? linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0
                : (destination->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0)
            return true;
    }
    *path = '\0';
    return false;
}

static void discard_draft(struct destination *destination)
{
    if (*destination->draft_path)
        unlink(destination->draft_path);
    *destination->draft_path = '\0';
}

static void open_draft(struct destination *destination, const struct stat *old)
{
    AUTO_FREE char *directory = path_directory(destination->target);
    /* Only through /proc can such a file be given a name without privileges. */
    if (access("/proc/self/fd", X_OK) == 0)
        destination->fd = open(directory, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    shortage_check();
    if (destination->fd < 0)
        name_draft(destination);
    shortage_check();
    if (!old)
        return;
    destination->is_copied = destination->fd < 0 || fchown(destination->fd, old->st_uid, old->st_gid) != 0 ||
                             fchmod(destination->fd, old->st_mode & MODE_BITS) != 0;
    if (destination->fd < 0)
        destination->fd = file_open_temporary();
}

bool destination_open(struct destination *destination, const char *path, bool in_place, struct error *error)
{
    *destination = (struct destination){
        -1, string_format("%s", text_equal(path, "-") ? "standard output" : path), .old_bytes = -1};
    shortage_check();
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout"))
        destination->fd = dup(STDOUT_FILENO);
    else if (text_equal(path, "/dev/stderr"))
        destination->fd = dup(STDERR_FILENO);
    else if (in_place || (exists && !S_ISREG(status.st_mode)) || text_starts_with(path, "/dev/fd/"))
        destination->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    else if ((destination->target = path_follow_links(path)))
        open_draft(destination, exists ? &status : NULL);
    else
        errno = ELOOP;
    return destination->fd >= 0 || fail_with(destination, errno, error);
}

bool destination_finish(struct destination *destination)
{
    shortage_check();
    /* A file server reports its failures as a descriptor is closed, and a draft needs its own for longer. */
    const int closed = destination->target ? dup(destination->fd) : destination->fd;
    destination->fd = destination->target ? destination->fd : -1;
    return closed >= 0 && close(closed) == 0;
}

static bool copy_whole(int from, int to)
{
    ssize_t sent = lseek(to, 0, SEEK_SET);
    off_t offset = 0;
    while (sent >= 0 && (sent = sendfile(to, from, &offset, INT_MAX)) > 0)
        continue;
    return sent == 0 && ftruncate(to, offset) == 0;
}

static bool overwrite(const char *path, int from)
{
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    const bool is_copied = fd >= 0 && copy_whole(from, fd);
    return (fd < 0 || close(fd) == 0) && is_copied;
}

static bool place_by_copying(struct destination *destination)
{
    const int old = open(destination->target, O_RDONLY | O_CLOEXEC);
    destination->old_bytes = old < 0 ? -1 : file_open_temporary();
    const bool is_saved = destination->old_bytes >= 0 && copy_whole(old, destination->old_bytes);
    if (old >= 0)
        close(old);
    destination->state = is_saved ? OVERWRITTEN : UNPLACED;
    return is_saved && overwrite(destination->target, destination->fd);
}

/* An exchange leaves the old file under the draft's name, from where it can be put back. */
static bool place(struct destination *destination)
{
    if (destination->is_copied)
        return place_by_copying(destination);
    if (!*destination->draft_path && !name_draft(destination))
        return false;
    struct stat status;
    const bool exists = stat(destination->target, &status) == 0 && S_ISREG(status.st_mode);
    if (exists &&
        renameat2(AT_FDCWD, destination->draft_path, AT_FDCWD, destination->target, RENAME_EXCHANGE) == 0)
        destination->state = EXCHANGED;
    else if (rename(destination->draft_path, destination->target) == 0)
        destination->state = exists ? REPLACED : CREATED;
    /* A file that is mounted on, or that is another's in a sticky folder, stays where it is. */
    return destination->state != UNPLACED || (exists && place_by_copying(destination));
}

/* False if the old file is gone for good. */
static bool take_back(struct destination *destination)
{
    switch (destination->state) {
    case CREATED:
        return unlink(destination->target) == 0;
    case EXCHANGED:
        return rename(destination->draft_path, destination->target) == 0;
    case OVERWRITTEN:
        return overwrite(destination->target, destination->old_bytes);
    default:
        return destination->state == UNPLACED;
    }
}

/* Nothing in here may end the program, so nothing allocates. */
bool destinations_commit(struct destination *const *all, size_t count, struct error *error)
{
    sigset_t every, before;
    sigfillset(&every);
    shortage_check();
    pthread_sigmask(SIG_BLOCK, &every, &before);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !all[i]->target || place(all[i]) || fail_with(all[i], errno, error);
    for (size_t i = 0; i < count; i++) {
        if (!ok && all[i]->target && !take_back(all[i])) {
            const struct error cause = *error;
            error_format(error, "%s; %s was replaced all the same", cause.message, all[i]->name);
        }
        discard_draft(all[i]);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = 0;
    return ok;
}

void destination_close(struct destination *destination)
{
    discard_draft(destination);
    if (destination->fd >= 0)
        close(destination->fd);
    if (destination->old_bytes >= 0)
        close(destination->old_bytes);
    free(destination->target);
    free(destination->name);
}
