#include "views/tree/own_code.h"

#include "base/text.h"

static const char *const *const system_modules =
    TEXTS("libc.so", "libc-2.", "libm.so", "libm-2.", "libpthread", "ld-", "libgcc_s", "libstdc++", "libc++",
          "libstd-", "libjvm.so", "[vdso");

static const char *const *const system_names =
    TEXTS("std::", "core::", "alloc::", "<std::", "<core::", "<alloc::", "__rust", "__gnu_cxx::", "__libc_",
          "runtime.", "syscall.", "internal/", "sync.", "node::", "v8::", "Builtins_",
          "Builtin:", "BytecodeHandler:");

/* Parts of a source file's path, or of a name that a runtime makes up. */
static const char *const *const system_places =
    TEXTS("/rustc/", "/rustlib/", "/usr/src/rustc", "/include/c++/", "/usr/include/", "/usr/lib/gcc/",
          "/sysdeps/", " node:", " java.", " jdk.");

bool frame_is_own_code(const struct profile *profile, module_id module, function_id function)
{
    const struct function *described = &profile->functions.items[function];
    const char *name = profile_text(profile, described->name);
    const bool is_no_code = module == NO_MODULE && function_is_placeholder(profile, described);
    return !is_no_code && profile->modules.items[module].kind != MODULE_KERNEL &&
           !text_equal(name, "_start") && !text_ends_with(name, "@plt") &&
           !text_starts_with_any(module_name(profile, module), system_modules) &&
           !text_starts_with_any(name, system_names) && !text_holds_any(name, system_places) &&
           !text_holds_any(profile_text(profile, described->file), system_places);
}
