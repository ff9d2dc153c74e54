#include "resolve/symbolize/jit_sites.h"

#include "resolve/machine/jit_files.h"

static void add_jit_source(struct profile *profile, location_id location, struct jit_source source)
{
    if (source.name && *source.name)
        sites_add_frame(
            profile, location,
            sites_add_function(profile, &(struct source_function){source.name, source.name, source.file}),
            source.line);
}

/* It counts as unnamed, but shows what is known. */
static void add_rivals(struct profile *profile, location_id location, struct perf_map_rivals rivals,
                       const char *last)
{
    AUTO_FREE char *name =
        string_format(rivals.may_be_more ? "[%s, %s or another]" : "[%s or %s]", rivals.first, last);
    sites_add_frame(profile, location,
                    profile_function(profile, (struct function){.name = profile_string(profile, name)}), 0);
}

/* The cure depends on the program. */
static struct finding absence_of_map(const struct modules *modules, const struct module_source *source)
{
    return (struct finding){module_name(modules->profile, source->program), .code = FINDING_PERF_MAP_ABSENT};
}

/* A map that is probably another process's is worth telling of only if it would have given a name. */
static struct finding refuse_map(struct modules *modules, const struct sites *sites, enum finding_code doubt)
{
    const struct module_source *source = modules_source(modules, sites->module);
    const struct finding refusal = {source->file.path, .code = doubt, .module = sites->module};
    vector_each (site, &sites->all) {
        if (perf_map_name(source->perf_map, site->offset)) {
            findings_add(&modules->profile->findings, refusal);
            return (struct finding){refusal.subject, .code = doubt};
        }
    }
    return absence_of_map(modules, source);
}

struct finding name_from_perf_map(struct modules *modules, struct sites *sites)
{
    struct module_source *source = modules_source(modules, sites->module);
    jit_files_refresh_map(modules, sites->module);
    struct perf_map *map = jit_files_map(modules, sites->module);
    if (!map)
        return absence_of_map(modules, source);
    const enum finding_code doubt = jit_files_doubt(modules, sites->module);
    if (doubt)
        return refuse_map(modules, sites, doubt);
    const bool last_line_holds = jit_files_predate_samples(modules, sites->module);
    bool has_rivals = false;
    vector_each (site, &sites->all) {
        const char *name = perf_map_name(map, site->offset);
        const struct perf_map_rivals rivals =
            last_line_holds ? (struct perf_map_rivals){0} : perf_map_rivals(map, site->offset);
        if (!rivals.first)
            add_jit_source(modules->profile, site->location, (struct jit_source){name, ""});
        else if (modules->unnamed == UNNAMED_AS_FOUND || modules->unnamed == UNNAMED_BY_FUNCTION)
            add_rivals(modules->profile, site->location, rivals, name);
        has_rivals |= rivals.first != NULL;
    }
    if (has_rivals)
        profile_explain_module(modules->profile, sites->module,
                               (struct finding){.code = FINDING_PERF_MAP_REUSED});
    const struct finding problem = perf_map_problem(map);
    perf_map_free(source->perf_map);
    source->perf_map = NULL;
    return problem.code ? problem : (struct finding){.code = FINDING_PERF_MAP_GAP};
}

void name_from_timed_lines(struct modules *modules, struct sites *sites)
{
    vector_each (site, &sites->all)
        add_jit_source(modules->profile, site->location,
                       (struct jit_source){timed_lines_at(&modules->timed_lines, site->offset).name, ""});
}

static struct finding problem_of(const struct module_source *source)
{
    struct finding problem =
        source->jitdump ? jitdump_problem(source->jitdump) : (struct finding){.code = FINDING_JITDUMP_ABSENT};
    problem.subject = source->file.path;
    problem.pid = source->file.mappers[0].process.pid;
    return problem;
}

struct finding name_from_jitdump(struct modules *modules, struct sites *sites)
{
    const struct jitdump *dump = jit_files_dump(modules, sites->module);
    struct jit_source source;
    vector_each (site, &sites->all)
        if (jitdump_source(dump, site->offset, &source))
            add_jit_source(modules->profile, site->location, source);
    return problem_of(modules->sources.items[sites->module]);
}

void note_faulty_jitdumps(struct modules *modules)
{
    vector_each (entry, &modules->sources) {
        const struct module_source *source = *entry;
        if (source->kind == SOURCE_JITDUMP && source->jit_file_was_sought)
            findings_add(&modules->profile->findings, problem_of(source));
        if (source->jitdump_lacked_time)
            findings_add(&modules->profile->findings,
                         (struct finding){.code = FINDING_JITDUMP_CLOCK,
                                          .subject = source->file.path,
                                          .pid = source->file.mappers[0].process.pid});
    }
}
