#include "terminal/pane.h"

#include "base/pattern.h"
#include "converters/report/heading.h"
#include "converters/report/instructions.h"
#include "converters/report/listing.h"
#include "converters/report/ranking.h"
#include "converters/report/tree.h"
#include "terminal/dialogs.h"
#include "terminal/screen.h"

enum { MOST_LISTINGS = 100, MOST_OPENED = 2000, MOST_FOUND_IN_A_TREE = 50 };

static bool is_tree(const struct pane *pane)
{
    return pane->outline && pane->step.kind != PANE_FLAME;
}

static void open_fully(struct outline *outline, branch_id id)
{
    struct branch *branch = outline_grow(outline, id);
    branch->open_count = branch->child_count;
}

static void fill_tree(struct pane *pane, branch_id at)
{
    sheet_deinit(&pane->sheet);
    sheet_add_outline(&pane->sheet, &pane->scene.request, pane->outline);
    list_fill(&pane->list, &pane->sheet);
    struct sheet_table *table = pane->sheet.tables.items;
    vector_each (row, &table->rows) {
        const struct branch *branch = &pane->outline->branches.items[row->id];
        row->mark = branch->open_count < branch->child_count ? "+ " : branch->child_count ? "- " : "  ";
        if (row->id == at)
            list_reveal(&pane->list, (size_t)(row - table->rows.items));
    }
}

static void open_heaviest(struct pane *pane, size_t most)
{
    struct outline *outline = pane->outline;
    vector_each (branch, &outline->branches)
        branch->open_count = 0;
    outline_open_heaviest(outline, most, TREE_LEAST_SHARE);
    open_fully(outline, ROOT_BRANCH);
    const struct branch root = outline->branches.items[ROOT_BRANCH];
    if (outline->has_start && root.child_count)
        open_fully(outline, root.first_child);
    fill_tree(pane, root.first_child);
}

static void start_outline(struct pane *pane, const regex_t *subject)
{
    const struct write_request *request = &pane->scene.request;
    const enum pane_kind kind = pane->step.kind;
    pane->outline =
        outline_new(pane->scene.costs->tree, request_series(request), request->base, request->view.weight,
                    (struct outline_options){kind == PANE_LEAVES || kind == PANE_CALLERS, subject});
    if (kind == PANE_FLAME)
        pane->flame = (struct flame){pane->outline, request_base(request) != NULL};
    else
        open_heaviest(pane, kind == PANE_ROOTS ? screen_lines() * 2 / 3 : 0);
}

static void point_at_hottest(struct list *list)
{
    vector_each (line, &list->lines) {
        if (line->row && line->row->cells[0].tone == TONE_HOT) {
            list_reveal(list, (size_t)(line - list->lines.items));
            return;
        }
    }
}

static void add_source(struct pane *pane, struct stock *stock, const regex_t *subject)
{
    const struct write_request *request = &pane->scene.request;
    AUTO(line_costs_free)
    line_costs costs =
        line_costs_new(stock_lines(stock), request_series(request), request->view.weight, subject);
    sheet_add_line_costs(&pane->sheet, request, &costs, MOST_LISTINGS);
}

static void add_instructions(struct pane *pane, const regex_t *subject)
{
    AUTO_FREE bool *chosen = code_choose_matching(pane->scene.request.profile, subject);
    struct error cause;
    if (!sheet_add_instructions(&pane->sheet, &pane->scene.request, chosen, MOST_LISTINGS, &cause))
        SHEET_NOTE(&pane->sheet, "%s", cause.message);
}

static void add_owners(struct pane *pane)
{
    const struct write_request *request = &pane->scene.request;
    pane->owners = owner_shares_new(request_series(request), request->view.weight);
    sheet_add_owners(&pane->sheet, request, &pane->owners);
}

static void fill(struct pane *pane, struct stock *stock, const regex_t *subject)
{
    const struct write_request *request = &pane->scene.request;
    switch (pane->step.kind) {
    case PANE_FUNCTIONS:
        sheet_add_ranking(&pane->sheet, request, pane->scene.costs, SIZE_MAX);
        break;
    case PANE_SOURCE:
        add_source(pane, stock, subject);
        break;
    case PANE_INSTRUCTIONS:
        add_instructions(pane, subject);
        break;
    case PANE_OWNERS:
        add_owners(pane);
        break;
    case PANE_METRICS:
        sheet_add_metrics(&pane->sheet, request);
        break;
    case PANE_NOTES:
        sheet_add_notes(&pane->sheet, stock->opening, screen_columns());
        break;
    case PANE_HELP:
        sheet_add_help(&pane->sheet);
        break;
    default:
        start_outline(pane, subject);
        return;
    }
    if (!pane->sheet.tables.count)
        sheet_add_table(&pane->sheet, NULL)->footer = "There is nothing to show.";
    list_fill(&pane->list, &pane->sheet);
    if (subject)
        point_at_hottest(&pane->list);
}

struct pane *pane_new(struct stock *stock, const struct step *step)
{
    struct pane *pane = memory_new(1, sizeof *pane);
    pane->step = *step;
    scene_init(&pane->scene, stock, step);
    const struct write_request *request = &pane->scene.request;
    sheet_add_heading(&pane->heading, request, true);
    if (pane->scene.has_verdict)
        sheet_add_verdict(&pane->heading, request);
    regex_t subject;
    const bool has_subject = step->kind >= PANE_CALLERS && !step_is_dialog(step) &&
                             pattern_compile(&subject, step->subject.pattern, NULL);
    fill(pane, stock, has_subject ? &subject : NULL);
    if (has_subject)
        regfree(&subject);
    return pane;
}

void pane_free(struct pane *pane)
{
    if (!pane)
        return;
    owner_shares_free(&pane->owners);
    vector_free(&pane->flame.boxes);
    outline_free(pane->outline);
    list_free(&pane->list);
    sheet_deinit(&pane->sheet);
    sheet_deinit(&pane->heading);
    scene_free(&pane->scene);
    free(pane);
}

void pane_draw(struct pane *pane, struct area area, const struct sought *search)
{
    if (pane->step.kind == PANE_FLAME)
        flame_draw(&pane->flame, area, search);
    else
        list_draw(&pane->list, area, search);
}

static bool move_in_tree(struct pane *pane, int key)
{
    const struct sheet_row *row = list_row(&pane->list);
    if (key == 'E' || key == 'C') {
        open_heaviest(pane, key == 'E' ? MOST_OPENED : 0);
        return true;
    }
    if (!row || (key != PRESS_ENTER && key != PRESS_RIGHT && key != PRESS_LEFT))
        return false;
    struct branch *branch = &pane->outline->branches.items[row->id];
    const bool closes =
        key == PRESS_LEFT || (key == PRESS_ENTER && branch->open_count == branch->child_count);
    const branch_id next =
        key == PRESS_LEFT && !branch->open_count ? branch->parent
        : key == PRESS_RIGHT && branch->open_count == branch->child_count && branch->child_count
            ? branch->first_child
            : row->id;
    branch->open_count = closes ? 0 : branch->child_count;
    fill_tree(pane, next);
    return true;
}

bool pane_move(struct pane *pane, int key)
{
    if (pane->step.kind == PANE_FLAME)
        return flame_move(&pane->flame, key);
    return list_move(&pane->list, key) || (is_tree(pane) && move_in_tree(pane, key));
}

static branch_id branch_at_cursor(const struct pane *pane)
{
    const struct sheet_row *row = list_row(&pane->list);
    return pane->step.kind == PANE_FLAME ? pane->flame.cursor : row ? row->id : ROOT_BRANCH;
}

static const struct caption *function_of_row(const struct pane *pane, const struct sheet_row *row)
{
    const struct costs *costs = pane->scene.costs;
    const caption_id frame = row ? costs->rows.items[row->id].frame : NO_ID;
    return frame == NO_ID ? NULL : &costs->tree->captions.items[frame];
}

const struct caption *pane_function(const struct pane *pane)
{
    if (pane->outline)
        return branch_at_cursor(pane) == ROOT_BRANCH ? NULL
                                                     : branch_caption(pane->outline, branch_at_cursor(pane));
    return pane->step.kind == PANE_FUNCTIONS ? function_of_row(pane, list_row(&pane->list)) : NULL;
}

void pane_point_at(struct pane *pane, const struct caption *function)
{
    for (size_t line = 0; function && pane->step.kind == PANE_FUNCTIONS && line < pane->list.lines.count;
         line++)
        if (function_of_row(pane, pane->list.lines.items[line].row) == function)
            list_reveal(&pane->list, line);
}

static id_vector find_branches(struct pane *pane, const struct sought *search)
{
    const struct captions *captions = &pane->outline->tree->captions;
    AUTO_FREE bool *matches = memory_new(captions->count, sizeof *matches);
    for (caption_id id = 0; id < captions->count; id++)
        matches[id] = sought_matches(search, captions->items[id].text);
    return outline_find(pane->outline, matches, MOST_FOUND_IN_A_TREE);
}

static void reveal_branch(struct pane *pane, branch_id id)
{
    if (pane->step.kind == PANE_FLAME) {
        flame_reveal(&pane->flame, id);
        return;
    }
    struct branch *branches = pane->outline->branches.items;
    for (branch_id at = id; at != ROOT_BRANCH; at = branches[at].parent) {
        struct branch *parent = &branches[branches[at].parent];
        parent->open_count = MAX(parent->open_count, at - parent->first_child + 1);
    }
    fill_tree(pane, id);
}

struct match_place pane_find(struct pane *pane, const struct sought *search, int direction)
{
    AUTO_FREE id_vector found = pane->outline ? find_branches(pane, search) : (id_vector){0};
    for (uint32_t line = 0; !pane->outline && line < pane->list.lines.count; line++)
        if (sought_matches(search, list_text(&pane->list, line)))
            vector_push(&found, line);
    const size_t count = found.count, here = pane->outline ? branch_at_cursor(pane) : pane->list.cursor;
    /* The match at the cursor, or else the one after it. */
    size_t index = 0;
    while (direction && index < count &&
           (pane->outline ? found.items[index] != here : found.items[index] < here))
        index++;
    if (count) {
        const bool is_here = index < count && found.items[index] == here;
        index = (index + (direction < 0 ? count - 1 : direction && is_here)) % count;
        if (pane->outline)
            reveal_branch(pane, found.items[index]);
        else
            list_reveal(&pane->list, found.items[index]);
    }
    return (struct match_place){index + 1, count, pane->outline && count == MOST_FOUND_IN_A_TREE};
}
