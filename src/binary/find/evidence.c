#include "binary/find/evidence.h"

#include "io/file.h"

#define NO_ID_FOR_IT "the recording, which has no build id for it"

static bool is_after_recording(struct timespec time, const struct search_options *options)
{
    return options->recording_modified_ns && file_time_ns(time) > options->recording_modified_ns;
}

/* Devices are not compared: btrfs and overlays give stat another than they give perf. */
bool evidence_of_same_inode(const struct elf_file *file, const struct file_identity *recorded,
                            const struct search_options *options)
{
    if (!recorded->inode || file_inode_number(recorded->inode) != file_inode_number(file->status.st_ino))
        return false;
    /* Machines that were set up alike share their inode numbers. */
    return recorded->generation && file->generation ? recorded->generation == file->generation
                                                    : !options->other_host;
}

bool evidence_of_later_write(const struct elf_file *file, const struct search_options *options)
{
    return is_after_recording(file->status.st_mtim, options);
}

struct verdict evidence_weigh(const struct elf_file *file, const struct file_identity *recorded,
                              const struct search_options *options)
{
    const bool is_same_inode = evidence_of_same_inode(file, recorded, options);
    if (options->other_host && !is_same_inode)
        return (struct verdict){FINDING_FILE_FROM_OTHER_HOST};
    if ((options->same_host || is_same_inode) && evidence_of_later_write(file, options))
        return (struct verdict){FINDING_FILE_REFUSED, "was modified after " NO_ID_FOR_IT};

    /* mv and cp -p keep a file's modification time. chmod and a new link change this one too. */
    const bool was_touched = is_after_recording(file->status.st_ctim, options);
    if (is_same_inode || !recorded->inode)
        return (struct verdict){was_touched && (is_same_inode || options->same_host) ? FINDING_FILE_DOUBTFUL
                                                                                     : FINDING_NONE};
    if (was_touched && options->same_host)
        return (struct verdict){FINDING_FILE_REFUSED, "was put there after " NO_ID_FOR_IT};
    if (recorded->device == file->status.st_dev)
        return (struct verdict){FINDING_FILE_REFUSED, "is another inode than the one in " NO_ID_FOR_IT};
    return (struct verdict){FINDING_FILE_DOUBTFUL};
}
