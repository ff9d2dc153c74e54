#include "pipeline/names.h"

#include "base/text.h"

static bool is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R");
}

void names_adopt(struct profile *profile)
{
    vector_each (function, &profile->functions) {
        const char *system_name = profile_text(profile, function->system_name);
        const char *symbol = is_mangled(system_name) ? system_name : profile_text(profile, function->name);
        const bool is_go = text_ends_with(profile_text(profile, function->file), ".go");
        AUTO_FREE char *name = demangle(symbol, is_go ? DIALECT_GO : DIALECT_NATIVE);
        /* A name that the other tool could demangle and we cannot is best left to it. */
        if (!text_equal(name, symbol))
            function->name = profile_string(profile, name);
    }
    table_drop_index(&profile->functions);
}

void names_restyle(struct profile *profile, enum name_style style)
{
    if (style == NAMES_DEFAULT)
        return;
    vector_each (function, &profile->functions) {
        if (function_is_placeholder(profile, function))
            continue;
        AUTO_FREE char *name = demangle_restyle(style, profile_text(profile, function->name),
                                                profile_text(profile, function->system_name));
        function->name = profile_string(profile, name);
    }
    table_drop_index(&profile->functions);
}
