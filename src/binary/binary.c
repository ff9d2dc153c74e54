#include "binary/binary.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/text.h"
#include "binary/dwarf/lookup.h"
#include "binary/elf/symbols.h"
#include "binary/find/debuginfod.h"
#include "binary/find/evidence.h"
#include "binary/naming.h"

/* Something that is loaded by the first thread that needs it, and then only read. */
struct lazy_part {
    pthread_mutex_t lock;
    atomic_bool is_loaded;
};

struct binary {
    struct wanted_file wanted;

    struct lazy_part files_part;
    struct file_set files;
    segment_vector segments;
    bool is_go;
    struct go_table *go; /* only where there is no DWARF */
    struct finding problem, warning;
    struct binary_identity identity;
    bool has_dwarf;

    struct lazy_part symbols_part; /* its lock also guards the handles in `files` */
    struct symbol_table symbols;

    struct lazy_part variables_part;
    symbol_vector variables;

    /* Inflated DWARF is large, so binary_symbolize takes what binary_prepare left here, and frees it. */
    pthread_mutex_t dwarf_lock;
    bool was_dwarf_opened;
    struct debug_info *prepared_dwarf;
};

struct binary *binary_new(struct wanted_file wanted)
{
    struct binary *binary = memory_new(1, sizeof *binary);
    binary->wanted = wanted;
    binary->wanted.path = string_copy(wanted.path, strlen(wanted.path));
    pthread_mutex_init(&binary->files_part.lock, NULL);
    pthread_mutex_init(&binary->symbols_part.lock, NULL);
    pthread_mutex_init(&binary->variables_part.lock, NULL);
    pthread_mutex_init(&binary->dwarf_lock, NULL);
    return binary;
}

void binary_free(struct binary *binary)
{
    if (!binary)
        return;
    debug_info_free(binary->prepared_dwarf);
    symbol_table_free(&binary->symbols);
    vector_free(&binary->variables);
    go_table_free(binary->go);
    vector_free(&binary->segments);
    file_set_free(&binary->files);
    pthread_mutex_destroy(&binary->files_part.lock);
    pthread_mutex_destroy(&binary->symbols_part.lock);
    pthread_mutex_destroy(&binary->variables_part.lock);
    pthread_mutex_destroy(&binary->dwarf_lock);
    free((char *)binary->wanted.path);
    free(binary);
}

/* ---- Loading ---- */

static void load_once(struct binary *binary, struct lazy_part *part, void (*load)(struct binary *))
{
    if (atomic_load_explicit(&part->is_loaded, memory_order_acquire))
        return;
    pthread_mutex_lock(&part->lock);
    if (!part->is_loaded)
        load(binary);
    part->is_loaded = true;
    pthread_mutex_unlock(&part->lock);
}

/* The image, else what is left of it. */
static const struct elf_file *main_file(const struct file_set *files)
{
    return files->image ? files->image : files->symbols ? files->symbols : files->dwarf;
}

static void explain(struct binary *binary)
{
    const struct file_set *files = &binary->files;
    const struct elf_file *file = main_file(files);
    if (!file && files->refusal.code) {
        binary->problem = binary->warning = files->refusal;
    } else if (!file && text_starts_with(binary->wanted.path, "[vdso")) {
        binary->problem.code = FINDING_VDSO_ABSENT;
    } else if (!file) {
        binary->problem = files->absence.code ? files->absence
                                              : (struct finding){.code = FINDING_FILE_ABSENT,
                                                                 .subject = binary->wanted.path,
                                                                 .detail = "was not found"};
    } else if (file->is_cut_short && !files->symbols) {
        binary->problem = binary->warning = (struct finding){
            .code = FINDING_FILE_CUT_SHORT, .subject = arena_string(&binary->files.arena, file->path)};
    } else if (!files->image) {
        binary->warning = (struct finding){.code = FINDING_ONLY_DEBUG_FILE, .subject = binary->wanted.path};
    } else if (!files->dwarf && files->link_refusal.code) {
        binary->warning = files->link_refusal;
        binary->problem = files->symbols ? (struct finding){0} : binary->warning;
    } else if (!files->symbols) {
        binary->problem.code = FINDING_STRIPPED;
    }
}

static struct binary_identity identify(const struct binary *binary)
{
    const struct elf_file *file = main_file(&binary->files);
    if (!file)
        return (struct binary_identity){.machine = EM_NONE};
    return (struct binary_identity){
        .machine = file->header.e_machine,
        .is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64,
        .is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB,
        .build_id = file->build_id,
        .is_recorded_inode = evidence_of_same_inode(file, &binary->wanted.identity, binary->wanted.options)};
}

/* A mapping outlasts its file's removal, but not cp over it. Package managers do no such thing. */
static void keep_from_overwriting(struct elf_file *file, const struct search_options *options)
{
    const int64_t size = (int64_t)file->contents.size;
    if (!options->copy_budget || text_starts_with(file->path, "/usr/") ||
        text_starts_with(file->path, "/lib"))
        return;
    if (atomic_fetch_sub(options->copy_budget, size) >= size)
        elf_file_copy_in(file);
    else
        atomic_fetch_add(options->copy_budget, size);
}

static void load_files(struct binary *binary)
{
    file_set_find(&binary->files, &binary->wanted);
    vector_each (owned, &binary->files.owned)
        keep_from_overwriting(*owned, binary->wanted.options);
    const struct elf_file *file = main_file(&binary->files);
    if (binary->files.image)
        segments_read(&binary->segments, file);
    else if (file)
        segments_infer(&binary->segments, file);
    for (struct elf_section section = {0}; file && elf_next_section(file->elf, &section);)
        binary->is_go |=
            text_equal(section.name, ".note.go.buildid") || text_ends_with(section.name, ".gopclntab");
    if (binary->is_go && binary->files.image && !binary->files.dwarf)
        binary->go = go_table_open(binary->files.image, &binary->segments);
    explain(binary);
    binary->identity = identify(binary);
    binary->has_dwarf = binary->files.dwarf;
    shortage_check();
}

static const struct file_set *files_of(struct binary *binary)
{
    load_once(binary, &binary->files_part, load_files);
    return &binary->files;
}

static uint64_t function_end(void *cfi, uint64_t elf_vaddr, bool *has_entry)
{
    struct code_range range;
    *has_entry = cfi_function_at(cfi, elf_vaddr, &range);
    return *has_entry ? range.end : cfi_next_function(cfi, elf_vaddr);
}

static void load_symbols(struct binary *binary)
{
    const struct file_set *files = files_of(binary);
    struct symbol_sources sources = {files->image, files->symbols, .function_end = function_end,
                                     .context = binary_cfi(binary)};
    if (binary->go && !files->symbols)
        go_table_symbols(binary->go, &sources.others);
    symbol_table_load(&binary->symbols, &sources);
    vector_free(&sources.others);
    cfi_free(sources.context);
    shortage_check();
}

static const struct symbol_table *symbols_of(struct binary *binary)
{
    load_once(binary, &binary->symbols_part, load_symbols);
    return &binary->symbols;
}

static void load_variables(struct binary *binary)
{
    const struct file_set *files = files_of(binary);
    const struct elf_file *file = files->symbols ? files->symbols : files->image;
    pthread_mutex_lock(&binary->symbols_part.lock);
    if (file)
        binary->variables = symbols_of_variables(file, &binary->symbols.arena);
    pthread_mutex_unlock(&binary->symbols_part.lock);
    shortage_check();
}

static struct debug_info *open_dwarf(struct binary *binary, struct workers *workers)
{
    const struct elf_file *file = files_of(binary)->dwarf;
    return file ? debug_info_open(file, binary->wanted.options, workers) : NULL;
}

static struct debug_info *take_dwarf(struct binary *binary, struct workers *workers)
{
    pthread_mutex_lock(&binary->dwarf_lock);
    struct debug_info *dwarf = binary->prepared_dwarf;
    binary->prepared_dwarf = NULL;
    binary->was_dwarf_opened = true;
    pthread_mutex_unlock(&binary->dwarf_lock);
    return dwarf ? dwarf : open_dwarf(binary, workers);
}

void binary_prepare(struct binary *binary, enum name_detail detail, struct workers *workers)
{
    symbols_of(binary);
    if (detail == NAMES_SYMBOLS)
        return;
    pthread_mutex_lock(&binary->dwarf_lock);
    if (!binary->was_dwarf_opened)
        binary->prepared_dwarf = open_dwarf(binary, workers);
    binary->was_dwarf_opened = true;
    pthread_mutex_unlock(&binary->dwarf_lock);
}

/* ---- The image ---- */

struct binary_identity binary_identify(struct binary *binary)
{
    files_of(binary);
    return binary->identity;
}

static uint64_t size_of(const struct elf_file *file)
{
    return file ? file->contents.size : 0;
}

struct binary_likeness binary_likeness(struct binary *binary)
{
    const struct file_set *files = files_of(binary);
    if (!binary->identity.build_id.size)
        return (struct binary_likeness){0};
    return (struct binary_likeness){binary->identity.build_id,
                                    {0},
                                    size_of(files->image),
                                    size_of(files->symbols),
                                    size_of(files->dwarf)};
}

void binary_close(struct binary *binary)
{
    go_table_free(binary->go);
    binary->go = NULL;
    vector_free(&binary->segments);
    file_set_close(&binary->files);
}

const segment_vector *binary_segments(struct binary *binary)
{
    files_of(binary);
    return &binary->segments;
}

bool binary_vaddr_of_offset(struct binary *binary, uint64_t file_offset, uint64_t *elf_vaddr)
{
    files_of(binary);
    const struct segment *segment = segments_at_offset(&binary->segments, file_offset);
    if (segment)
        *elf_vaddr = file_offset - segment->file_offset + segment->elf_vaddr;
    return segment;
}

bool binary_offset_of_vaddr(struct binary *binary, uint64_t elf_vaddr, uint64_t *file_offset)
{
    files_of(binary);
    const struct segment *segment = segments_at_vaddr(&binary->segments, elf_vaddr);
    if (segment)
        *file_offset = elf_vaddr - segment->elf_vaddr + segment->file_offset;
    return segment;
}

struct bytes binary_code(struct binary *binary, uint64_t elf_vaddr)
{
    const struct elf_file *image = files_of(binary)->image;
    return image ? segments_bytes(&binary->segments, image, elf_vaddr) : (struct bytes){0};
}

bool binary_holds_code(struct binary *binary, uint64_t file_offset, uint64_t size)
{
    enum { PAGE_BYTES = 4096 };
    files_of(binary);
    const struct segment *segment = segments_at_offset(&binary->segments, file_offset);
    return segment && segment->is_executable &&
           size < segment->size - (file_offset - segment->file_offset) + PAGE_BYTES;
}

struct cfi *binary_cfi(struct binary *binary)
{
    const struct file_set *files = files_of(binary);
    return cfi_new(files->image, &binary->segments, files->dwarf ? files->dwarf : files->symbols, binary->go);
}

/* ---- Names ---- */

const struct symbol *binary_symbol_at(struct binary *binary, uint64_t elf_vaddr)
{
    return symbol_table_at(symbols_of(binary), elf_vaddr);
}

const struct symbol *binary_variable_at(struct binary *binary, uint64_t elf_vaddr)
{
    load_once(binary, &binary->variables_part, load_variables);
    return symbol_holding(&binary->variables, elf_vaddr);
}

bool binary_find_symbol(struct binary *binary, const char *name, uint64_t *elf_vaddr)
{
    const struct file_set *files = files_of(binary);
    const struct elf_file *file = files->symbols ? files->symbols : files->image;
    pthread_mutex_lock(&binary->symbols_part.lock);
    const bool found = file && symbol_find_in_file(file, name, elf_vaddr);
    pthread_mutex_unlock(&binary->symbols_part.lock);
    return found;
}

void binary_symbolize(struct binary *binary, struct symbolize_request request, struct symbolization *result)
{
    const struct symbol_table *symbols = symbols_of(binary);
    struct debug_info *dwarf = request.detail == NAMES_SYMBOLS ? NULL : take_dwarf(binary, request.workers);
    struct inline_lookup *lookup = dwarf ? inline_lookup_run(dwarf, symbols, request) : NULL;
    name_addresses(
        (struct name_sources){symbols, lookup, binary->go, binary->is_go ? DIALECT_GO : DIALECT_NATIVE},
        request, result);

    if (lookup)
        findings_add(&result->findings, inline_lookup_finding(lookup, binary->wanted.path));
    if (binary->go && request.detail != NAMES_SYMBOLS && go_table_lacks_inlines(binary->go))
        findings_add(&result->findings,
                     (struct finding){.code = FINDING_GO_INLINES_UNREADABLE, .subject = binary->wanted.path});
    inline_lookup_free(lookup);
    debug_info_free(dwarf);
    shortage_check();
}

void binary_findings(struct binary *binary, struct findings *findings)
{
    files_of(binary);
    findings_add(findings, binary->warning);
    if (binary->identity.machine != EM_NONE)
        findings_add(findings, binary->files.doubt);
    if (!binary->has_dwarf && binary->wanted.options->debuginfod)
        findings_add(findings, debuginfod_problem());
}

struct finding binary_problem(struct binary *binary)
{
    files_of(binary);
    return binary->problem;
}
