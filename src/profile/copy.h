/*
 * Copying the samples of complete profiles into a new one, changed on the way.
 *
 * Merging, filtering, renaming and labelling are all this. Everything is interned afresh, so what becomes
 * alike becomes one, and what no sample reaches is left behind.
 */
#pragma once

#include "profile/import.h"
#include "profile/labels.h"

/* Zeroed rules copy everything as it is. */
struct copy_rules {
    bool (*keeps_owner)(const void *context, struct owner owner); /* NULL: all */
    const bool *keeps_stack, *keeps_metric;                       /* by id; NULL: all */
    /*
     * By the index of a frame, and by location: what stays of each stack, and where it may begin. A sample
     * that is left with no frame gets LOCATION_HIDDEN.
     */
    const bool *keeps_frame, *may_be_root;
    /* The function's strings are in `into`, and so are those of the result. */
    struct function (*rename)(const void *context, struct profile *into, struct function function);
    const void *context;
    bool drops_inlines;
    label_pairs labels; /* each takes the place of those with its key; a NULL value only removes them */
    uint32_t first_run; /* unless 0, its runs are further runs of the sum, and are numbered from this */
};

/* What a module or a function of an earlier input is known by, whatever its folder. */
struct alias {
    string_id file_name, name, system_name, start_file_name;
    uint32_t start_line; /* the key ends here */
    uint32_t id;
};
typedef TABLE(struct alias) alias_table;

struct known_process {
    int32_t pid;
    string_id name;
    uint32_t pid_reuse;
};
typedef TABLE(struct known_process) process_table;

/* Zeroed but for the importer's profile, which must be new, it is ready. */
struct copier {
    struct importer importer;
    alias_table modules, functions;
    process_table processes_by_name, latest_processes; /* by pid and name, and by pid alone */
    size_t modules_known, functions_known, threads_known;
};

/*
 * Adds all but the description. Metrics are matched by name. Folders change from run to run, so a source file
 * that is new takes the place of an earlier input's of the same base name. So does a module, but only if the
 * build ids are the same: its offsets mean nothing in another build.
 */
void copier_add(struct copier *copier, const struct profile *from, const struct copy_rules *rules);

/* Frees the rest, and returns the profile. */
struct profile *copier_finish(struct copier *copier);
