#include "binary/demangle/demangle.h"

#include <pthread.h>
#include <setjmp.h>

#include "base/text.h"
#include "binary/demangle/long_lists.h"
#include "binary/demangle/ocaml.h"
#include "binary/demangle/short.h"

/* A mangled name can refer back to its own parts, so a short one may stand for gigabytes. */
enum {
    DEMANGLED_ALLOWANCE_BYTES = 64 * 1024,
    MOST_EXPANSION = 64,
    MAX_D_BACK_REFERENCES = 36,
    MAX_D_BYTES = 8192
};

/*
 * libiberty keeps a C++ name's parts on the stack, with a slot for each pair of a template and a reference to
 * a parameter. What passes the first two limits gets a thread with a larger stack, of which it touches
 * little.
 */
enum { USUAL_CXX_BYTES = 8192, USUAL_CXX_PAIRS = 32768, MAX_CXX_BYTES = 64 * 1024, MAX_CXX_PAIRS = 1 << 22 };
enum { LARGE_STACK_BYTES = 512 << 20, LONGEST_PLAIN_LIST = 500 };

static size_t most_demangled_bytes(const char *symbol)
{
    return MAX(DEMANGLED_ALLOWANCE_BYTES, MOST_EXPANSION * strlen(symbol));
}

static size_t count_of(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

/* Cuts off one clone suffix, if the symbol ends with one. */
static bool cut_clone_suffix(char *symbol, size_t *length)
{
    static const char *const suffixes[] = {".cold", ".part",   ".isra",  ".constprop",   ".lto_priv",
                                           ".llvm", ".__uniq", ".clone", ".specialized", ".localalias"};
    size_t end = *length;
    while (end > 0 && symbol[end - 1] >= '0' && symbol[end - 1] <= '9')
        end--;
    if (end < *length && (end == 0 || symbol[--end] != '.'))
        return false;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const size_t size = strlen(suffixes[i]);
        if (end > size && memcmp(symbol + end - size, suffixes[i], size) == 0) {
            *length = end - size;
            symbol[*length] = '\0';
            return true;
        }
    }
    return false;
}

struct collector {
    char_vector *text;
    size_t most_bytes;
    jmp_buf too_long;
    struct long_lists_storage *storage;
};

static void collect(const char *piece, size_t length, void *context)
{
    struct collector *collector = context;
    if (collector->text->count + length > collector->most_bytes)
        longjmp(collector->too_long, 1); /* there is no other way to stop a demangler */
    if (length)                          /* an empty piece may be NULL */
        vector_append(collector->text, piece, length);
}

static int fold_long_lists(const char *symbol, int options, demangle_callbackref callback, void *collector)
{
    return !(options & DMGL_PARAMS) &&
           demangle_with_long_lists(symbol, ((struct collector *)collector)->storage, callback, collector);
}

typedef int demangler(const char *symbol, int options, demangle_callbackref callback, void *context);

static bool run_demangler(demangler *run, const char *symbol, int options, char_vector *text,
                          struct long_lists_storage *storage)
{
    struct collector collector = {text, most_demangled_bytes(symbol), .storage = storage};
    text->count = 0;
    if (setjmp(collector.too_long))
        return false;
    return run(symbol, options, collect, &collector) && text->count > 0;
}

struct cxx_task {
    const char *symbol;
    int options;
    char_vector *text;
    bool succeeded;
};

static void *run_cxx_task(void *argument)
{
    struct cxx_task *task = argument;
    /* libiberty's own limit is 1024 bytes, which ordinary template code exceeds. */
    task->succeeded = run_demangler(cplus_demangle_v3_callback, task->symbol,
                                    task->options | DMGL_NO_RECURSE_LIMIT, task->text, NULL);
    struct long_lists_storage storage = {0};
    if (!task->succeeded && strlen(task->symbol) > LONGEST_PLAIN_LIST)
        task->succeeded = run_demangler(fold_long_lists, task->symbol, task->options, task->text, &storage);
    free(storage.tree);
    free(storage.links);
    return NULL;
}

static size_t count_template_pairs(const char *symbol)
{
    size_t references = 0;
    for (const char *at = symbol; *at; at++)
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    return count_of(symbol, 'I') * references;
}

static bool demangle_cxx(const char *symbol, int options, char_vector *text)
{
    struct cxx_task task = {symbol, options, text};
    const size_t length = strlen(symbol), pairs = count_template_pairs(symbol);
    if (length <= USUAL_CXX_BYTES && pairs <= USUAL_CXX_PAIRS) {
        run_cxx_task(&task);
    } else if (length <= MAX_CXX_BYTES && pairs <= MAX_CXX_PAIRS) {
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        if (pthread_attr_setstacksize(&attributes, LARGE_STACK_BYTES) == 0 &&
            pthread_create(&thread, &attributes, run_cxx_task, &task) == 0)
            pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
    }
    return task.succeeded;
}

/* The length of a D name without its parameters and the qualifiers after them. */
static size_t length_before_parameters(const char *name)
{
    const char *last = strrchr(name, ')');
    if (!last || strchr(last, '.'))
        return strlen(name);
    size_t depth = 0;
    for (const char *at = last; at > name; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0)
            return at[-1] == '!' ? strlen(name) : (size_t)(at - name);
    }
    return strlen(name);
}

static bool demangle_d(const char *symbol, int options, char_vector *text)
{
    if (count_of(symbol, 'Q') > MAX_D_BACK_REFERENCES || strlen(symbol) > MAX_D_BYTES)
        return false;
    AUTO_FREE char *name = dlang_demangle(symbol, options);
    if (!name)
        return false;
    const size_t length = options & DMGL_PARAMS ? strlen(name) : length_before_parameters(name);
    vector_append(text, name, length);
    return length <= most_demangled_bytes(symbol);
}

static bool demangle_any(const char *symbol, int options, char_vector *text)
{
    if (text_starts_with(symbol, "_D"))
        return demangle_d(symbol, options, text);
    if (demangle_ocaml(symbol, text))
        return true;
    if (symbol[0] != '_')
        return false;
    /* Rust comes first, because its older mangling is valid C++ too. That ends in a hash of 16 digits. */
    if ((symbol[1] != 'Z' || strstr(symbol, "17h")) &&
        run_demangler(rust_demangle_callback, symbol, 0, text, NULL))
        return true;
    if (!demangle_cxx(symbol, options, text))
        return false;
    /* libiberty always prints the parameters of the function around a lambda or a local class. */
    if (!(options & DMGL_PARAMS)) {
        vector_push(text, '\0');
        name_drop_outer_parameters(text->items);
        text->count = strlen(text->items);
    }
    return true;
}

/* The source function's name. A symbol that is not mangled gives `otherwise`, unless that is NULL. */
static char *source_name(const char *symbol, int options, const char *otherwise)
{
    size_t length = strcspn(symbol, "@");
    const char *tag = symbol + length; /* "@plt" or a version */
    AUTO_FREE char *bare = string_copy(symbol, length);
    while (cut_clone_suffix(bare, &length)) {
    }

    char_vector text = {0};
    if (!demangle_any(bare, options, &text)) {
        const char *plain = otherwise ? otherwise : bare;
        text.count = 0;
        vector_append(&text, plain, strlen(plain));
        tag = otherwise ? "" : tag;
    }
    vector_append(&text, tag, strlen(tag) + 1);
    return text.items;
}

char *demangle(const char *symbol, enum symbol_dialect dialect)
{
    /* Go's linker marks functions of the assembly calling convention, but its own profiles do not. */
    if (dialect == DIALECT_GO && text_ends_with(symbol, ".abi0"))
        return string_copy(symbol, strlen(symbol) - strlen(".abi0"));
    /* Through cgo, a Go program may hold mangled names as well. */
    return source_name(symbol, DMGL_NO_OPTS, dialect == DIALECT_GO ? symbol : NULL);
}

char *demangle_restyle(enum name_style style, const char *name, const char *system_name)
{
    switch (style) {
    case NAMES_SHORT:
        return name_without_templates(name, text_starts_with(system_name, "_R"));
    case NAMES_FULL:
        return source_name(system_name, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, name);
    case NAMES_RAW:
        return string_format("%s", *system_name ? system_name : name);
    case NAMES_DEFAULT:
        break;
    }
    return string_format("%s", name);
}
