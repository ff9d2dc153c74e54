#include "profile/import.h"

static XXH128_hash_t location_digest(const struct location *key, const struct frame *frames, size_t count)
{
    const XXH128_hash_t of_key = XXH3_128bits(key, LOCATION_KEY_BYTES);
    const XXH128_hash_t parts[] = {of_key, XXH3_128bits(frames, count * sizeof *frames)};
    return XXH3_128bits(parts, sizeof parts);
}

static void cover_offset(struct module *module, uint64_t offset)
{
    if (offset < module->file_offset) {
        module->runtime_start -= MIN(module->file_offset - offset, module->runtime_start);
        module->file_offset = offset;
    }
    module->runtime_end = MAX(module->runtime_end, offset - module->file_offset + module->runtime_start + 1);
}

location_id import_location(struct importer *importer, struct location key)
{
    struct profile *profile = importer->profile;
    if (!importer->frames.count)
        vector_push(&importer->frames, (struct frame){.function = profile_placeholder(profile, &key)});

    const XXH128_hash_t digest = location_digest(&key, importer->frames.items, importer->frames.count);
    const location_id id = table_intern(&importer->digests, &digest, sizeof digest);
    if (id == profile->locations.count) {
        key.first_frame = (uint32_t)profile->frames.count;
        key.frame_count = (uint32_t)importer->frames.count;
        vector_append(&profile->frames, importer->frames.items, importer->frames.count);
        vector_push(&profile->locations, key);
        if (key.module != NO_MODULE)
            cover_offset(&profile->modules.items[key.module], key.offset);
    }
    importer->frames.count = 0;
    return id;
}

static int compare_samples(const void *a, const void *b)
{
    const struct sample *left = a, *right = b;
    return left->time_ns != right->time_ns ? COMPARE(left->time_ns, right->time_ns)
                                           : memcmp(left, right, sizeof *left);
}

static int compare_calls(const void *a, const void *b)
{
    const struct call *left = a, *right = b;
    if (left->start_ns != right->start_ns)
        return COMPARE(left->start_ns, right->start_ns);
    if (left->end_ns != right->end_ns)
        return COMPARE(right->end_ns, left->end_ns);
    int order = COMPARE(left->stack, right->stack);
    order = order ? order : memcmp(left->counts, right->counts, sizeof left->counts);
    order = order ? order : COMPARE(left->thread, right->thread);
    return order ? order : COMPARE(left->labels, right->labels);
}

/* Sorting would reorder ties, so it is left for when it is needed. */
static void order_samples(struct profile *profile)
{
    AUTO_FREE uint64_t *latest_ns = memory_new(profile->threads.count, sizeof *latest_ns);
    vector_each (sample, &profile->samples) {
        uint64_t *latest = &latest_ns[profile->totals.items[sample->total].thread];
        if (sample->time_ns < *latest) {
            vector_sort(&profile->samples, compare_samples);
            return;
        }
        *latest = sample->time_ns;
    }
}

static void order_calls(struct profile *profile)
{
    AUTO_FREE uint64_t *latest_ns = memory_new(profile->threads.count, sizeof *latest_ns);
    vector_each (call, &profile->calls) {
        if (call->start_ns < latest_ns[call->thread]) {
            vector_sort(&profile->calls, compare_calls);
            return;
        }
        latest_ns[call->thread] = call->start_ns;
    }
}

void import_finish(struct importer *importer)
{
    order_samples(importer->profile);
    order_calls(importer->profile);
    table_free(&importer->digests);
    vector_free(&importer->frames);
}
