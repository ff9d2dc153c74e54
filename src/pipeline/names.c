#include "pipeline/names.h"

#include "base/text.h"

static bool is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R");
}

static struct function adopt(struct profile *profile, struct function function)
{
    const bool has_symbol = is_mangled(profile_text(profile, function.system_name));
    const string_id symbol = has_symbol ? function.system_name : function.name;
    const bool is_go = text_ends_with(profile_text(profile, function.file), ".go");
    AUTO_FREE char *name = demangle(profile_text(profile, symbol), is_go ? DIALECT_GO : DIALECT_NATIVE);
    /* A name that the other tool could demangle and we cannot is best left to it. */
    if (text_equal(name, profile_text(profile, symbol)))
        return function;
    function.name = profile_string(profile, name);
    /* Only the symbol tells overloads apart. */
    if (!function.system_name || is_mangled(profile_text(profile, symbol)))
        function.system_name = symbol;
    return function;
}

struct function names_restyle(const void *naming, struct profile *profile, struct function function)
{
    const struct naming *wanted = naming;
    const char *lasting =
        wanted->jit ? jit_names_find(wanted->jit, profile_text(profile, function.name)) : NULL;
    if (lasting) {
        function.name = profile_string(profile, lasting);
        function.system_name = function.system_name ? function.name : 0;
    }
    if (function_is_placeholder(profile, &function) || (!wanted->adopts && wanted->style == NAMES_DEFAULT))
        return function;
    function = wanted->adopts ? adopt(profile, function) : function;
    AUTO_FREE char *name = demangle_restyle(wanted->style, profile_text(profile, function.name),
                                            profile_text(profile, function.system_name));
    function.name = profile_string(profile, name);
    return function;
}
