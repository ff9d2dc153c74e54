#include "views/tree/own_code.h"

#include "base/text.h"

static const char *const system_modules[] = {"libc.so",   "libc-2.",  "libm.so",   "libm-2.", "libpthread",
                                             "ld-",       "libgcc_s", "libstdc++", "libc++",  "libstd-",
                                             "libjvm.so", "[vdso",    NULL};

static const char *const system_names[] = {
    "std::",       "core::",    "alloc::",  "<std::",           "<core::",   "<alloc::", "__rust",
    "__gnu_cxx::", "__libc_",   "runtime.", "syscall.",         "internal/", "sync.",    "node::",
    "v8::",        "Builtins_", "Builtin:", "BytecodeHandler:", NULL};

/* Parts of a source file's path, or of a name that a runtime makes up. */
static const char *const system_places[] = {"/rustc/",
                                            "/rustlib/",
                                            "/usr/src/rustc",
                                            "/include/c++/",
                                            "/usr/include/",
                                            "/usr/lib/gcc/",
                                            "/sysdeps/",
                                            " node:",
                                            " java.",
                                            " jdk.",
                                            NULL};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

bool frame_is_own_code(const struct profile *profile, module_id module, function_id function)
{
    const struct function *described = &profile->functions.items[function];
    const char *name = profile_text(profile, described->name);
    const bool is_no_code = module == NO_MODULE && function_is_placeholder(profile, described);
    return !is_no_code && profile->modules.items[module].kind != MODULE_KERNEL &&
           !text_equal(name, "_start") && !text_ends_with(name, "@plt") &&
           !starts_with_any(module_name(profile, module), system_modules) &&
           !starts_with_any(name, system_names) && !holds_any(name, system_places) &&
           !holds_any(profile_text(profile, described->file), system_places);
}
