#include "terminal/command.h"

#include "base/text.h"

bool invocation_has(const struct invocation *invocation, const char *name)
{
    vector_each (option, &invocation->options)
        if (option->name && text_equal(option->name, name))
            return true;
    return false;
}

static void add_word(char_vector *line, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, PLAIN)]) {
        text_append(line, " %s", word);
        return;
    }
    /* Only $'...' can spell what must not reach a terminal. */
    AUTO_FREE char *visible = text_escape(word, TEXT_VISIBLE);
    const bool spells = !text_equal(visible, word);
    text_append(line, spells ? " $'" : " '");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (spells && (*at < ' ' || *at > '~' || *at == '\\' || *at == '\''))
            text_append(line, "\\x%02x", *at);
        else if (*at == '\'')
            text_append(line, "'\\''");
        else
            text_append(line, "%c", *at);
    }
    text_append(line, "'");
}

static void add_option(char_vector *line, const char *name, const char *value)
{
    if (name)
        text_append(line, " --%s", name);
    if (value)
        add_word(line, value);
}

static bool is_replaced(const struct given_option *option, const struct step *step, bool has_new_metric)
{
    if (!option->name)
        return false;
    if (text_is_any(option->name, TEXTS("browse", "output", "format", "summary", "sort", "top", "tree",
                                        "parent", "source", "reverse", "disassemble")))
        return true;
    /* Two values of one key would both be kept. */
    if (text_equal(option->name, "where") && step->owner.key)
        return text_starts_with(option->value, step->owner.key) &&
               option->value[strlen(step->owner.key)] == '=';
    return (has_new_metric && text_equal(option->name, "event")) ||
           (step->kind == PANE_FLAME && text_equal(option->name, "group"));
}

static void add_view(char_vector *line, const struct step *step)
{
    static const char *const views[] = {
        [PANE_FUNCTIONS] = "--sort",
        [PANE_ROOTS] = "--tree",
        [PANE_LEAVES] = "--tree --reverse",
        [PANE_FLAME] = "--group none -o flame.svg",
        [PANE_CALLERS] = "--tree --reverse --parent",
        [PANE_CALLEES] = "--tree --parent",
        [PANE_SOURCE] = "--source",
        [PANE_INSTRUCTIONS] = "--disassemble",
    };
    text_append(line, " %s", views[step->kind]);
    if (step->kind == PANE_FUNCTIONS)
        add_word(line, step->by_self ? "self" : "total");
    else if (step->kind >= PANE_CALLERS)
        add_word(line, step->subject.pattern);
}

char *command_for(const struct invocation *invocation, const struct write_request *opening,
                  const struct step *step)
{
    const struct profile *profile = opening->profile;
    const bool has_new_metric = step->metric != opening->view.metric;
    char_vector line = {0};
    text_append(&line, "perfconv");
    vector_each (option, &invocation->options)
        if (!is_replaced(option, step, has_new_metric))
            add_option(&line, option->name, option->value);
    if (has_new_metric)
        add_option(&line, "event", profile_text(profile, profile->metrics.items[step->metric].name));
    if (step->owner.key) {
        AUTO_FREE char *pair = string_format("%s=%s", step->owner.key, step->owner.value);
        add_option(&line, "where", pair);
    }
    if (step->focus.name)
        add_option(&line, "focus", step->focus.pattern);
    for (size_t i = 0; i < step->hidden_count; i++)
        add_option(&line, "hide", step->hidden[i].pattern);
    add_view(&line, step);
    if (invocation->rest.count)
        text_append(&line, " --");
    vector_each (word, &invocation->rest)
        add_word(&line, *word);
    return line.items;
}
