#include "profile/narrow.h"

#include <ctype.h>

/* The kernel cuts a task's name to this. */
enum { LONGEST_COMM = 15 };

struct task_key {
    int32_t pid, tid;
};

void narrow_findings(struct profile *profile)
{
    AUTO(table_cleanup) TABLE(struct task_key) tasks = {0};
    vector_each (thread, &profile->threads) {
        table_intern(&tasks, (&(struct task_key){thread->pid, thread->tid}), sizeof(struct task_key));
        table_intern(&tasks, (&(struct task_key){thread->pid, 0}), sizeof(struct task_key));
    }
    struct findings kept = {0};
    vector_each (finding, &profile->findings) {
        const struct task_key task = {finding->pid, finding->tid};
        /* Marks on samples give these, unless they come from an archive that has none. */
        if (finding_is_of_stacks(finding->code) || finding->code == FINDING_QUOTED_OF_SOME)
            findings_add(&kept, (struct finding){.code = FINDING_UNPLACED_LEFT_OUT});
        else if (!task.pid || table_find(&tasks, &task, sizeof task) != NO_ID)
            findings_add(&kept, *finding);
    }
    findings_free(&profile->findings);
    profile->findings = kept;
}

static bool has_word(const char *text, const char *comm)
{
    const size_t length = strlen(comm);
    for (const char *at = text; length && (at = strstr(at, comm)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            (length >= LONGEST_COMM || !isalnum((unsigned char)at[length])))
            return true;
    return false;
}

void narrow_command_line(struct profile *profile, const struct profile *whole, const bool *keeps_thread)
{
    AUTO_FREE bool *is_settled = memory_new(string_count(&whole->strings), sizeof *is_settled);
    for (thread_id id = 0; id < whole->threads.count; id++)
        is_settled[whole->threads.items[id].process_name] |= keeps_thread[id];
    vector_each (thread, &whole->threads) {
        if (!is_settled[thread->process_name] &&
            has_word(profile_text(profile, profile->command_line), profile_text(whole, thread->process_name)))
            profile->command_line = 0;
        is_settled[thread->process_name] = true;
    }
}
