#include "resolve/fields/units.h"

#include <fnmatch.h>

const char *field_unit(const char *event, const struct event_field *field)
{
    static const struct {
        const char *event, *field, *type, *unit;
    } rules[] = {
        {"*", "@(bytes|bytes_req|bytes_alloc|nbytes|*_bytes)", "*", "bytes"},
        {"*", "@(count|len|length|size)", "?(s)size_t", "bytes"},
        {"syscalls:sys_enter_mmap?(:*)", "len", "*", "bytes"},
        {"syscalls:sys_exit_@(?(p)@(read|write)?(v|v2|64)|send@(to|msg|file|file64)|recv@(from|msg)|splice|"
         "copy_file_range)?(:*)",
         "ret", "*", "bytes"},
        {"net:*", "len", "*", "bytes"},
        {"sched:sched_stat_*", "@(runtime|delay)", "*", "nanoseconds"},
        {"*", "*_ns", "@(u64|s64)", "nanoseconds"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (fnmatch(rules[i].field, field->name, FNM_EXTMATCH) == 0 &&
            fnmatch(rules[i].type, field->type, FNM_EXTMATCH) == 0 &&
            fnmatch(rules[i].event, event, FNM_EXTMATCH) == 0)
            return rules[i].unit;
    return NULL;
}
