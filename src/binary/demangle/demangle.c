#include "binary/demangle/demangle.h"

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares a basename that clashes with the C library's */
#include <libiberty/demangle.h>

#include "base/text.h"
#include "binary/demangle/short.h"

/* A mangled name can refer back to its own parts, so a short one may stand for gigabytes. */
enum { MAX_DEMANGLED_BYTES = 64 * 1024, MAX_D_BACK_REFERENCES = 36 };

/* libiberty keeps a C++ name's parts on the stack, with a slot for each pair of template and parameter. */
enum { MAX_MANGLED_BYTES = 8192, MAX_CXX_TEMPLATE_PAIRS = 32768 };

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
    jmp_buf too_long;
};

static void collect(const char *piece, size_t length, void *context)
{
    struct collector *collector = context;
    if (collector->text->count + length > MAX_DEMANGLED_BYTES)
        longjmp(collector->too_long, 1); /* there is no other way to stop a demangler */
    if (length)                          /* an empty piece may be NULL */
        vector_append(collector->text, piece, length);
}

typedef int demangler(const char *symbol, int options, demangle_callbackref callback, void *context);

static bool run_demangler(demangler *run, const char *symbol, int options, char_vector *text)
{
    struct collector collector = {.text = text};
    text->count = 0;
    if (setjmp(collector.too_long))
        return false;
    return run(symbol, options, collect, &collector) && text->count > 0;
}

static bool demangle_cxx(const char *symbol, int options, char_vector *text)
{
    /* libiberty's own limit is 1024 bytes, which ordinary template code exceeds. */
    if (strlen(symbol) <= MAX_MANGLED_BYTES &&
        count_of(symbol, 'I') * count_of(symbol, 'T') <= MAX_CXX_TEMPLATE_PAIRS)
        options |= DMGL_NO_RECURSE_LIMIT;
    return run_demangler(cplus_demangle_v3_callback, symbol, options, text);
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
    if (count_of(symbol, 'Q') > MAX_D_BACK_REFERENCES || strlen(symbol) > MAX_MANGLED_BYTES)
        return false;
    AUTO_FREE char *name = dlang_demangle(symbol, options);
    if (!name)
        return false;
    const size_t length = options & DMGL_PARAMS ? strlen(name) : length_before_parameters(name);
    vector_append(text, name, length);
    return length <= MAX_DEMANGLED_BYTES;
}

static bool demangle_any(const char *symbol, int options, char_vector *text)
{
    if (text_starts_with(symbol, "_D"))
        return demangle_d(symbol, options, text);
    /* Rust comes first, because its older mangling is valid C++ too. */
    return symbol[0] == '_' &&
           (run_demangler(rust_demangle_callback, symbol, 0, text) || demangle_cxx(symbol, options, text));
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
