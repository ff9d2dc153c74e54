/* Runs at build time: copies a template, replacing each @PLACEHOLDER@ from the tables of options and writers.
 */
#include <stdio.h>

#include "base/text.h"
#include "cli/option_table.h"
#include "converters/writer.h"
#include "io/file.h"

/* roff would set a bare minus sign as a hyphen, which no shell takes for an option. */
static void append_roff(char_vector *out, const char *text)
{
    for (; *text; text++)
        text_append(out, "%s%c", *text == '-' ? "\\" : "", *text);
}

static void append_version(char_vector *out)
{
    text_append(out, "%s", PERFCONV_VERSION);
}

static void append_man_options(char_vector *out)
{
    for (const struct option_entry *option = option_table; option < option_table + OPTION_COUNT; option++) {
        if (option->heading)
            text_append(out, ".SS %s\n", option->heading);
        text_append(out, ".TP\n");
        if (option->short_name)
            text_append(out, "\\fB\\-%c\\fR, ", option->short_name);
        text_append(out, "\\fB\\-\\-");
        append_roff(out, option->name);
        if (option->argument)
            text_append(out, " \\fI%s", option->argument);
        text_append(out, "\\fR\n\\&");
        append_roff(out, option->help);
        text_append(out, "\n");
    }
}

static void append_man_formats(char_vector *out)
{
    for (const struct writer *const *writer = writers; *writer; writer++) {
        text_append(out, ".TP 12\n.B %s\n\\&", (*writer)->name);
        for (size_t i = 0; i < COUNT_OF((*writer)->suffixes) && (*writer)->suffixes[i].text; i++)
            text_append(out, "%s%s", i ? ", " : "", (*writer)->suffixes[i].text);
        text_append(out, "\n");
    }
}

static void append_bash_options(char_vector *out)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        text_append(out, "%s--%s", id ? " " : "", option_table[id].name);
}

/* What compgen needs to offer the values of an argument. */
static void append_compgen_arguments(char_vector *out, const char *argument)
{
    if (text_equal(argument, "FILE") || text_equal(argument, "DIR")) {
        text_append(out, "-A %s", text_equal(argument, "DIR") ? "directory" : "file");
        return;
    }
    text_append(out, "-W '");
    if (text_equal(argument, "FORMAT"))
        for (const struct writer *const *writer = writers; *writer; writer++)
            text_append(out, "%s ", (*writer)->name);
    /* A last choice in capitals stands for a word of the user's. */
    if (strchr(argument, '|'))
        for (; *argument && !(*argument == '|' && argument[1] >= 'A' && argument[1] <= 'Z'); argument++)
            text_append(out, "%c", *argument == '|' ? ' ' : *argument);
    text_append(out, "'");
}

static void append_bash_cases(char_vector *out)
{
    for (const struct option_entry *option = option_table; option < option_table + OPTION_COUNT; option++) {
        if (!option->argument)
            continue;
        text_append(out, "    --%s", option->name);
        if (option->short_name)
            text_append(out, " | -%c", option->short_name);
        text_append(out, ") offer=(");
        append_compgen_arguments(out, option->argument);
        text_append(out, ") ;;\n");
    }
}

/* Appends the character or the placeholder at `at`, and returns its length. */
static size_t append_next(char_vector *out, const char *at)
{
    static const struct {
        const char *name;
        void (*append)(char_vector *out);
    } placeholders[] = {
        {"@VERSION@", append_version},           {"@MAN_OPTIONS@\n", append_man_options},
        {"@MAN_FORMATS@\n", append_man_formats}, {"@BASH_OPTIONS@", append_bash_options},
        {"@BASH_CASES@\n", append_bash_cases},
    };
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        if (text_starts_with(at, placeholders[i].name)) {
            placeholders[i].append(out);
            return strlen(placeholders[i].name);
        }
    }
    vector_push(out, *at);
    return 1;
}

static bool fill(const char *template_path, struct output *output, struct error *error)
{
    AUTO_FREE char_vector template = {0}, filled = {0};
    const bool was_read = file_read_text(template_path, &template);
    for (size_t at = 0; at < template.count;)
        at += append_next(&filled, template.items + at);
    output_write(output, filled.items, filled.count);
    return was_read || FAIL(error, "cannot read %s", template_path);
}

int main(int count, char **arguments)
{
    struct error error = {"usage: fill_template TEMPLATE OUTPUT"};
    struct output *output = count == 3 ? output_open(arguments[2], (struct output_options){0}, &error) : NULL;
    const bool ok = output && fill(arguments[1], output, &error) && output_finish(output, &error) &&
                    destinations_commit(&(struct destination *){output_destination(output)}, 1, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    output_free(output);
    return !ok;
}
