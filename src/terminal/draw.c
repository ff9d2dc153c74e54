#include "terminal/draw.h"

#include "converters/report/tree.h"
#include "terminal/screen.h"

static struct pen *pen_at(size_t line)
{
    return screen_pen(line, 0, SIZE_MAX, (struct look){0});
}

static void draw_choices(struct pen *pen, const struct step *step)
{
    static const char *const titles[] = {
        [PANE_FUNCTIONS] = "Functions",
        [PANE_ROOTS] = "Tree from the roots",
        [PANE_LEAVES] = "Tree from the leaves",
        [PANE_FLAME] = "Flame graph",
        [PANE_CALLERS] = "Callers of ",
        [PANE_CALLEES] = "Callees of ",
        [PANE_SOURCE] = "Source of ",
        [PANE_INSTRUCTIONS] = "Instructions of ",
        [PANE_OWNERS] = "Pick a program, thread or label",
        [PANE_METRICS] = "Choose the metric",
        [PANE_NOTES] = "Notes",
        [PANE_HELP] = "Keys",
    };
    const size_t room = pen->width / 3;
    pen_text(pen, titles[step->kind], TONE_STRONG);
    if (step_is_dialog(step))
        return;
    if (step->kind == PANE_FUNCTIONS)
        pen_text(pen, step->by_self ? " by self" : " by total", TONE_STRONG);
    if (step->kind >= PANE_CALLERS)
        pen_name(pen, step->subject.name, step_narrows(step) ? room : SIZE_MAX, TONE_STRONG);
    if (step->owner.key) {
        AUTO_FREE char *owner = string_format("; %s=%s", step->owner.key, step->owner.value);
        pen_text(pen, owner, TONE_PLAIN);
    }
    if (step->focus.name) {
        pen_text(pen, "; through ", TONE_PLAIN);
        pen_name(pen, step->focus.name, room, TONE_PLAIN);
    }
    for (size_t i = 0; i < step->hidden_count; i++) {
        pen_text(pen, i ? ", " : "; without ", TONE_PLAIN);
        pen_name(pen, step->hidden[i].name, room, TONE_PLAIN);
    }
}

/* Returns how many lines it took. A small screen keeps its room for the pane. */
static size_t draw_heading(const struct pane *pane)
{
    size_t line = 0;
    pen_text(pen_at(line++), pane->heading.title, TONE_STRONG);
    if (!step_is_dialog(&pane->step)) {
        const size_t most = screen_lines() / 4;
        vector_each (note, &pane->heading.notes)
            if (line < most)
                pen_text(pen_at(line++), *note, TONE_PLAIN);
        if (pane->heading.verdict && line < most)
            pen_text(pen_at(line++), pane->heading.verdict, TONE_PLAIN);
    }
    draw_choices(pen_at(line++), &pane->step);
    return line;
}

/* A box has no room for figures, so the one at the cursor gets a row of the tree. */
static void draw_box_figures(struct pane *pane, size_t line)
{
    if (pane->flame.cursor == ROOT_BRANCH)
        return;
    AUTO(sheet_deinit) struct sheet sheet = {0};
    struct row_maker maker = row_maker_start(&sheet, &pane->scene.request, NULL);
    outline_grow(pane->outline, pane->flame.cursor);
    add_branch(&maker, pane->outline, pane->flame.cursor);
    const struct table_layout layout = pen_measure(pen_at(line), maker.table);
    pen_row(pen_at(line), maker.table, &layout, NULL);
    pen_row(pen_at(line + 1), maker.table, &layout, maker.table->rows.items);
}

/* Whole and unbroken, so that a command in it can be copied. Returns its first line. */
static size_t draw_status(const char *status, size_t most_lines, bool draws)
{
    AUTO_FREE char *visible = text_escape(status, TEXT_VISIBLE);
    const size_t width = screen_columns(), count = MIN(text_columns(visible) / width + 1, MAX(most_lines, 1));
    const size_t first = screen_lines() - count;
    const char *rest = visible;
    for (size_t line = first; draws && line < first + count; line++) {
        const size_t length = line + 1 < first + count ? text_fit(rest, width) : strlen(rest);
        AUTO_FREE char *part = string_copy(rest, length);
        pen_text(pen_at(line), part, TONE_PLAIN);
        rest += length;
    }
    return first;
}

void draw_screen(struct pane *pane, const struct sought *search, const char *status)
{
    screen_clear();
    const size_t top = draw_heading(pane), most_status = screen_lines() / 2;
    const size_t below = pane->step.kind == PANE_FLAME ? 2 : !step_is_dialog(&pane->step);
    const size_t status_line = draw_status(status, most_status, false);
    if (status_line > top + below) {
        const size_t bottom = status_line - below;
        pane_draw(pane, (struct area){top, bottom - top}, search);
        const struct caption *function = pane_function(pane);
        const string_vector *remarks = &pane->sheet.notes;
        if (pane->step.kind == PANE_FLAME)
            draw_box_figures(pane, bottom);
        else if (function)
            pen_name(pen_at(bottom), function->text, SIZE_MAX, TONE_FAINT);
        else if (remarks->count)
            pen_text(pen_at(bottom), remarks->items[0], TONE_PLAIN);
    }
    draw_status(status, most_status, true);
}
