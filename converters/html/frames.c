#include "converters/html/frames.h"

#include "base/text.h"
#include "views/tree/abbreviation.h"
#include "views/tree/flame_style.h"

/* A stack is as deep in one tree as in the other, so the two are climbed in step. */
static void pair_captions(struct frames *frames, const struct profile *profile)
{
    const struct call_node *sites = frames->sites->nodes.items, *shown = frames->shown->nodes.items;
    AUTO_FREE bool *is_paired = memory_new(frames->sites->nodes.count, sizeof *is_paired);
    is_paired[ROOT_NODE] = true;
    for (total_id id = 0; id < profile->totals.count; id++) {
        node_id site = call_tree_ends(frames->sites, profile)[id];
        node_id twin = call_tree_ends(frames->shown, profile)[id];
        for (; site != NO_ID && !is_paired[site]; site = sites[site].parent, twin = shown[twin].parent) {
            is_paired[site] = true;
            frames->caption_of_site[sites[site].caption] = shown[twin].caption;
        }
    }
}

static void list_paths(struct string_table *paths, const struct captions *captions)
{
    vector_each (caption, captions) {
        string_intern(paths, caption->module);
        string_intern(paths, caption->file);
    }
}

struct frames frames_collect(const struct write_request *request, const uint32_t *instructions)
{
    /* The page inverts the tree itself, and itself joins the captions of a function. */
    struct call_tree_options options = {CAPTION_BY_TEXT_MODULE_KIND, .base = request->base.profile};
    struct view view = request->view;
    view.reverse = false;
    view.field_keys.count = 0; /* it has the labels themselves */
    struct frames frames = {.shown = call_tree_new(request->profile, &view, options),
                            .has_instructions = instructions};
    view.lines = true;
    options.tags = instructions;
    frames.sites = call_tree_new(request->profile, &view, options);
    frames.caption_of_site = memory_new(frames.sites->captions.count, sizeof *frames.caption_of_site);
    pair_captions(&frames, request->profile);
    if (options.base)
        pair_captions(&frames, options.base);
    list_paths(&frames.paths, &frames.shown->captions);
    list_paths(&frames.paths, &frames.sites->captions);
    return frames;
}

void frames_free(struct frames *frames)
{
    call_tree_free(frames->sites);
    call_tree_free(frames->shown);
    free(frames->caption_of_site);
    string_table_free(&frames->paths);
}

/* A form that is no shorter than the one before it is written as "". */
static void write_names(const char *name, struct json *json)
{
    const struct abbreviation shorter = abbreviate(name);
    json_string(json, NULL, name);
    json_string(json, NULL, text_equal(shorter.scoped, name) ? "" : shorter.scoped);
    json_string(json, NULL, shorter.unscoped == shorter.scoped ? "" : shorter.unscoped);
    free(shorter.scoped);
}

static const char *role_of(const struct caption *caption)
{
    if (location_kind_named(caption->function) >= LOCATION_PREEMPTED)
        return "sleep";
    return caption->is_own_code ? "own" : "";
}

static void write_caption(const struct frames *frames, const struct caption *caption, struct json *json)
{
    json_line(json);
    json_open(json, NULL, '[');
    write_names(caption->text, json);
    json_format(json, NULL, "\"%s\",\"%s\",\"#%06x\",%u,%u,%u", frame_kind_name(caption->kind),
                role_of(caption), flame_colour(caption), string_find(&frames->paths, caption->module),
                string_find(&frames->paths, caption->file), caption->line);
    json_string(json, NULL, caption->qualifier);
    json_close(json, ']');
}

void frames_write(const struct frames *frames, struct json *json)
{
    json_array(json, "captions", caption, &frames->shown->captions, write_caption(frames, caption, json));
    json_open(json, "paths", '[');
    for (string_id id = 0; id < string_count(&frames->paths); id++)
        json_string(json, NULL, string_text(&frames->paths, id));
    json_close(json, ']');
}

void frames_pack(const struct frames *frames, struct packed *packed)
{
    const struct call_tree *tree = frames->sites;
    packed_add(packed, tree->captions.count);
    vector_each (site, &tree->captions) {
        packed_add(packed, frames->caption_of_site[site - tree->captions.items]);
        packed_add(packed, string_find(&frames->paths, site->file));
        packed_add(packed, site->line);
        if (frames->has_instructions)
            packed_add(packed, site->tag);
    }
    const struct call_node *nodes = tree->nodes.items;
    packed_add(packed, tree->nodes.count);
    for (node_id node = ROOT_NODE + 1; node < tree->nodes.count; node++) {
        packed_add(packed, nodes[node - 1].depth + 1 - nodes[node].depth);
        packed_add(packed, nodes[node].caption);
    }
}
