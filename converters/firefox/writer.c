/*
 * The Firefox Profiler's processed format.
 *
 * The viewer upgrades every older version, and refuses newer ones. Version 60 is the first in which threads
 * share their stacks, without which a build's thousands of processes would each repeat them.
 */
#include "converters/writer.h"

#include "converters/firefox/threads.h"
#include "views/timeline/slices.h"
#include "views/tree/flame_style.h"

struct document {
    const struct write_request *request;
    const struct timeline *timeline;
    struct output *output; /* NULL while measuring */
};

/* Since 1970; 0 if that is not known. */
static uint64_t wall_origin_ns(const struct timeline *timeline)
{
    const struct profile *profile = timeline->tree->profile;
    const bool is_later =
        profile->wall_start_ns && timeline->has_times && timeline->origin_ns > profile->start_ns;
    return weight_add(profile->wall_start_ns, is_later ? timeline->origin_ns - profile->start_ns : 0);
}

static void write_meta(const struct timeline *timeline, struct json *json)
{
    const struct profile *profile = timeline->tree->profile;
    const struct view *view = &timeline->tree->view;
    json_open(json, "meta", '{');
    json_literal(json, NULL,
                 "\"preprocessedProfileVersion\":60,\"version\":32,\"importedFrom\":\"perfconv\","
                 "\"processType\":0,\"stackwalk\":1,\"symbolicated\":true,\"symbolicationNotSupported\":true,"
                 "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true");
    json_string(json, "product", flame_title(profile, view));
    write_milliseconds(json, "startTime", wall_origin_ns(timeline));
    /* The viewer calls any count "samples", so this is the only place that says what is counted. */
    json_open(json, "extra", '[');
    json_open(json, NULL, '{');
    json_string(json, "label", "Weights");
    json_open(json, "entries", '[');
    json_open(json, NULL, '{');
    json_string(json, "format", "string");
    json_string(json, "label", profile_text(profile, profile->metrics.items[view->metric].name));
    json_string(json, "value", view_unit(view, profile, view->metric));
    for (const char *bracket = "}]}]"; *bracket; bracket++)
        json_close(json, *bracket);
    firefox_write_categories(json);
    firefox_describe_threads(timeline, json);
    json_close(json, '}');
}

static bool write_document(void *context, uint64_t resolution_ns)
{
    const struct document *document = context;
    struct json json = {document->output};
    struct firefox_tables *tables =
        firefox_tables_new(document->timeline->tree, document->request->view.lines);
    json_open(&json, NULL, '{');
    write_meta(document->timeline, &json);
    firefox_write_threads(document->timeline, resolution_ns, tables, &json);
    firefox_write_tables(tables, &json);
    json_close(&json, '}');
    firefox_tables_free(tables);
    return json.bytes <= TIMELINE_MAX_BYTES;
}

static bool write_firefox(const struct write_request *request, struct output *output, struct error *error)
{
    /* The viewer has lines for its source view, categories in place of marks, and inverts stacks itself. */
    struct view view = request->view;
    view.lines = true;
    view.annotate = view.reverse = false;
    struct timeline *timeline = timeline_new(
        request->profile, &view,
        (struct timeline_options){CAPTION_BY_TEXT_MODULE_KIND, .shows_times = true, .all_as_spans = true});
    const bool can_show = timeline_review(timeline, request->notes) && timeline->tracks.count;
    if (can_show) {
        struct document document = {request, timeline};
        const uint64_t resolution_ns =
            timeline_resolution_ns(timeline, request->resolution_ns,
                                   (struct fitting){write_document, &document, "Firefox profile",
                                                    FINDING_FIREFOX_COARSENED, request->notes});
        document.output = output;
        write_document(&document, resolution_ns);
    }
    timeline_free(timeline);
    return can_show || FAIL(error, "a Firefox profile needs a sample of some weight, and the input has none");
}

const struct writer firefox_writer = {
    .name = "firefox",
    .suffixes = {{".fxprof", true}},
    .binary = true,
    .uses_times = true,
    .one_metric = true,
    .write = write_firefox,
};
