#include "converters/compilers/program.h"

#include "base/text.h"
#include "io/file.h"

/* A second binary with this much of the first one's weight might be the one that the user meant. */
#define RIVAL_SHARE 0.5
#define NEGLIGIBLE_SHARE 0.01

/* By module. Only the first module of each build has weight. */
struct candidate {
    module_id build; /* that first module */
    uint64_t weight;
};

struct known_build {
    string_id build_id; /* the key */
    module_id module;
};

static const struct location *leaf_of(const struct profile *profile, stack_id stack)
{
    if (stack == EMPTY_STACK)
        return NULL;
    const struct location *location = &profile->locations.items[profile->stacks.items[stack].location];
    const bool is_of_binary =
        location->module != NO_MODULE && profile->modules.items[location->module].kind == MODULE_USER;
    return location->kind == LOCATION_CODE && is_of_binary ? location : NULL;
}

static struct candidate *weigh_candidates(struct series series)
{
    const struct profile *profile = series.profile;
    struct candidate *candidates = memory_new(profile->modules.count, sizeof *candidates);
    TABLE(struct known_build) builds = {0};
    for (module_id id = 0; id < profile->modules.count; id++) {
        const struct known_build build = {profile->modules.items[id].build_id, id};
        const uint32_t at = table_intern(&builds, &build, sizeof build.build_id);
        candidates[id].build = build.build_id ? builds.items[at].module : id;
    }
    table_free(&builds);
    vector_each (total, &profile->totals) {
        const struct location *leaf = total->metric == series.metric ? leaf_of(profile, total->stack) : NULL;
        if (leaf) {
            uint64_t *weight = &candidates[candidates[leaf->module].build].weight;
            *weight = weight_add(*weight, total->weight);
        }
    }
    return candidates;
}

static const char *module_path(const struct profile *profile, module_id module)
{
    return profile_text(profile, profile->modules.items[module].path);
}

/* A file stands for its build. Where that cannot be told, the name decides. */
static bool is_named(const struct write_request *request, module_id module)
{
    const struct named_program *named = &request->program;
    const struct profile *profile = request->profile;
    const struct build_id id = build_id_parse(profile_text(profile, profile->modules.items[module].build_id));
    if (!named->path)
        return true;
    if (named->build_id.size && id.size)
        return build_id_equal(&named->build_id, &id);
    return text_equal(named->path, module_path(profile, module)) ||
           ((named->path[0] != '/' || file_is_regular(named->path)) &&
            text_equal(path_base_name(named->path), module_name(profile, module)));
}

/* NO_MODULE if there is none. */
static module_id heaviest(const struct write_request *request, const struct candidate *candidates,
                          bool heeds_name, module_id except)
{
    module_id best = NO_MODULE;
    for (module_id id = NO_MODULE + 1; id < request->profile->modules.count; id++) {
        const module_id build = candidates[id].build;
        if (build != except && candidates[build].weight > candidates[best].weight &&
            (!heeds_name || is_named(request, id)))
            best = build;
    }
    return best;
}

static bool fail_for_lack_of_program(const struct write_request *request, const struct candidate *candidates,
                                     struct error *error)
{
    const struct profile *profile = request->profile;
    const char *named = request->program.path;
    const module_id other = heaviest(request, candidates, false, NO_MODULE);
    if (!other)
        return FAIL(error,
                    "no sample has an address in a program or a library, so there is nothing to tell a "
                    "compiler; convert a recording of native code, or its pprof archive");
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++)
        if (candidates[id].weight && request->program.build_id.size &&
            text_equal(path_base_name(named), module_name(profile, id)))
            return FAIL(
                error,
                "--program %s: it is another build than the %s that ran; name that build, or record again",
                named, module_path(profile, id));
    return FAIL(error, "--program %s: no sample fell in it; most fell in %s", named,
                module_path(profile, other));
}

/* Lines move between builds, and counts on the wrong lines make a program slower. */
static bool check_is_one_build(const struct write_request *request, const struct candidate *candidates,
                               module_id chosen, struct error *error)
{
    const struct profile *profile = request->profile;
    for (module_id id = NO_MODULE + 1; id < profile->modules.count && !request->program.build_id.size; id++)
        if (id != chosen && candidates[id].weight && is_named(request, id) &&
            text_equal(module_name(profile, id), module_name(profile, chosen)))
            return FAIL(error,
                        "the samples are of several builds of %s, and a compiler's profile is for one; "
                        "name its file with --program, or leave out the other recordings",
                        module_name(profile, chosen));
    return true;
}

static void note_rival(const struct write_request *request, const struct candidate *candidates,
                       module_id chosen)
{
    const module_id rival = heaviest(request, candidates, false, chosen);
    const char *path = module_path(request->profile, chosen);
    /* The system's own libraries are seldom what is being compiled. */
    const bool is_library = strstr(path_base_name(path), ".so");
    if (request->program.path || !rival ||
        (!is_library && (double)candidates[rival].weight < RIVAL_SHARE * (double)candidates[chosen].weight))
        return;
    uint64_t whole = 0;
    for (module_id id = 0; id < request->profile->modules.count; id++)
        whole = weight_add(whole, candidates[id].weight);
    findings_add(request->notes, (struct finding){.code = FINDING_PROGRAM_CHOSEN,
                                                  .subject = path,
                                                  .detail = module_path(request->profile, rival),
                                                  .count = candidates[chosen].weight,
                                                  .whole = whole});
}

static bool is_of_program(struct series series, const struct candidate *candidates,
                          const struct program *program, const struct total *total)
{
    const struct location *leaf =
        total->metric == series.metric ? leaf_of(series.profile, total->stack) : NULL;
    return leaf && candidates[leaf->module].build == program->module;
}

static void gather_hits(struct series series, const struct candidate *candidates, struct program *program)
{
    const struct profile *profile = series.profile;
    vector_each (total, &profile->totals) {
        if (!total->weight || !is_of_program(series, candidates, program, total))
            continue;
        const struct location *leaf = leaf_of(profile, total->stack);
        const struct location *caller = leaf_of(profile, profile->stacks.items[total->stack].parent);
        const bool has_caller = caller && candidates[caller->module].build == program->module &&
                                !(total->marks & (MARK_CALLER_UNPROVEN | MARK_CALLER_UNSAMPLED));
        vector_push(&program->hits, (struct hit){leaf->offset, has_caller ? caller->offset : NO_OFFSET,
                                                 (double)total->weight});
        program->samples = weight_add(program->samples, MAX(total->samples, 1));
    }
    vector_each (hit, &program->hits)
        hit->samples *= (double)program->samples / (double)candidates[program->module].weight;
}

/* Only if they speak for the whole. Inputs without branch records would otherwise count for nothing. */
static void gather_passages(struct series series, const struct candidate *candidates, struct program *program)
{
    const struct profile *profile = series.profile;
    AUTO_FREE bool *has_branches = memory_new(profile->threads.count, sizeof *has_branches);
    vector_each (passage, &profile->passages) {
        has_branches[passage->thread] |= passage->metric == series.metric;
        if (passage->metric == series.metric && candidates[passage->module].build == program->module)
            vector_push(&program->passages, *passage);
    }
    double unspoken = 0;
    vector_each (total, &profile->totals)
        if (!has_branches[total->thread] && is_of_program(series, candidates, program, total))
            unspoken += (double)total->weight;
    if (unspoken > NEGLIGIBLE_SHARE * (double)candidates[program->module].weight)
        program->passages.count = 0;
}

bool program_choose(const struct write_request *request, struct program *program, struct error *error)
{
    const struct series series = request_series(request);
    const struct metric *metric = &series.profile->metrics.items[series.metric];
    if (metric->kind != METRIC_SAMPLED)
        return FAIL(error,
                    "a compiler needs samples of running code, and those of %s are not; record with -e "
                    "cpu-clock or -e cycles, and choose that event with -e",
                    profile_text(series.profile, metric->name));
    AUTO_FREE struct candidate *candidates = weigh_candidates(series);
    program->module = heaviest(request, candidates, true, NO_MODULE);
    if (!program->module)
        return fail_for_lack_of_program(request, candidates, error);
    if (!check_is_one_build(request, candidates, program->module, error))
        return false;
    program->path = module_path(series.profile, program->module);
    note_rival(request, candidates, program->module);
    gather_hits(series, candidates, program);
    gather_passages(series, candidates, program);
    return true;
}

void program_free(struct program *program)
{
    vector_free(&program->hits);
    vector_free(&program->passages);
}
