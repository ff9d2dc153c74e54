#include "terminal/browser.h"

#include <stdio.h>
#include <utf8proc.h>

#include "base/pattern.h"
#include "findings/wording.h"
#include "terminal/draw.h"
#include "terminal/screen.h"
#include "terminal/trail.h"
#include "views/quality/fold.h"

struct browser {
    const struct write_request *opening;
    const struct invocation *invocation;
    struct trail trail;
    struct sought search;
    const char *status; /* until the next key; or NULL */
    struct arena arena;
};

#define TELL(browser, ...) ((browser)->status = arena_format(&(browser)->arena, __VA_ARGS__))

static struct pane *current(const struct browser *browser)
{
    return trail_pane(&browser->trail);
}

/* The cursor stays on its function, but for the root at which a tree opens: nobody has chosen that. */
static void go(struct browser *browser, const struct step *step)
{
    const struct pane *pane = current(browser);
    const bool is_at_root = pane->step.kind == PANE_ROOTS && !pane->list.cursor;
    const struct caption *function = is_at_root ? NULL : pane_function(pane);
    trail_go(&browser->trail, step);
    pane_point_at(current(browser), function);
}

static void show(struct browser *browser, enum pane_kind kind)
{
    struct step step = *trail_step(&browser->trail);
    if (kind == current(browser)->step.kind)
        return;
    step.kind = kind;
    /* The owners to pick from are not only the one that is picked. */
    if (kind == PANE_OWNERS)
        step.owner.key = NULL;
    go(browser, &step);
}

/* The function at the cursor, or the one that is listed. Says so if there is none. */
static struct subject take_subject(struct browser *browser)
{
    const struct pane *pane = current(browser);
    const struct caption *function = pane_function(pane);
    if (function)
        return (struct subject){function->function, pattern_of_name(function->function, &browser->arena)};
    if (pane->step.kind == PANE_SOURCE || pane->step.kind == PANE_INSTRUCTIONS)
        return pane->step.subject;
    TELL(browser, "Put the cursor on a function first.");
    return (struct subject){0};
}

static void show_function(struct browser *browser, enum pane_kind kind)
{
    struct step step = current(browser)->step;
    step.kind = kind;
    step.subject = take_subject(browser);
    if (kind >= PANE_SOURCE && request_base(browser->opening))
        TELL(browser, "A listing is of one profile; browse it without --base.");
    else if (step.subject.name)
        go(browser, &step);
}

static bool can_narrow(struct browser *browser, const char *option)
{
    if (base_is_scaled(browser->opening))
        TELL(browser, "The base was scaled, so give %s on the command line instead.", option);
    return !browser->status;
}

static void focus(struct browser *browser)
{
    struct step step = current(browser)->step;
    step.focus = take_subject(browser);
    /* A second --focus would widen the first, so no command line could give the view. */
    if (invocation_has(browser->invocation, "focus"))
        TELL(browser, "--focus has set the focus; start without it to choose another.");
    else if (step.focus.name && can_narrow(browser, "--focus"))
        go(browser, &step);
}

static void hide(struct browser *browser)
{
    struct step step = current(browser)->step;
    if (!pane_function(current(browser)) || step.hidden_count == MOST_HIDDEN) {
        TELL(browser, "x hides the function at the cursor of a table, tree or graph, up to %d.", MOST_HIDDEN);
    } else if (can_narrow(browser, "--hide")) {
        step.hidden[step.hidden_count++] = take_subject(browser);
        trail_go(&browser->trail, &step);
    }
}

static void sort(struct browser *browser)
{
    struct step step = *trail_step(&browser->trail);
    step.by_self ^= step.kind == PANE_FUNCTIONS;
    step.kind = PANE_FUNCTIONS;
    trail_go(&browser->trail, &step);
}

static void answer_dialog(struct browser *browser)
{
    const struct pane *pane = current(browser);
    const struct sheet_row *row = list_row(&pane->list);
    struct step step = *trail_step(&browser->trail);
    if (row && pane->step.kind == PANE_METRICS) {
        step.metric = row->id;
    } else if (row && pane->step.kind == PANE_OWNERS) {
        const struct label_pair *label = row->id == NO_ID ? NULL : &pane->owners.items[row->id].label;
        step.owner = label ? (struct label_pair){arena_string(&browser->arena, label->key),
                                                 arena_string(&browser->arena, label->value)}
                           : (struct label_pair){0};
    } else {
        trail_undo(&browser->trail);
        return;
    }
    trail_go(&browser->trail, &step);
}

static void find(struct browser *browser, int direction)
{
    const struct sought *search = &browser->search;
    if (!search->text) {
        TELL(browser, "Search with / first.");
        return;
    }
    const struct match_place place = pane_find(current(browser), search, direction);
    if (place.count)
        TELL(browser, "Match %zu of %s%zu", place.number, place.has_more ? "the heaviest " : "", place.count);
    else if (search->is_expression)
        TELL(browser, "Nothing matches %s", search->text);
    else
        TELL(browser, "No name has that text, and it is a bad expression: %s", search->fault.message);
}

static void ask_for_search(struct browser *browser)
{
    AUTO_FREE VECTOR(int) typed = {0};
    AUTO_FREE char_vector line = {0};
    int key = 0;
    while (key != PRESS_ENTER && key != PRESS_ESCAPE && key != PRESS_NOTHING_MORE) {
        if (key == PRESS_BACKSPACE)
            typed.count -= typed.count > 0;
        else if (key >= ' ' && key < PRESS_UP)
            vector_push(&typed, key);
        line.count = 0;
        text_append(&line, "/");
        vector_each (code, &typed) {
            uint8_t bytes[4];
            text_append(&line, "%.*s", (int)utf8proc_encode_char(*code, bytes), (const char *)bytes);
        }
        draw_screen(current(browser), &browser->search, line.items);
        key = screen_key(true);
    }
    if (key == PRESS_ENTER && typed.count)
        sought_set(&browser->search, line.items + 1);
    if (key == PRESS_ENTER)
        find(browser, !typed.count);
}

static char *command_line(const struct browser *browser)
{
    return command_for(browser->invocation, browser->opening, trail_step(&browser->trail));
}

static void tell_command(struct browser *browser)
{
    AUTO_FREE char *command = command_line(browser);
    TELL(browser, "%s", command);
}

static void go_back(struct browser *browser, int key)
{
    if (key == PRESS_ESCAPE && browser->search.text && !step_is_dialog(&current(browser)->step))
        sought_clear(&browser->search);
    else if (!trail_undo(&browser->trail))
        TELL(browser, "There is nothing to undo; q quits.");
}

static enum pane_kind pane_beside(enum pane_kind kind, int key)
{
    const unsigned count = PANE_FLAME + 1;
    return kind >= count ? PANE_FUNCTIONS : (kind + (key == '\t' ? 1 : count - 1)) % count;
}

static void act(struct browser *browser, int key)
{
    const struct step *step = &current(browser)->step;
    switch (key) {
    case '1':
    case '2':
    case '3':
    case '4':
        show(browser, PANE_FUNCTIONS + key - '1');
        break;
    case '\t':
    case PRESS_BACK_TAB:
        show(browser, pane_beside(step->kind, key));
        break;
    case 'i':
        show(browser, step->kind == PANE_LEAVES ? PANE_ROOTS : PANE_LEAVES);
        break;
    case PRESS_ENTER:
    case PRESS_RIGHT:
        if (step_is_dialog(step))
            answer_dialog(browser);
        else if (step->kind == PANE_FUNCTIONS)
            show_function(browser, PANE_CALLERS);
        break;
    case 'c':
    case 'e':
        show_function(browser, key == 'c' ? PANE_CALLERS : PANE_CALLEES);
        break;
    case 'l':
    case 'a':
        show_function(browser, key == 'l' ? PANE_SOURCE : PANE_INSTRUCTIONS);
        break;
    case 'p':
    case 'm':
        if (can_narrow(browser, key == 'p' ? "--where" : "-e"))
            show(browser, key == 'p' ? PANE_OWNERS : PANE_METRICS);
        break;
    case 'w':
    case '?':
        show(browser, key == 'w' ? PANE_NOTES : PANE_HELP);
        break;
    case 's':
        sort(browser);
        break;
    case 'f':
        focus(browser);
        break;
    case 'x':
        hide(browser);
        break;
    case '/':
        ask_for_search(browser);
        break;
    case 'n':
    case 'N':
        find(browser, key == 'n' ? 1 : -1);
        break;
    case 'P':
        tell_command(browser);
        break;
    case 'u':
    case 'q':
    case PRESS_LEFT:
    case PRESS_BACKSPACE:
    case PRESS_ESCAPE:
        go_back(browser, key);
        break;
    case PRESS_RESIZE:
        /* Its lines were broken for the old width. */
        if (step->kind == PANE_NOTES)
            trail_go(&browser->trail, step);
        break;
    default:
        break;
    }
}

/* Those of less and of perf report. */
static int usual_key(int key)
{
    static const int others[][2] = {
        {'k', PRESS_UP},
        {'j', PRESS_DOWN},
        {'b', PRESS_PAGE_UP},
        {' ', PRESS_PAGE_DOWN},
        {'g', PRESS_HOME},
        {'<', PRESS_HOME},
        {'G', PRESS_END},
        {'>', PRESS_END},
        {'+', PRESS_RIGHT},
        {'-', PRESS_LEFT},
        {'h', '?'},
        {'t', 'p'},
        {'B' & 0x1f, PRESS_PAGE_UP},
        {'F' & 0x1f, PRESS_PAGE_DOWN},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (key == others[i][0])
            return others[i][1];
    return key;
}

static struct step first_step(const struct write_request *request)
{
    const struct report_options *report = &request->report;
    const char *pattern = report->source        ? report->source
                          : report->disassemble ? report->disassemble
                                                : report->parent;
    struct step step = {
        .subject = {pattern, pattern}, .by_self = report->sort != SORT_TOTAL, .metric = request->view.metric};
    if (report->source || report->disassemble)
        step.kind = report->source ? PANE_SOURCE : PANE_INSTRUCTIONS;
    else if (report->tree && report->parent)
        step.kind = request->view.reverse ? PANE_CALLERS : PANE_CALLEES;
    else if (report->tree)
        step.kind = request->view.reverse ? PANE_LEAVES : PANE_ROOTS;
    return step;
}

static void follow_keys(struct browser *browser)
{
    const size_t cautions = browser->opening->cautions->count;
    const char *hint = arena_format(
        &browser->arena, "? keys  Tab views  / search  u undo  q quit%s",
        cautions ? arena_format(&browser->arena, "  w %zu warning%s", cautions, cautions == 1 ? "" : "s")
                 : "");
    for (;;) {
        draw_screen(current(browser), &browser->search, browser->status ? browser->status : hint);
        const int key = usual_key(screen_key(false));
        if (key == PRESS_NOTHING_MORE || (key == 'q' && !step_is_dialog(&current(browser)->step)))
            return;
        browser->status = NULL;
        if (!pane_move(current(browser), key))
            act(browser, key);
    }
}

bool browse(const struct write_request *request, const struct invocation *invocation, struct error *error)
{
    if (!screen_open(request->terminal.colour, error))
        return false;
    struct stock stock;
    stock_init(&stock, request);
    struct browser browser = {request, invocation, {&stock}};
    const struct step step = first_step(request);
    trail_go(&browser.trail, &step);
    /* The screen covers the summary that has told of them. */
    vector_each (finding, request->findings)
        if (!browser.status && finding_is_alarm(finding->code))
            browser.status = finding_sentence(finding, &browser.arena);
    follow_keys(&browser);
    screen_close();
    AUTO_FREE char *command = command_line(&browser);
    puts(command);
    fflush(stdout);
    sought_clear(&browser.search);
    trail_free(&browser.trail);
    stock_free(&stock);
    arena_free(&browser.arena);
    return true;
}
