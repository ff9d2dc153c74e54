/* The reader's time order, against a plain sort of what a model of perf wrote. */
#include <stdio.h>
#include <unistd.h>

#include "findings/topic.h"
#include "ingest/format.h"
#include "ingest/recording.h"
#include "support/unit.h"

enum { MOST_CPUS = 6, LARGEST_FILLER_WORDS = 400 };

/* `serial` counts in the order of the file, and travels as the period. */
struct model_sample {
    uint64_t time_ns, serial;
};

struct model {
    u64_vector words; /* a recording in pipe mode, in the host's byte order */
    VECTOR(struct model_sample) samples;
    uint64_t seed;
};

static void put_header(struct model *model, uint32_t type, size_t body_words)
{
    const struct perf_event_header header = {type, 0, (uint16_t)(8 * (1 + body_words))};
    uint64_t word;
    memcpy(&word, &header, sizeof word);
    vector_push(&model->words, word);
}

static struct model model_new(uint64_t seed, bool overwrites)
{
    struct model model = {.seed = seed};
    const struct perf_event_attr attr = {
        .size = sizeof attr,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
        .sample_id_all = 1,
        .write_backward = overwrites,
    };
    uint64_t attr_words[sizeof attr / 8];
    memcpy(attr_words, &attr, sizeof attr);
    vector_push(&model.words, UINT64_C(0x32454c4946524550));
    vector_push(&model.words, 16);
    put_header(&model, TYPE_ATTR, COUNT_OF(attr_words));
    vector_append(&model.words, attr_words, COUNT_OF(attr_words));
    return model;
}

/* Chains of any length put records across the edges of chunks; each is filled with the serial. */
static void put_sample(struct model *model, uint64_t time_ns)
{
    const uint64_t serial = model->samples.count;
    const size_t filler = random_next(&model->seed) % LARGEST_FILLER_WORDS;
    const uint64_t fields[] = {time_ns, serial, filler};
    put_header(model, PERF_RECORD_SAMPLE, COUNT_OF(fields) + filler);
    vector_append(&model->words, fields, COUNT_OF(fields));
    for (size_t i = 0; i < filler; i++)
        vector_push(&model->words, serial);
    vector_push(&model->samples, (struct model_sample){time_ns, serial});
}

/* Time passes, and all buffers fill, while perf copies one of them. Many samples share a time. */
static void put_rounds(struct model *model, unsigned rounds, bool has_marks)
{
    const size_t cpus = 1 + random_next(&model->seed) % MOST_CPUS;
    u64_vector buffers[MOST_CPUS] = {0};
    uint64_t now_ns = 1;
    for (; rounds; rounds--) {
        for (size_t cpu = 0; cpu < cpus; cpu++) {
            for (uint64_t events = random_next(&model->seed) % 40; events; events--) {
                now_ns += random_next(&model->seed) % 3;
                u64_vector *buffer = &buffers[random_next(&model->seed) % cpus];
                vector_push(buffer, now_ns);
            }
            vector_each (time_ns, &buffers[cpu])
                put_sample(model, *time_ns);
            buffers[cpu].count = 0;
        }
        if (has_marks)
            put_header(model, TYPE_FINISHED_ROUND, 0);
    }
    for (size_t cpu = 0; cpu < cpus; cpu++)
        vector_free(&buffers[cpu]);
}

static int compare_samples(const void *a, const void *b)
{
    const struct model_sample *x = a, *y = b;
    return x->time_ns != y->time_ns ? COMPARE(x->time_ns, y->time_ns) : COMPARE(x->serial, y->serial);
}

/* Checks that the samples come out whole and in the model's order, and frees the model. */
static void check(struct model *model, uint64_t out_of_order)
{
    FILE *file = tmpfile();
    assert_int_equal(fwrite(model->words.items, 8, model->words.count, file), model->words.count);
    assert_int_equal(fflush(file), 0);
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", fileno(file));
    struct error error;
    struct input *input = input_open(path, &error);
    struct recording *recording = recording_open(input, path, &error);
    assert_non_null(recording);

    size_t seen = 0;
    for (struct records records; (records = recording_next(recording)).count;) {
        assert_true(seen + records.count <= model->samples.count);
        vector_each (record, &records) {
            const uint64_t serial = model->samples.items[seen].serial;
            assert_int_equal(record->sample.period, serial);
            assert_int_equal(record->time_ns, model->samples.items[seen++].time_ns);
            for (struct cursor chain = record->sample.chain; chain.left;)
                assert_int_equal(cursor_u64(&chain), serial);
        }
    }
    assert_int_equal(seen, model->samples.count);
    const struct findings *findings = &recording_report(recording)->findings;
    assert_int_equal(findings_count(findings, FINDING_OUT_OF_ORDER), out_of_order);
    assert_false(findings_have_damage(findings));

    recording_free(recording);
    input_free(input);
    fclose(file);
    vector_free(&model->words);
    vector_free(&model->samples);
}

TEST(overlapping_rounds_come_out_as_a_stable_sort_would_put_them)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct model model = model_new(seed, false);
        put_rounds(&model, 30, seed % 4 != 0);
        vector_sort(&model.samples, compare_samples);
        check(&model, 0);
    }
}

TEST(overwritten_buffers_are_sorted_across_all_rounds)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct model model = model_new(seed, true);
        for (unsigned i = 1; i <= 2000; i++) {
            put_sample(&model, 1 + random_next(&model.seed) % 500);
            if (i % 100 == 0)
                put_header(&model, TYPE_FINISHED_ROUND, 0);
        }
        vector_sort(&model.samples, compare_samples);
        check(&model, 0);
    }
}

TEST(a_straggler_is_kept_and_counted)
{
    struct model model = model_new(1, false);
    put_sample(&model, 20);
    put_header(&model, TYPE_FINISHED_ROUND, 0);
    put_header(&model, TYPE_FINISHED_ROUND, 0);
    put_sample(&model, 10);
    check(&model, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_rounds_come_out_as_a_stable_sort_would_put_them),
        cmocka_unit_test(overwritten_buffers_are_sorted_across_all_rounds),
        cmocka_unit_test(a_straggler_is_kept_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
