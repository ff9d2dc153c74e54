/*
 * The recorded processes that generate code. New lines of their perf maps go to io/code_journal.h with their
 * times, JVMs are asked for theirs, and whatever was written only for us is removed in the end.
 *
 * The converter tells of every such process, but late. A map that appears in /tmp tells of most at once,
 * while they still run.
 */
#pragma once

#include "record/map_file.h"
#include "record/request.h"
#include "record/v8_logs.h"

struct generator {
    int32_t pid; /* the key */
    bool is_live, is_jvm, is_map_ours;
    struct map_file map;
    char_vector earlier_lines; /* of a JVM, as the recording began */
};

struct generators {
    const struct record_request *request;
    TABLE(struct generator) all;
    id_vector live; /* into `all` */
    struct v8_logs logs;
    bool has_flags, owns_maps;
    int news_fd;      /* readable when a file appears in /tmp; or -1 */
    int64_t began_ns; /* since 1970 */
    uint64_t journal_offset, read_ns, surveyed_ns, grown_ns;
    char_vector lines;
};

void generators_start(struct generators *generators, const struct record_request *request);

/* For processes that run already, before the recording begins. */
void generators_join(struct generators *generators, const id_vector *pids);

/* Before any record that was received since the last call is passed on. */
void generators_look(struct generators *generators, bool has_news);

/* Whether to look again soon: the time of a line is known only as well as we look often. */
bool generators_are_busy(const struct generators *generators);

/* After the recording, and before the converter reads the maps. */
void generators_complete_maps(struct generators *generators);

/* After the converter has read them. */
void generators_clean_up(struct generators *generators);
