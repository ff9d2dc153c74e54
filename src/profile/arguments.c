#include "profile/arguments.h"

#include "base/text.h"
#include "io/file.h"
#include "profile/merge.h"

/* The kernel cuts a task's name to this. */
enum { LONGEST_COMM = 15 };

/* ---- The recorded command ---- */

static void gather_names(const struct profile *profile, struct string_table *names)
{
    for (module_id id = NO_MODULE + 1; id < profile->modules.count; id++)
        string_intern(names, module_name(profile, id));
    vector_each (thread, &profile->threads)
        string_intern(names, profile_text(profile, thread->process_name));
}

/*
 * Only a recorder knows which of its options take a value, and so where the program's words begin. But the
 * program is the first word that names something that ran, and such a word gives nothing away.
 */
static const char *find_program(const struct profile *profile, char *words)
{
    AUTO(string_table_free) struct string_table names = {0};
    gather_names(profile, &names);
    const char *program = "";
    for (const char *word; !*program && (word = strsep(&words, " "));) {
        const char *name = path_base_name(word);
        AUTO_FREE char *comm = string_copy(name, LONGEST_COMM);
        if (*word != '-' && (string_find(&names, name) || string_find(&names, comm)))
            program = name;
    }
    return program;
}

static string_id program_name(struct profile *profile)
{
    AUTO_FREE char *line = string_format("%s", profile_text(profile, profile->command_line));
    char *rest = line;
    const char *first = path_base_name(strsep(&rest, " "));
    const bool is_recorder = rest && strstr(first, "perf") && strstr(rest, "record");
    return profile_string(profile, is_recorder ? find_program(profile, rest) : first);
}

/* ---- Frames ---- */

/* With --subprocesses, py-spy roots each stack in frames such as `process 12:"python app.py --key=1"`. */
static const char *command_in_frame(const char *name)
{
    if (!text_starts_with(name, "process "))
        return NULL;
    const char *pid = name + strlen("process "), *end = pid + strspn(pid, "0123456789");
    return end > pid && text_starts_with(end, ":\"") ? end + 2 : NULL;
}

static struct function shorten_frame(const void *context, struct profile *profile, struct function function)
{
    (void)context;
    const char *name = profile_text(profile, function.name), *command = command_in_frame(name);
    if (!command)
        return function;
    AUTO_FREE char *text = string_format("%.*s\"", (int)(command - name + strcspn(command, " \"")), name);
    function.name = function.system_name = profile_string(profile, text);
    return function;
}

/* A semicolon among the arguments has cut them into several frames, up to the closing quote. */
static bool *frames_outside_quotes(const struct profile *profile)
{
    bool *keeps = memset(memory_new(profile->frames.count, sizeof *keeps), true, profile->frames.count);
    AUTO_FREE bool *is_open = memory_new(profile->stacks.count, sizeof *is_open);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const struct stack stack = profile->stacks.items[id];
        const uint32_t frame = profile->locations.items[stack.location].first_frame;
        const char *name =
            profile_text(profile, profile->functions.items[profile->frames.items[frame].function].name);
        keeps[frame] &= !is_open[stack.parent];
        is_open[id] = (is_open[stack.parent] || command_in_frame(name)) && !text_ends_with(name, "\"");
    }
    return keeps;
}

void profile_forget_arguments(struct profile **profile)
{
    struct profile *whole = *profile;
    whole->command_line = program_name(whole);
    vector_each (function, &whole->functions) {
        if (command_in_frame(profile_text(whole, function->name))) {
            AUTO_FREE bool *keeps = frames_outside_quotes(whole);
            *profile =
                profile_copy(whole, &(struct copy_rules){.keeps_frame = keeps, .rename = shorten_frame});
            profile_free(whole);
            return;
        }
    }
}
