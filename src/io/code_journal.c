#include "io/code_journal.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

int code_journal_create(void)
{
    const int fd = memfd_create("code journal", MFD_CLOEXEC);
    if (fd < 0)
        return 0;
    /* It must not take the number of a standard stream that happens to be closed. */
    const int moved = fcntl(fd, F_SETFL, O_APPEND) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : 0;
    close(fd);
    return MAX(moved, 0);
}

void code_journal_clear(int fd)
{
    if (fd)
        (void)!ftruncate(fd, 0);
}

void code_journal_append(int fd, struct journal_entry entry, const char *text)
{
    /* One call, so that the entries of two writers do not mix. Without one, names only lose their times. */
    const struct iovec parts[] = {{&entry, sizeof entry}, {(void *)text, entry.text_size}};
    if (fd)
        (void)!writev(fd, parts, COUNT_OF(parts));
}

bool code_journal_peek(int fd, uint64_t offset, struct journal_entry *entry)
{
    return fd && pread(fd, entry, sizeof *entry, (off_t)offset) == sizeof *entry;
}

bool code_journal_take(int fd, uint64_t *offset, struct journal_entry entry, char_vector *text)
{
    text->count = 0;
    vector_reserve(text, (size_t)entry.text_size + 1);
    if (pread(fd, text->items, entry.text_size, (off_t)(*offset + sizeof entry)) != (ssize_t)entry.text_size)
        return false;
    text->items[text->count = entry.text_size] = '\0';
    *offset += sizeof entry + entry.text_size;
    return true;
}
