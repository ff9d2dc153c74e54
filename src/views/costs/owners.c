#include "views/costs/owners.h"

#include "base/text.h"

struct owner_sum {
    struct owner owner; /* the key */
    uint64_t weight;
};

struct value_sum {
    string_id key, value; /* these two are the key */
    string_id name;
    uint64_t weight, named_weight;
};

struct summer {
    const struct profile *profile;
    struct string_table *strings;
    TABLE(struct value_sum) values;
    struct arena arena;
};

/* A thread that changed its name goes by the costliest. */
static void add_values(struct summer *summer, const struct owner_sum *sum, const char *key, string_id name)
{
    AUTO_FREE string_vector values = {0};
    owner_values(summer->profile, sum->owner, key, &values, &summer->arena);
    vector_each (text, &values) {
        const struct value_sum new = {string_intern(summer->strings, key),
                                      string_intern(summer->strings, *text)};
        const uint32_t id = table_intern(&summer->values, &new, KEY_THROUGH(struct value_sum, value));
        struct value_sum *value = &summer->values.items[id];
        value->weight = weight_add(value->weight, sum->weight);
        if (sum->weight > value->named_weight) {
            value->name = name;
            value->named_weight = sum->weight;
        }
    }
}

static void add_owner(struct summer *summer, const struct owner_sum *sum)
{
    const struct profile *profile = summer->profile;
    const struct thread *thread = &profile->threads.items[sum->owner.thread];
    add_values(summer, sum, "comm", 0);
    add_values(summer, sum, "pid", thread->process_name);
    add_values(summer, sum, "tid", thread->comm);
    string_id last_key = 0;
    labels_each (label, profile, sum->owner.labels) {
        if (label->key != last_key && !label_key_is_of_thread(profile_text(profile, label->key)))
            add_values(summer, sum, profile_text(profile, label->key), 0);
        last_key = label->key;
    }
}

/* There may be thousands of ids, so they come last. */
static int compare_shares(const void *left, const void *right)
{
    const struct owner_share *a = left, *b = right;
    int order = COMPARE(text_equal(a->label.key, "pid") || text_equal(a->label.key, "tid"),
                        text_equal(b->label.key, "pid") || text_equal(b->label.key, "tid"));
    order = order ? order : strcmp(a->label.key, b->label.key);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : strcmp(a->label.value, b->label.value);
}

struct owner_shares owner_shares_new(struct series series, enum weight_kind weight)
{
    const struct profile *profile = series.profile;
    AUTO(table_cleanup) TABLE(struct owner_sum) owners = {0};
    for (total_id id = 0; id < profile->totals.count; id++) {
        if (!series_has_total(series, id))
            continue;
        const struct owner_sum new = {total_owner(&profile->totals.items[id])};
        const uint32_t at = table_intern(&owners, &new, sizeof new.owner);
        owners.items[at].weight =
            weight_add(owners.items[at].weight, total_weight(&profile->totals.items[id], weight));
    }
    struct owner_shares shares = {0};
    struct summer summer = {profile, &shares.strings};
    vector_each (sum, &owners)
        add_owner(&summer, sum);
    vector_each (value, &summer.values)
        vector_push(&shares, (struct owner_share){{string_text(&shares.strings, value->key),
                                                   string_text(&shares.strings, value->value)},
                                                  profile_text(profile, value->name),
                                                  value->weight});
    vector_sort(&shares, compare_shares);
    table_free(&summer.values);
    arena_free(&summer.arena);
    return shares;
}

void owner_shares_free(struct owner_shares *shares)
{
    vector_free(shares);
    string_table_free(&shares->strings);
}
