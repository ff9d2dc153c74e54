#include "cli/progress_line.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NS = 200000000, SILENT_TICKS = 5, SECOND_NS = 1000000000, LINE_WIDTH = 40 };

struct progress_line {
    const struct progress *progress;
    pthread_t thread;
    sem_t stop;
};

static void draw(const struct progress *progress)
{
    const char *stage = progress->stage;
    const uint64_t done = progress->done_bytes, total = progress->total_bytes;
    char amount[32] = "";
    if (total)
        snprintf(amount, sizeof amount, " %" PRIu64 "%%", 100 * MIN(done, total) / total);
    else if (done)
        snprintf(amount, sizeof amount, " %" PRIu64 " MB", done / 1000000);
    AUTO_FREE char *text = string_format("perfconv: %s%s", stage ? stage : "", amount);
    fprintf(stderr, "\r%-*s", LINE_WIDTH, text);
}

static bool stopped_within_a_tick(struct progress_line *line)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + TICK_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + TICK_NS) % SECOND_NS;
    return sem_timedwait(&line->stop, &deadline) == 0;
}

static void *keep_drawing(void *argument)
{
    struct progress_line *line = argument;
    unsigned ticks = 0;
    while (!stopped_within_a_tick(line))
        if (++ticks >= SILENT_TICKS)
            draw(line->progress);
    if (ticks >= SILENT_TICKS)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    return NULL;
}

struct progress_line *progress_line_start(const struct progress *progress)
{
    if (!isatty(STDERR_FILENO))
        return NULL;
    struct progress_line *line = memory_new(1, sizeof *line);
    line->progress = progress;
    sem_init(&line->stop, 0, 0);
    if (pthread_create(&line->thread, NULL, keep_drawing, line) == 0)
        return line;
    free(line);
    return NULL;
}

void progress_line_stop(struct progress_line *line)
{
    if (!line)
        return;
    sem_post(&line->stop);
    pthread_join(line->thread, NULL);
    sem_destroy(&line->stop);
    free(line);
}
