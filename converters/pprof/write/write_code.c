#include "converters/pprof/write/write_code.h"

#include "profile/carried_code.h"
#include "views/code/hot_code.h"

void write_code_comments(struct comment_list *list, const struct write_request *request)
{
    const struct profile *profile = request->profile;
    struct code_costs *hot =
        hot_code_new(request_series(request), request->view.weight, request->code, request->notes);
    vector_each (excerpt, &hot->excerpts) {
        const struct module *module = &profile->modules.items[excerpt->module];
        const struct code_routine *routine = excerpt_routine(hot, excerpt);
        AUTO_FREE char *text = carried_code_text(&hot->modules[excerpt->module], routine);
        ADD_COMMENT(list, "code", profile_text(profile, module->path),
                    profile_text(profile, module->build_id), comment_number(list, routine->offset),
                    comment_number(list, routine->size), text);
    }
    code_costs_free(hot);
}
