#include "profile/hide.h"

#include "base/pattern.h"
#include "profile/merge.h"

static bool matches(const regex_t *expression, const struct profile *profile, string_id text)
{
    return text && pattern_matches(expression, profile_text(profile, text));
}

/* By the index of a frame; NULL for no pattern. The caller frees it. */
static bool *match_frames(const struct profile *profile, const char *pattern, const char *option,
                          struct findings *notes)
{
    regex_t expression;
    if (!pattern || !pattern_compile(&expression, pattern, NULL))
        return NULL;
    AUTO_FREE bool *functions = memory_new(profile->functions.count, sizeof *functions);
    AUTO_FREE bool *modules = memory_new(profile->modules.count, sizeof *modules);
    for (function_id id = 0; id < profile->functions.count; id++)
        functions[id] = matches(&expression, profile, profile->functions.items[id].name) ||
                        matches(&expression, profile, profile->functions.items[id].file);
    for (module_id id = 0; id < profile->modules.count; id++)
        modules[id] = matches(&expression, profile, profile->modules.items[id].path);
    regfree(&expression);

    bool *frames = memory_new(profile->frames.count, sizeof *frames);
    vector_each (location, &profile->locations)
        for (uint32_t i = location->first_frame; i < location->first_frame + location->frame_count; i++)
            frames[i] = modules[location->module] || functions[profile->frames.items[i].function];
    if (notes && !memchr(frames, true, profile->frames.count))
        findings_add(notes, (struct finding){option, pattern, .code = FINDING_NO_FRAME_MATCHES});
    return frames;
}

/* Drops the frames that the outermost match was inlined into, and says whether there is a match. */
static bool start_at_match(const struct location *location, const bool *starts, bool *keeps_frame)
{
    const uint32_t end = location->first_frame + location->frame_count;
    for (uint32_t i = end; i-- > location->first_frame;) {
        if (keeps_frame[i] && starts[i]) {
            memset(keeps_frame + i + 1, false, end - i - 1);
            return true;
        }
    }
    return false;
}

struct profile *profile_hide(const struct profile *profile, const struct hiding *hiding,
                             struct findings *notes)
{
    AUTO_FREE bool *hidden = match_frames(profile, hiding->hide, "--hide", notes);
    AUTO_FREE bool *shown = match_frames(profile, hiding->show, "--show", notes);
    AUTO_FREE bool *starts = match_frames(profile, hiding->show_from, "--show-from", notes);
    AUTO_FREE bool *keeps_frame = memory_new(profile->frames.count, sizeof *keeps_frame);
    AUTO_FREE bool *may_be_root = memory_new(profile->locations.count, sizeof *may_be_root);
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        const bool is_kept =
            !hiding->no_kernel || profile->modules.items[location->module].kind != MODULE_KERNEL;
        for (uint32_t i = location->first_frame; i < location->first_frame + location->frame_count; i++)
            keeps_frame[i] = is_kept && !(hidden && hidden[i]) && (!shown || shown[i]);
        may_be_root[id] = !starts || start_at_match(location, starts, keeps_frame);
    }
    return profile_copy(profile,
                        &(struct copy_rules){.keeps_frame = keeps_frame, .may_be_root = may_be_root});
}
