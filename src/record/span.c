#include "record/span.h"

#include <sys/ioctl.h>

#include "base/clock.h"
#include "io/file.h"
#include "record/additions.h"

/* perf's clock is that of the host, from which a time namespace sets ours apart. */
static uint64_t host_time_ns(uint64_t time_ns)
{
    AUTO_FREE char_vector text = {0};
    char *line = file_read_text("/proc/self/timens_offsets", &text) && text.count
                     ? strstr(text.items, "monotonic")
                     : NULL;
    if (line) {
        time_ns -= (uint64_t)strtoll(line + strlen("monotonic"), &line, 10) * 1000000000;
        time_ns -= strtoull(line, NULL, 10);
    }
    return time_ns;
}

/* perf has written its head before it answers, but some of that may still be in the pipe. */
static void take_what_waits(int records_fd, struct relay *relay)
{
    int waiting = 0;
    ioctl(records_fd, FIONREAD, &waiting);
    for (const size_t all = relay->queued_bytes + (size_t)waiting; relay->queued_bytes < all;)
        if (!relay_fill(relay, records_fd))
            return;
}

void span_begin(struct span *span, int records_fd, struct relay *relay, const id_vector *sleepy_pids)
{
    take_what_waits(records_fd, relay);
    AUTO_FREE byte_vector stream = relay_take_all(relay), added = {0};
    const struct stream_head head = stream_head_find((struct bytes){stream.items, stream.count});
    AUTO_FREE sleeping_thread_vector threads = sleepers_list(sleepy_pids);
    *span = (struct span){monotonic_ns(), .is_in_stream = head.attr.size};
    if (span->is_in_stream) {
        const uint64_t began_ns = host_time_ns(span->began_ns);
        additions_append_span(&added, began_ns, began_ns);
        additions_append_sleepers(&added, &head, &threads);
    }
    relay_add(relay, stream.items, head.size);
    relay_add(relay, added.items, added.count);
    relay_add(relay, stream.items + head.size, stream.count - head.size);
}

void span_end(struct span *span)
{
    if (span->began_ns && !span->ended_ns)
        span->ended_ns = monotonic_ns();
}

void span_append_end(const struct span *span, struct relay *relay)
{
    AUTO_FREE byte_vector added = {0};
    if (span->is_in_stream)
        additions_append_span(&added, host_time_ns(span->began_ns), host_time_ns(span->ended_ns));
    relay_add(relay, added.items, added.count);
}
