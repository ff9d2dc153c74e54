/*
 * A flame graph as a static picture, with a tooltip on each frame and no script.
 *
 * A phone shows no tooltips. So a frame with room has its share after its name, and a tap reveals a label.
 *
 * Colours and positions are plain attributes, so that renderers with little CSS draw it too. The root is at
 * the top, as on the page: deep stacks would push it out of the first screen otherwise.
 */
#include <inttypes.h>

#include "base/text.h"
#include "converters/writer.h"
#include "views/tree/abbreviation.h"
#include "views/tree/call_tree.h"
#include "views/tree/flame_style.h"

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 16, HEADER_HEIGHT = 64, ROW_HEIGHT = 17, TEXT_INSET = 3, SWATCH_SIZE = 11 };
static const double CHARACTER_WIDTH = 6.63, NARROWEST_FRAME = 0.5;

/* The picture ends below the last frame this wide, rather than trail a hairline for screens on end. */
static const double HAIRLINE = 2;

/* The share of the profile that may be missing from the first row without a word. */
static const double NOTABLE_GAP = 0.05;

enum { MAX_DEPTH = 512, TITLE_COLUMNS = 64, BASE_NAME_COLUMNS = 32 };

/* Sentences stand between the heading and the frames, which they must not push out of sight. */
enum { SENTENCE_COLUMNS = 174, SENTENCE_HEIGHT = 15, MOST_CAUTIONS = 5, MOST_SENTENCE_LINES = 3 };

/* A share is left out rather than leave a name fewer columns than these. */
enum { SHARE_COLUMNS = sizeof " 100.0%" - 1, NAME_COLUMNS_KEPT = 12 };

/* A phone shrinks the picture to a third, so the label's letters are twice as large. */
enum { LABEL_SCALE = 2, LABEL_NAME_COLUMNS = 36 };

static const char STYLE[] = "<style>\n"
                            "g>text{pointer-events:none}\n"
                            "g:hover>rect{stroke:#1f2328}\n"
                            "@media (hover:none){g>rect{cursor:pointer}"
                            "g:hover>.label{display:inline;font-size:22px;fill:#fff;stroke:#1f2328;"
                            "stroke-width:20px;stroke-linejoin:round;paint-order:stroke}}\n"
                            "@media (prefers-color-scheme:dark){svg:root{background:#14161a}"
                            ".paper{fill:#14161a}.ink{fill:#e6e8eb}.faint{fill:#9aa2ad}"
                            "g:hover>rect{stroke:#fff}}\n"
                            "</style>\n";

/* A frame that is wide enough to draw. */
struct box {
    node_id node;
    uint64_t start; /* the weight to its left */
};

struct picture {
    const struct call_tree *tree;
    const struct comparison *comparison;
    struct output *output;
    const char *unit;
    uint64_t *totals, *base_totals; /* by node; the latter may be NULL */
    double pixels_per_weight;
    VECTOR(struct box) boxes; /* by depth */
    uint32_t depth;           /* of the last row */
    bool too_deep;
    uint64_t too_narrow; /* the weight that the first row leaves out, if that is notable */
    uint32_t runs;
    string_vector lines; /* of the sentences */
    struct arena arena;
    char_vector text, figures;
};

static uint64_t *total_weights(const struct call_tree *tree, struct series series)
{
    uint64_t *weights = call_tree_self_weights(tree, series, tree->view.weight);
    call_tree_accumulate(tree, weights);
    return weights;
}

static double node_width(const struct picture *picture, node_id node)
{
    return (double)picture->totals[node] * picture->pixels_per_weight;
}

static void lay_out(struct picture *picture)
{
    const struct call_tree *tree = picture->tree;
    if (!picture->totals[ROOT_NODE])
        return;
    picture->pixels_per_weight = (WIDTH - 2 * MARGIN) / (double)picture->totals[ROOT_NODE];
    vector_push(&picture->boxes, (struct box){ROOT_NODE, 0});
    for (size_t index = 0; index < picture->boxes.count; index++) {
        const struct box parent = picture->boxes.items[index];
        uint64_t start = parent.start;
        const uint32_t depth = tree->nodes.items[parent.node].depth;
        if (node_width(picture, parent.node) >= HAIRLINE)
            picture->depth = depth;
        call_tree_each_child (node, tree, parent.node) {
            if (depth == MAX_DEPTH)
                picture->too_deep |= node_width(picture, node) >= HAIRLINE;
            else if (node_width(picture, node) >= NARROWEST_FRAME)
                vector_push(&picture->boxes, (struct box){node, start});
            start = weight_add(start, picture->totals[node]);
        }
    }
}

static void measure_gap(struct picture *picture)
{
    uint64_t gap = 0;
    call_tree_each_child (node, picture->tree, ROOT_NODE)
        if (!picture->depth || node_width(picture, node) < NARROWEST_FRAME)
            gap = weight_add(gap, picture->totals[node]);
    picture->too_narrow = (double)gap >= NOTABLE_GAP * (double)picture->totals[ROOT_NODE] ? gap : 0;
}

static void add_sentence(struct picture *picture, const char *label, const char *sentence)
{
    AUTO_FREE char *visible =
        text_escape(arena_format(&picture->arena, "%s%s", label, sentence), TEXT_VISIBLE);
    const char *rest = visible;
    for (int line = 1; *rest; line++) {
        size_t length = line < MOST_SENTENCE_LINES ? text_fit(rest, SENTENCE_COLUMNS) : strlen(rest);
        const char *space = rest[length] ? memrchr(rest, ' ', length) : NULL;
        length = space ? (size_t)(space + 1 - rest) : length;
        vector_push(&picture->lines, arena_copy(&picture->arena, rest, length));
        rest += length;
    }
}

/* A picture travels without what the conversion printed. */
static void add_sentences(struct picture *picture, const struct write_request *request)
{
    if (request->comparison->has_gate)
        add_sentence(picture, "", comparison_verdict(request->comparison, &picture->arena));
    const size_t count = request->cautions->count;
    for (size_t i = 0; i < MIN(count, MOST_CAUTIONS); i++)
        add_sentence(picture, "Caution: ", request->cautions->items[i]);
    if (count > MOST_CAUTIONS)
        add_sentence(
            picture, "",
            arena_format(&picture->arena, "And %zu more, which the report lists", count - MOST_CAUTIONS));
}

static uint32_t top_of_row(const struct picture *picture, uint32_t depth)
{
    return HEADER_HEIGHT + SENTENCE_HEIGHT * (uint32_t)picture->lines.count + ROW_HEIGHT * depth;
}

static void write_escaped(struct picture *picture, const char *text)
{
    picture->text.count = 0;
    text_append_escaped(&picture->text, text, TEXT_XML);
    output_write(picture->output, picture->text.items, picture->text.count);
}

static void write_fitted(struct picture *picture, const char *text, size_t columns)
{
    AUTO_FREE char *visible = text_escape(text, TEXT_VISIBLE);
    const bool is_cut = visible[text_fit(visible, columns)] != '\0';
    if (is_cut)
        visible[text_fit(visible, columns - 1)] = '\0';
    write_escaped(picture, visible);
    output_text(picture->output, is_cut ? "…" : "");
}

static void write_name(struct picture *picture, const char *name, size_t columns)
{
    const struct abbreviation shorter = abbreviate(name);
    if (text_columns(name) > columns)
        name = text_columns(shorter.scoped) > columns ? shorter.unscoped : shorter.scoped;
    write_fitted(picture, name, columns);
    free(shorter.scoped);
}

static void append_amount(const struct picture *picture, uint64_t weight, char_vector *text)
{
    if (text_equal(picture->unit, "nanoseconds"))
        text_append(text, "%s", text_duration((double)weight).text);
    else if (text_equal(picture->unit, "count"))
        text_append(text, "%" PRIu64, weight);
    else
        text_append(text, "%" PRIu64 " %s", weight, picture->unit);
}

static void write_amount(struct picture *picture, uint64_t weight)
{
    picture->figures.count = 0;
    append_amount(picture, weight, &picture->figures);
    write_escaped(picture, picture->figures.items);
}

static void append_change(const struct picture *picture, node_id node, char_vector *text)
{
    const uint64_t base = picture->base_totals[node];
    if (!base) {
        text_append(text, ", not in the base");
        return;
    }
    text_append(text, ", %+.1f%% from ", 100 * ((double)picture->totals[node] / (double)base - 1));
    append_amount(picture, base, text);
}

static double node_percent(const struct picture *picture, node_id node)
{
    return 100 * (double)picture->totals[node] / (double)picture->totals[ROOT_NODE];
}

/* Valid until the next figures are written. */
static const char *describe_node(struct picture *picture, node_id node)
{
    picture->figures.count = 0;
    append_amount(picture, picture->totals[node], &picture->figures);
    text_append(&picture->figures, " (%.2f%%)", node_percent(picture, node));
    if (picture->base_totals)
        append_change(picture, node, &picture->figures);
    return picture->figures.items;
}

static void write_tooltip(struct picture *picture, const struct caption *caption, const char *figures)
{
    struct output *output = picture->output;
    output_text(output, "<title>");
    write_escaped(picture, caption ? caption->text : "all");
    output_text(output, "\n");
    write_escaped(picture, figures);
    if (caption && *caption->module) {
        output_text(output, caption->kind == FRAME_INLINED ? "\ninlined in " : "\n");
        write_escaped(picture, caption->module);
    }
    output_text(output, "</title>");
}

struct point {
    double x;
    uint32_t y;
};

static void write_caption(struct picture *picture, node_id node, const char *name, struct point corner)
{
    const double room = (node_width(picture, node) - 2 * TEXT_INSET) / CHARACTER_WIDTH;
    if (room < 3)
        return;
    const size_t columns = (size_t)room;
    const bool has_share = columns >= MIN(text_columns(name), NAME_COLUMNS_KEPT) + SHARE_COLUMNS;
    output_format(picture->output, "<text x=\"%.1f\" y=\"%u\">", corner.x + TEXT_INSET,
                  corner.y + ROW_HEIGHT - 5);
    write_name(picture, name, has_share ? columns - SHARE_COLUMNS : columns);
    if (has_share)
        output_format(picture->output, "<tspan opacity=\".75\"> %.1f%%</tspan>", node_percent(picture, node));
    output_text(picture->output, "</text>");
}

/* It lies over the rows above its frame, since all else is drawn later and would cover it. */
static void write_label(struct picture *picture, const char *name, const char *figures, struct point corner)
{
    const size_t columns = MIN(text_columns(name), LABEL_NAME_COLUMNS) + 1 + text_columns(figures);
    const double last_x = WIDTH - MARGIN - (double)columns * LABEL_SCALE * CHARACTER_WIDTH;
    output_format(picture->output, "<text class=\"label\" display=\"none\" x=\"%.0f\" y=\"%u\">",
                  MAX(MARGIN, MIN(corner.x, last_x)), corner.y - ROW_HEIGHT);
    write_name(picture, name, LABEL_NAME_COLUMNS);
    output_text(picture->output, " ");
    write_escaped(picture, figures);
    output_text(picture->output, "</text>");
}

static void write_box(struct picture *picture, const struct box *box)
{
    const struct call_tree *tree = picture->tree;
    const struct caption *caption = box->node == ROOT_NODE ? NULL : call_tree_caption(tree, box->node);
    const uint64_t total = picture->totals[box->node];
    const uint32_t depth = tree->nodes.items[box->node].depth;
    const uint32_t y = top_of_row(picture, depth);
    const double x = MARGIN + (double)box->start * picture->pixels_per_weight;
    const double width = node_width(picture, box->node);
    const uint32_t colour = picture->base_totals ? flame_change_colour(picture->base_totals[box->node], total,
                                                                       picture->base_totals[ROOT_NODE])
                                                 : flame_colour(caption);
    const char *name = caption ? caption->text : "all", *figures = describe_node(picture, box->node);

    output_text(picture->output, "<g>");
    write_tooltip(picture, caption, figures);
    output_format(picture->output,
                  "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>", x, y,
                  width > 2 ? width - 0.7 : width, ROW_HEIGHT - 1, colour);
    write_caption(picture, box->node, name, (struct point){x, y});
    write_label(picture, name, figures, (struct point){x, y});
    output_text(picture->output, "</g>\n");
}

/* The legend is written from right to left: these return where they begin. */
static double write_legend_word(struct output *output, double end, const char *word)
{
    const double x = end - CHARACTER_WIDTH * (double)strlen(word);
    output_format(output, "<text class=\"faint\" x=\"%.1f\" y=\"30\" fill=\"#636c76\">%s</text>\n", x, word);
    return x;
}

static double write_legend_swatch(struct output *output, double end, uint32_t colour)
{
    output_format(output, "<rect x=\"%.1f\" y=\"21\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>\n",
                  end - SWATCH_SIZE, SWATCH_SIZE, SWATCH_SIZE, colour);
    return end - SWATCH_SIZE;
}

static void write_legend(const struct picture *picture)
{
    struct output *output = picture->output;
    double x = WIDTH - MARGIN;
    if (picture->base_totals) {
        x = write_legend_word(output, x, "+10% of the base") - 5;
        for (size_t step = FLAME_SCALE_SIZE; step-- > 0;)
            x = write_legend_swatch(output, x, flame_scale[step]) - 1;
        write_legend_word(output, x - 4, "-10%");
        return;
    }
    for (size_t index = FLAME_LEGEND_SIZE; index-- > 0;) {
        x = write_legend_word(output, x, flame_legend[index].name) - 5;
        x = write_legend_swatch(output, x, flame_legend[index].colour) - 14;
    }
}

/* What the base spent in frames that have no width now, and so cannot be seen. */
static uint64_t vanished_weight(const struct picture *picture)
{
    uint64_t weight = 0;
    for (node_id node = ROOT_NODE; node < picture->tree->nodes.count;) {
        if (picture->totals[node]) {
            node++;
        } else {
            weight = weight_add(weight, picture->base_totals[node]);
            node = picture->tree->nodes.items[node].end;
        }
    }
    return weight;
}

/* A scaled base has the same total by construction, so the change in that would say nothing. */
static void write_base(struct picture *picture)
{
    const char *name = picture->comparison->base.name;
    const double scale = picture->comparison->base.scale;
    if (scale == 0) {
        picture->figures.count = 0;
        append_change(picture, ROOT_NODE, &picture->figures);
        write_escaped(picture, picture->figures.items);
    }
    if (name || scale > 0) {
        output_text(picture->output, scale > 0 ? ", against " : " in ");
        write_fitted(picture, name ? name : "the base", BASE_NAME_COLUMNS);
    }
    if (scale > 0)
        output_format(picture->output, " scaled ×%.3g to the same total", scale);
    output_text(picture->output, "; stacks that are gone held ");
    write_amount(picture, vanished_weight(picture));
}

static void write_heading(struct picture *picture)
{
    const struct profile *profile = picture->tree->profile;
    const struct view *view = &picture->tree->view;
    struct output *output = picture->output;
    output_format(output,
                  "<g font-family=\"system-ui,Helvetica,Arial,sans-serif\">\n"
                  "<text class=\"ink\" x=\"%d\" y=\"31\" font-size=\"17\" font-weight=\"bold\">",
                  MARGIN);
    write_fitted(picture, flame_title(profile, view), TITLE_COLUMNS);
    output_format(output,
                  "</text>\n<text class=\"faint\" x=\"%d\" y=\"50\" font-size=\"12\" fill=\"#636c76\">",
                  MARGIN);

    write_escaped(picture, profile_text(profile, profile->metrics.items[view->metric].name));
    output_text(output, ": ");
    write_amount(picture, picture->totals[ROOT_NODE]);
    if (picture->runs > 1)
        output_format(output, " in %u runs", picture->runs);
    if (picture->base_totals)
        write_base(picture);
    if (picture->too_narrow)
        output_format(output, "; %.1f%% is in frames too narrow to draw",
                      100 * (double)picture->too_narrow / (double)picture->totals[ROOT_NODE]);
    output_text(output, picture->too_deep ? "; the deepest frames are not drawn" : "");
    output_text(output, "</text>\n</g>\n");
    for (size_t line = 0; line < picture->lines.count; line++) {
        output_format(output, "<text class=\"ink\" x=\"%d\" y=\"%zu\">", MARGIN,
                      HEADER_HEIGHT + TEXT_INSET + SENTENCE_HEIGHT * line);
        write_fitted(picture, picture->lines.items[line], SENTENCE_COLUMNS);
        output_text(output, "</text>\n");
    }
}

static void write_picture(struct picture *picture)
{
    const uint32_t height = top_of_row(picture, picture->depth + 1) + MARGIN;
    output_format(
        picture->output,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
        "font-family=\"ui-monospace,Menlo,DejaVu Sans Mono,monospace\" font-size=\"11\" "
        "fill=\"#1f2328\">\n%s<rect class=\"paper\" width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
        WIDTH, height, WIDTH, height, STYLE);
    write_heading(picture);
    write_legend(picture);
    vector_each (box, &picture->boxes)
        if (picture->tree->nodes.items[box->node].depth <= picture->depth)
            write_box(picture, box);
    output_text(picture->output, "</svg>\n");
}

static bool write_svg(const struct write_request *request, struct output *output, struct error *error)
{
    (void)error;
    const struct view *view = &request->view;
    struct call_tree *tree =
        call_tree_new(request->profile, view,
                      (struct call_tree_options){flame_identity(request->base), &view->metric, 1,
                                                 .base = request_base(request)});
    struct picture picture = {
        .tree = tree,
        .comparison = request->comparison,
        .output = output,
        .unit = view_unit(view, request->profile, view->metric),
        .totals = total_weights(tree, request_series(request)),
        .base_totals = tree->base ? total_weights(tree, request->base) : NULL,
        .runs = request->runs,
    };
    add_sentences(&picture, request);
    lay_out(&picture);
    measure_gap(&picture);
    write_picture(&picture);
    if (picture.too_deep)
        findings_add(request->notes, (struct finding){.code = FINDING_SVG_TOO_DEEP, .size = MAX_DEPTH});
    if (picture.too_narrow)
        findings_add(request->notes, (struct finding){.code = FINDING_SVG_TOO_NARROW,
                                                      .count = picture.too_narrow,
                                                      .whole = picture.totals[ROOT_NODE]});
    vector_free(&picture.boxes);
    vector_free(&picture.lines);
    arena_free(&picture.arena);
    vector_free(&picture.text);
    vector_free(&picture.figures);
    free(picture.totals);
    free(picture.base_totals);
    call_tree_free(tree);
    return true;
}

const struct writer svg_writer = {
    .name = "svg",
    .suffixes = {{".svg"}},
    .one_metric = true,
    .compares = true,
    .shows_findings = true,
    .write = write_svg,
};
