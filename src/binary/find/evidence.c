#include "binary/find/evidence.h"

#include <dirent.h>

#include "base/text.h"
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

bool evidence_of_later_arrival(const struct elf_file *file, const struct search_options *options)
{
    return is_after_recording(file->status.st_ctim, options);
}

/* A package manager replaces a file, and never writes into it. */
static bool is_of_package(const char *path)
{
    return (text_starts_with(path, "/usr/") && !text_starts_with(path, "/usr/local/")) ||
           text_starts_with(path, "/lib") || text_starts_with(path, "/bin/") ||
           text_starts_with(path, "/sbin/");
}

struct links {
    bool as_this_build, as_another;
};

/* perf files each link in its cache under the build id that the file then had. */
static void find_links(const struct elf_file *file, const char *parent, const char *cache,
                       struct links *links)
{
    if (!parent || !*parent)
        return;
    AUTO_FREE char *folder = string_format("%s%s%s", parent, cache, file->path);
    DIR *ids = opendir(folder);
    shortage_check();
    if (!ids)
        return;
    const struct build_id_text id = build_id_format(&file->build_id);
    for (const struct dirent *entry; (entry = readdir(ids));) {
        AUTO_FREE char *link = string_format("%s/%s/elf", folder, entry->d_name);
        struct stat status;
        if (stat(link, &status) == 0 && status.st_ino == file->status.st_ino &&
            status.st_dev == file->status.st_dev)
            *(text_starts_with(entry->d_name, id.hex) ? &links->as_this_build : &links->as_another) = true;
    }
    closedir(ids);
}

/* perf sets that variable for the programs that it runs, but does not heed it. */
static bool was_linked_only_as_another_build(const struct elf_file *file)
{
    struct links links = {0};
    find_links(file, getenv("PERF_BUILDID_DIR"), "", &links);
    find_links(file, getenv("HOME"), "/.debug", &links);
    return links.as_another && !links.as_this_build;
}

/*
 * cp -p writes into a file and puts its time back, so that only the time of its status moves. That also moves
 * when a later perf record links the file into its cache.
 */
static bool may_be_overwritten(const struct elf_file *file, const struct search_options *options)
{
    return evidence_of_later_arrival(file, options) && !is_of_package(file->path) &&
           (file->status.st_nlink == 1 || was_linked_only_as_another_build(file));
}

struct verdict evidence_weigh(const struct elf_file *file, const struct file_identity *recorded,
                              const struct search_options *options)
{
    const bool is_same_inode = evidence_of_same_inode(file, recorded, options);
    if (options->other_host && !is_same_inode)
        return (struct verdict){FINDING_FILE_FROM_OTHER_HOST, .is_refusal = recorded->inode != 0};
    if ((options->same_host || is_same_inode) && evidence_of_later_write(file, options))
        return (struct verdict){FINDING_FILE_REFUSED, "was modified after " NO_ID_FOR_IT, true};
    if (is_same_inode || !recorded->inode)
        return (is_same_inode || options->same_host) && may_be_overwritten(file, options)
                   ? (struct verdict){FINDING_FILE_DOUBTFUL, .is_refusal = true}
                   : (struct verdict){0};
    if (evidence_of_later_arrival(file, options) && options->same_host)
        return (struct verdict){FINDING_FILE_REFUSED, "was put there after " NO_ID_FOR_IT, true};
    if (recorded->device == file->status.st_dev)
        return (struct verdict){FINDING_FILE_REFUSED, "is another inode than the one in " NO_ID_FOR_IT, true};
    return (struct verdict){FINDING_FILE_DOUBTFUL, .is_refusal = true};
}
