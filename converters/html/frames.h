/*
 * The stacks that the page is given. Its tree has a frame for each source line, a site, so that the cost of
 * lines can follow whatever the reader selects; with --embed-code, for each instruction. The page folds sites
 * into the captions that it draws.
 */
#pragma once

#include "converters/html/packed.h"
#include "converters/writer.h"
#include "io/json.h"
#include "views/tree/call_tree.h"

struct frames {
    struct call_tree *sites; /* of every metric */
    struct call_tree *shown; /* the same stacks as the view names them; only its captions are written */
    caption_id *caption_of_site;
    struct string_table paths; /* modules and files, which recur */
    bool has_instructions;
};

/* `instructions` is by location, or NULL. */
struct frames frames_collect(const struct write_request *request, const uint32_t *instructions);
void frames_free(struct frames *frames);

/* The JSON members "captions" and "paths". */
void frames_write(const struct frames *frames, struct json *json);
void frames_pack(const struct frames *frames, struct packed *packed);
