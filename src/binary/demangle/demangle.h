/*
 * From a linker's name for a function to a reader's: C++, Rust (both manglings, without hashes), D and OCaml.
 *
 * Whatever is not understood is left as it is. All of this may be called from any thread, and every result
 * is a new string, which the caller frees.
 */
#pragma once

enum symbol_dialect {
    DIALECT_NATIVE, /* "parse.cold" is a piece of parse() */
    DIALECT_GO,     /* "parse.cold" is the function cold() of the package parse */
};

/*
 * The default name: demangled, with no parameters but a lambda's own. The compiler's clones (.cold, .part.0,
 * .isra.0, .constprop.0, .lto_priv.0, .llvm.123) take the name of their source function. "@plt" stays.
 */
char *demangle(const char *symbol, enum symbol_dialect dialect);

enum name_style {
    NAMES_DEFAULT,
    NAMES_SHORT, /* without template arguments */
    NAMES_FULL,  /* with parameters */
    NAMES_RAW,   /* as the linker spells it */
};

/* A function's name in another style, given its default name and its system name, which may be empty. */
char *demangle_restyle(enum name_style style, const char *name, const char *system_name);
