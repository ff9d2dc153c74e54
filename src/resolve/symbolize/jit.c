#include "resolve/symbolize/jit.h"

#include "binary/jit/perf_map.h"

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
    AUTO_FREE char *path = modules_find_jit_file(modules, sites->module);
    struct perf_map *map = path ? perf_map_open(path) : NULL;
    if (!map)
        return (struct finding){.code = FINDING_PERF_MAP_ABSENT};
    vector_each (site, &sites->all)
        add_jit_source(modules->profile, site->location,
                       (struct jit_source){perf_map_name(map, site->offset), ""});
    const struct finding problem = perf_map_problem(map);
    perf_map_free(map);
    return problem.code ? problem : (struct finding){.code = FINDING_PERF_MAP_GAP};
}

static struct finding problem_of(const struct module_source *source)
{
    struct finding problem =
        source->jitdump ? jitdump_problem(source->jitdump) : (struct finding){.code = FINDING_JITDUMP_ABSENT};
    problem.subject = source->path;
    problem.pid = source->first_pid;
    return problem;
}

struct finding name_from_jitdump(struct modules *modules, struct sites *sites)
{
    const struct jitdump *dump = modules_jitdump(modules, sites->module);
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
        if (source->jitdump_was_sought)
            findings_add(&modules->profile->findings, problem_of(source));
        if (source->jitdump_lacked_time)
            findings_add(&modules->profile->findings, (struct finding){.code = FINDING_JITDUMP_CLOCK,
                                                                       .subject = source->path,
                                                                       .pid = source->first_pid});
    }
}
