#include "views/tree/flame_style.h"

#include <math.h>

#include "base/text.h"

const struct flame_swatch flame_legend[FLAME_LEGEND_SIZE] = {
    {"user", 0xf8955c}, {"inlined", 0xfcda84}, {"kernel", 0x8ab8f0}, {"JIT", 0x8fd49a}, {"unnamed", 0xcfc8c0},
};

const uint32_t flame_scale[FLAME_SCALE_SIZE] = {0x5c9ce6, 0x7fb2ec, 0xa3c7f0, 0xc6dbf2, 0xe3e1de,
                                                0xf6d0c4, 0xf7b09d, 0xf48f79, 0xee6c58};

struct shades {
    uint32_t from, to;
};

static uint32_t blend(struct shades shades, uint8_t amount)
{
    uint32_t colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        const uint32_t from = (shades.from >> shift) & 0xff, to = (shades.to >> shift) & 0xff;
        colour |= (from * (255U - amount) + to * amount) / 255 << shift;
    }
    return colour;
}

uint32_t flame_colour(const struct caption *caption)
{
    static const struct shades unnamed = {0xc6beb6, 0xd8d2ca};
    static const struct shades by_kind[] = {
        [FRAME_USER] = {0xf6835a, 0xfba75e},    [FRAME_KERNEL] = {0x7aaaee, 0x9cc7f3},
        [FRAME_INLINED] = {0xfcd078, 0xfde591}, [FRAME_JIT] = {0x79cb96, 0xa6dd9e},
        [FRAME_GROUP] = {0xc3c9d6, 0xd0d5e0},
    };
    if (!caption)
        return by_kind[FRAME_GROUP].to;
    const uint8_t amount = (uint8_t)XXH3_64bits(caption->function, strlen(caption->function));
    return blend(caption->is_placeholder && caption->kind == FRAME_USER ? unnamed : by_kind[caption->kind],
                 amount);
}

const double flame_change_steps[FLAME_CHANGE_STEPS] = {0.003, 0.01, 0.03, 0.1};

uint32_t flame_change_colour(uint64_t base, uint64_t current, uint64_t whole_base)
{
    const double change = fabs((double)current - (double)base);
    size_t steps = 0;
    while (steps < FLAME_CHANGE_STEPS && change > 0 &&
           change >= flame_change_steps[steps] * (double)whole_base)
        steps++;
    return flame_scale[current > base ? FLAME_CHANGE_STEPS + steps : FLAME_CHANGE_STEPS - steps];
}

const char *flame_title(const struct profile *profile, const struct view *view)
{
    AUTO_FREE uint64_t *weights = memory_new(string_count(&profile->strings), sizeof *weights);
    vector_each (total, &profile->totals) {
        const struct thread *thread = &profile->threads.items[total->thread];
        const string_id name = thread->process_name ? thread->process_name : thread->comm;
        if (name && total->metric == view->metric)
            weights[name] = weight_add(weights[name], total_weight(total, view->weight));
    }
    string_id best = 0;
    for (string_id name = 1; name < string_count(&profile->strings); name++)
        if (weights[name] > weights[best] ||
            (weights[name] == weights[best] &&
             strcmp(profile_text(profile, name), profile_text(profile, best)) < 0))
            best = name;
    return best ? profile_text(profile, best) : "Flame graph";
}
