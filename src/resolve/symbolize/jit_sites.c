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

struct finding name_from_perf_map(struct modules *modules, struct sites *sites)
{
    struct module_source *source = modules_source(modules, sites->module);
    jit_files_forget_absence(modules, sites->module);
    const struct perf_map *map = jit_files_map(modules, sites->module);
    if (!map)
        return (struct finding){.code = FINDING_PERF_MAP_ABSENT};
    bool gave_names = false;
    vector_each (site, &sites->all) {
        const char *name = perf_map_name(map, site->offset);
        add_jit_source(modules->profile, site->location, (struct jit_source){name, ""});
        gave_names |= name != NULL;
    }
    const enum finding_code doubt = jit_files_doubt(modules, sites->module);
    if (gave_names)
        findings_add(&modules->profile->findings,
                     (struct finding){.code = doubt, .subject = source->file.path, .module = sites->module});
    const struct finding problem = perf_map_problem(map);
    perf_map_free(source->perf_map);
    source->perf_map = NULL;
    if (doubt == FINDING_PERF_MAP_STALE && !gave_names)
        return (struct finding){.code = FINDING_PERF_MAP_ABSENT};
    return problem.code ? problem : (struct finding){.code = FINDING_PERF_MAP_GAP};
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
