#include "binary/find/by_name.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <sys/auxv.h>

#include "binary/find/directory_index.h"
#include "binary/find/evidence.h"
#include "io/file.h"

#define DELETED_SUFFIX " (deleted)"
#define MEMFD_PREFIX "/memfd:"

static struct elf_file *open_image(const struct wanted_file *wanted, const char *path)
{
    return wanted->member.name ? elf_file_open_within(path, wanted->member.offset, wanted->member.size)
                               : elf_file_open(path);
}

static struct elf_file *open_under(const struct search *search, const char *root)
{
    AUTO_FREE char *path = string_format("%s%s", root, search->path);
    return search->path[0] == '/' ? open_image(search->wanted, path) : NULL;
}

static bool is_same_inode(const struct wanted_file *wanted, const struct elf_file *file)
{
    return file && evidence_of_same_inode(file, &wanted->identity, wanted->options);
}

bool wanted_file_is_in_place(const struct wanted_file *wanted)
{
    struct elf_file *file = open_image(wanted, wanted->path);
    const bool is_in_place = is_same_inode(wanted, file);
    elf_file_free(file);
    return is_in_place;
}

/* Every process that loads a library in this way makes an inode of its own. */
static bool is_memfd(const struct search *search)
{
    return text_starts_with(search->path, MEMFD_PREFIX);
}

static void doubt(struct search *search, enum finding_code code)
{
    search->set->doubt = (struct finding){.code = code, .subject = code ? search->path : NULL};
}

static void refuse_for(struct search *search, enum finding_code code)
{
    if (!search->set->refusal.code)
        search->set->refusal = (struct finding){.code = code, .subject = search->path};
}

/* ---- By inode ---- */

/* Whatever build id perf found at the path, it is this file's that counts. */
static bool take_if_it_ran(struct search *search, struct elf_file *file)
{
    const bool ran = is_same_inode(search->wanted, file) && !evidence_of_later_write(file, search->options);
    if (ran) {
        search->build_id = file->build_id;
        search_take(search, file);
    } else {
        elf_file_free(file);
    }
    return ran;
}

/* map_files reaches even a deleted file or a memfd, but takes privileges and has no debug file beside it. */
static bool take_from_process(struct search *search, const struct mapper *mapper,
                              const struct live_process *live)
{
    AUTO_FREE char *path = string_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapper->process.pid,
                                         mapper->start, mapper->end);
    return (*live->root && take_if_it_ran(search, open_under(search, live->root))) ||
           take_if_it_ran(search, open_image(search->wanted, path));
}

/* Also notes the root of a container, in which the rest of the search is then made. */
static bool take_from_processes(struct search *search, bool by_inode)
{
    const struct mapper *mappers = search->wanted->mappers;
    for (const struct mapper *mapper = mappers; mapper < mappers + COUNT_OF(search->wanted->mappers);
         mapper++) {
        struct live_process live;
        if (!live_process_find(&mapper->process, search->options, &live))
            continue;
        if (!*search->root)
            search->root = arena_string(&search->set->arena, live.root);
        return by_inode && take_from_process(search, mapper, &live);
    }
    return false;
}

static bool take_moved_inode(struct search *search)
{
    if (*search->root && take_if_it_ran(search, open_under(search, search->root)))
        return true;
    struct elf_file *file;
    for (size_t rank = 0; (file = directory_index_open_inode(search->options->directory_index,
                                                             search->wanted->identity.inode, rank));
         rank++)
        if (take_if_it_ran(search, file))
            return true;
    return false;
}

/* ---- By name ---- */

static void offer(struct search *search, struct elf_file *file)
{
    const struct wanted_file *wanted = search->wanted;
    if (file && wanted->id_origin == ID_OF_RIVAL && !search->set->owned.count &&
        build_id_equal(&file->build_id, &wanted->build_id))
        search_refuse(search, file,
                      "is one of several files that ran at this path, and nothing shows it to be this one");
    else
        search_consider(search, file);
}

static void try_binary_dirs(struct search *search)
{
    const struct wanted_file *wanted = search->wanted;
    const char *name = path_base_name(search->path + (is_memfd(search) ? strlen(MEMFD_PREFIX) : 0));
    struct arena *arena = &search->set->arena;
    vector_each (directory, &search->options->binary_dirs) {
        if (!search_is_complete(search))
            offer(search, open_image(wanted, arena_format(arena, "%s/%s", *directory, search->path)));
        if (!search_is_complete(search))
            offer(search, open_image(wanted, arena_format(arena, "%s/%s", *directory, name)));
    }
}

static void note_absence(struct search *search, const char *root)
{
    const char *cause = errno == ENOEXEC  ? "is not an ELF file"
                        : errno == EACCES ? "may not be read"
                                          : "was not found";
    struct file_set *set = search->set;
    if (is_memfd(search))
        set->absence =
            (struct finding){.code = FINDING_MEMFD_ABSENT, .subject = search->path + strlen(MEMFD_PREFIX)};
    else if (!set->absence.code)
        set->absence = (struct finding){.code = FINDING_FILE_ABSENT,
                                        .subject = arena_format(&set->arena, "%s%s", root, search->path),
                                        .detail = cause};
}

/* Unless the root is the user's, a file here may be an unrelated one of the same name. */
static void try_recorded_path(struct search *search, const char *root)
{
    const bool is_vouched_for =
        search->build_id.size || search->set->owned.count || root == search->options->symfs;
    if (search_is_complete(search) || (search->options->is_for_archive && !is_vouched_for))
        return;
    struct elf_file *file = open_under(search, root);
    if (!file) {
        note_absence(search, root);
        return;
    }
    struct verdict verdict = {0};
    if (!is_vouched_for)
        verdict =
            search->was_deleted
                ? (struct verdict){FINDING_FILE_REFUSED,
                                   "was replaced while it ran, and the recording has no build id for it",
                                   true}
                : evidence_weigh(file, &search->wanted->identity, search->options);
    if (verdict.code == FINDING_FILE_REFUSED && search->wanted->id_origin != ID_OF_RIVAL) {
        search_refuse(search, file, "%s", verdict.reason);
    } else if (verdict.code == FINDING_FILE_REFUSED) {
        search_refuse(search, file, "is another file than this one of several that ran at that path");
    } else if (verdict.is_refusal) {
        refuse_for(search, verdict.code);
        elf_file_free(file);
    } else {
        const bool had_image = search->set->image;
        offer(search, file);
        if (!had_image && search->set->image)
            doubt(search, verdict.code);
    }
}

/* The kernel maps the whole file of the vdso, whose section headers come last. */
static struct elf_file *open_own_vdso(void)
{
    const uint8_t *start = (const uint8_t *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (!start)
        return NULL;
    const ElfW(Ehdr) *header = (const void *)start;
    const size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_copy_of((struct bytes){start, size}, "this kernel's vdso");
}

/* It comes last, so that the names of the file that ran can still show it to be another build. */
static void try_program(struct search *search)
{
    const char *path = search->options->program;
    struct elf_file *file = path && !search_is_complete(search) ? elf_file_open(path) : NULL;
    if (file && (search->build_id.size ? build_id_equal(&search->build_id, &file->build_id)
                                       : text_equal(path_base_name(path), path_base_name(search->path))))
        offer(search, file);
    else
        elf_file_free(file);
}

static void try_names(struct search *search)
{
    try_binary_dirs(search);
    if (text_equal(search->path, "[vdso]")) {
        if (search->build_id.size || search->options->same_kernel)
            search_consider(search, open_own_vdso());
    } else if (search->path[0] == '/') {
        try_recorded_path(search, search->root);
        if (*search->root && search->build_id.size)
            try_recorded_path(search, "");
        try_program(search);
    }
}

/* ---- Which build ran ---- */

/* Whether perf took the id from a file that lay at the path all along, and yet is not the inode that ran. */
static bool is_id_of_bystander(const struct search *search, const struct elf_file *at_path)
{
    return at_path && search->wanted->id_origin == ID_FROM_PATH && !search->options->other_host &&
           build_id_equal(&at_path->build_id, &search->build_id) &&
           !evidence_of_later_write(at_path, search->options) &&
           !evidence_of_later_arrival(at_path, search->options);
}

/* cp -p over a file keeps its inode and sets its time back. */
static bool is_as_it_ran(const struct search *search, const struct elf_file *in_place)
{
    return (search->build_id.size && build_id_equal(&in_place->build_id, &search->build_id)) ||
           !evidence_weigh(in_place, &search->wanted->identity, search->options).is_refusal;
}

/* For when perf's id may not be of what ran. Only a file that the user gave, or the container's, will do. */
static bool take_vouched_for(struct search *search, enum finding_code otherwise)
{
    search->build_id = (struct build_id){0};
    try_binary_dirs(search);
    if (!search->set->owned.count && *search->root)
        search_consider(search, open_under(search, search->root));
    if (!search->set->owned.count && search->wanted->build_id.size)
        search_consider(search, directory_index_open_build(search->options->directory_index,
                                                           &search->wanted->build_id, 0));
    if (!search->set->owned.count)
        refuse_for(search, otherwise);
    return search->set->owned.count;
}

static void search_recorded(struct search *search)
{
    const struct wanted_file *wanted = search->wanted;
    const bool by_inode = wanted->identity.inode;
    struct elf_file *at_path = by_inode ? open_under(search, "") : NULL;
    const bool is_in_place = is_same_inode(wanted, at_path);
    const bool is_doubtful = !is_in_place && is_id_of_bystander(search, at_path);
    const bool is_the_rival = is_in_place && wanted->has_rivals && is_as_it_ran(search, at_path);
    elf_file_free(at_path);

    const bool is_proven = (is_the_rival && take_if_it_ran(search, open_under(search, ""))) ||
                           take_from_processes(search, by_inode && !is_in_place) ||
                           (by_inode && !is_in_place && take_moved_inode(search));
    if (is_doubtful && !is_proven && !take_vouched_for(search, FINDING_FILE_DOUBTFUL))
        return;
    try_names(search);
    if (!is_proven && wanted->has_rivals && !is_memfd(search))
        doubt(search, FINDING_FILE_DOUBTFUL);
    else if (search->options->is_for_archive && !wanted->build_id.size)
        doubt(search, FINDING_FILE_UNPROVEN);
}

void search_by_name(struct search *search)
{
    const struct wanted_file *wanted = search->wanted;
    search->was_deleted = text_ends_with(wanted->path, DELETED_SUFFIX);
    search->path = arena_copy(&search->set->arena, wanted->path,
                              strlen(wanted->path) - (search->was_deleted ? strlen(DELETED_SUFFIX) : 0));
    search->build_id = wanted->id_origin == ID_OF_RIVAL ? (struct build_id){0} : wanted->build_id;
    if (wanted->is_named_by_user)
        search_try(search, "%s", wanted->path);
    else if (wanted->was_rewritten)
        take_vouched_for(search, FINDING_FILE_REWRITTEN);
    else
        search_recorded(search);
}
