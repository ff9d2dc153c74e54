#include "resolve/symbolize/sites.h"

function_id sites_add_function(struct profile *profile, const struct source_function *source)
{
    struct function function = {.start_line = source->start_line};
    function.name = profile_string(profile, source->name);
    function.system_name = profile_string(profile, source->system_name);
    function.file = profile_string(profile, source->file);
    function.start_file = source->start_file ? profile_string(profile, source->start_file) : 0;
    return profile_function(profile, function);
}

void sites_add_frame(struct profile *profile, location_id id, function_id function, uint32_t line)
{
    struct location *location = &profile->locations.items[id];
    if (location->frame_count++ == 0)
        location->first_frame = (uint32_t)profile->frames.count;
    vector_push(&profile->frames, (struct frame){function, location->kind == LOCATION_CODE ? line : 0});
}
