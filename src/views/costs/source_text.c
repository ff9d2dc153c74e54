#include "views/costs/source_text.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "io/file.h"

enum { LARGEST_SOURCE_BYTES = 64 << 20, TAB_COLUMNS = 8, LINES_OF_A_HEAD = 3 };

/* Through one whole file, which may have any number of functions. */
enum { MOST_SEARCHES = 100 };

/* Tries the longest tail of the path first, since "util.c" alone may be another file. The caller frees it. */
static char *locate(const struct source_search *search, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
        vector_each (directory, &search->directories) {
            char *candidate = string_format("%s/%s", *directory, tail + (*tail == '/'));
            if (file_is_regular(candidate))
                return candidate;
            free(candidate);
        }
    }
    return string_format("%s", path);
}

/* No later than the recording, nor than the program as it now is, should that still be here. */
static void date_modules(struct sources *sources)
{
    const struct profile *profile = sources->profile;
    const int64_t recorded_ns = sources->search->recorded_ns ? sources->search->recorded_ns : INT64_MAX;
    vector_push(&sources->built_ns, recorded_ns);
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++) {
        struct stat status;
        if (stat(profile_text(profile, profile->modules.items[id].path), &status) != 0)
            continue;
        const string_id name = string_intern(&sources->modules, module_name(profile, id));
        if (name == sources->built_ns.count)
            vector_push(&sources->built_ns, recorded_ns);
        if (name)
            sources->built_ns.items[name] = MIN(sources->built_ns.items[name], file_time_ns(status.st_mtim));
    }
}

static void note(struct sources *sources, enum finding_code code, const char *path, const char *detail)
{
    findings_add(sources->notes, (struct finding){path, detail, .code = code});
}

/* The files under /proc call themselves regular and empty. */
static void read_file(struct sources *sources, const struct caption *function, struct source_file *file)
{
    AUTO_FREE char *path = locate(sources->search, function->file);
    struct stat status;
    const char *problem = stat(path, &status) != 0   ? errno == EACCES ? "may not be read" : "is missing"
                          : !S_ISREG(status.st_mode) ? "is not a regular file"
                          : !status.st_size          ? "is empty"
                          : status.st_size > LARGEST_SOURCE_BYTES ? "is larger than the limit of 64 MiB"
                          : !file_read_text(path, &file->text)    ? "may not be read"
                                                                  : NULL;
    if (problem) {
        note(sources, FINDING_SOURCE_ABSENT, function->file, problem);
        return;
    }
    char *rest =
        file->text.items +
        (text_starts_with(file->text.items, UTF8_BYTE_ORDER_MARK) ? strlen(UTF8_BYTE_ORDER_MARK) : 0);
    for (char *line; (line = text_next_line(&rest, file->text.items + file->text.count));)
        vector_push(&file->lines, line);
    if (!sources->built_ns.count)
        date_modules(sources);
    if (file_time_ns(status.st_mtim) >
        sources->built_ns.items[string_find(&sources->modules, function->module)])
        note(sources, FINDING_SOURCE_CHANGED, function->file, "is newer than the program");
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool has_word(const char *line, const char *word)
{
    for (const char *at = line; (at = strstr(at, word)); at++)
        if ((at == line || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(word)]))
            return true;
    return false;
}

/* Macros make functions whose names are nowhere in the text, so only a name that is elsewhere is evidence. */
static bool has_moved(struct source_file *file, const struct caption *function)
{
    const char *name = function->function + strlen(function->function);
    while (name > function->function && is_word_byte(name[-1]))
        name--;
    if (!function->line || !*name || isdigit((unsigned char)*name) || strpbrk(function->function, " ."))
        return false;
    const size_t head = function->line - 1;
    for (size_t line = head; line < MIN(head + LINES_OF_A_HEAD, file->lines.count); line++)
        if (has_word(file->lines.items[line], name))
            return false;
    if (file->searches++ >= MOST_SEARCHES)
        return false;
    vector_each (line, &file->lines)
        if (has_word(*line, name))
            return true;
    return false;
}

const struct source_file *sources_find(struct sources *sources, const struct caption *function,
                                       uint32_t last_line)
{
    static const struct source_file none;
    const string_id id = string_intern(&sources->paths, function->file);
    if (!id)
        return &none;
    if (id > sources->files.count) {
        vector_push(&sources->files, memory_new(1, sizeof(struct source_file)));
        read_file(sources, function, *vector_last(&sources->files));
    }
    struct source_file *file = sources->files.items[id - 1];
    if (file->lines.count && last_line > file->lines.count)
        note(sources, FINDING_SOURCE_CHANGED, function->file, "ends before a line that ran");
    else if (has_moved(file, function))
        note(sources, FINDING_SOURCE_CHANGED, function->file,
             "has a function at another line than the program");
    return file;
}

void sources_free(struct sources *sources)
{
    vector_each (file, &sources->files) {
        vector_free(&(*file)->text);
        vector_free(&(*file)->lines);
        free(*file);
    }
    vector_free(&sources->files);
    string_table_free(&sources->paths);
    string_table_free(&sources->modules);
    vector_free(&sources->built_ns);
}

char *source_line(const struct source_file *file, uint32_t line)
{
    char_vector text = {0};
    for (const char *at = line - 1 < file->lines.count ? file->lines.items[line - 1] : ""; *at; at++)
        do
            vector_push(&text, *at == '\t' ? ' ' : *at);
        while (*at == '\t' && text.count % TAB_COLUMNS);
    vector_push(&text, '\0');
    return text.items;
}
