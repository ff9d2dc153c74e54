#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "cli/option_table.h"
#include "converters/writer.h"

enum { HELP_COLUMN = 30, LINE_WIDTH = 80 };

static void print_wrapped(const char *text, int column)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH)
            column = printf("\n") - 1;
        column += printf("%*s%.*s", MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    printf("\n");
}

static void print_option(const struct option_entry *option)
{
    if (option->heading)
        printf("\n%s:\n", option->heading);
    int column = option->short_name ? printf("  -%c, ", option->short_name) : printf("      ");
    column += printf("--%s%s%s", option->name, option->argument ? " " : "",
                     option->argument ? option->argument : "");
    print_wrapped(option->help, column < HELP_COLUMN - 1 ? column : LINE_WIDTH);
}

void help_print(void)
{
    printf("Usage: perfconv [OPTIONS] [INPUT...]\n"
           "       perfconv [OPTIONS] --record [-- COMMAND...]\n\n"
           "Converts perf recordings to profiles. An INPUT is a perf.data file or directory,\n"
           "the text of perf script, a pprof file, folded stacks, or - for standard input.\n"
           "The default is perf.data, and several are merged. With no -o, a report goes to\n"
           "standard output.\n\n"
           "  perfconv --record -o app.html -- ./app\n"
           "  perfconv perf.data -o app.pb.gz -o app.html\n");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        print_option(&option_table[id]);
    printf("\nFormats, and the suffixes that choose them (a further .gz compresses):\n");
    for (const struct writer *const *writer = writers; *writer; writer++) {
        printf("  %-11s", (*writer)->name);
        for (size_t i = 0; i < COUNT_OF((*writer)->suffixes) && (*writer)->suffixes[i].text; i++)
            printf(" %s", (*writer)->suffixes[i].text);
        printf("\n");
    }
    printf("\nExit status: 0 converted, 1 could not convert, 2 wrong usage, 3 a gate failed,\n"
           "4 the recorded COMMAND failed.\n");
}
