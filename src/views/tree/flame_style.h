/* The look that the SVG and the HTML flame graphs share. Colours are 0xRRGGBB, all light enough for dark
 * text. */
#pragma once

#include "views/tree/captions.h"

enum { FLAME_LEGEND_SIZE = 5, FLAME_SCALE_SIZE = 9, FLAME_CHANGE_STEPS = FLAME_SCALE_SIZE / 2 };

struct flame_swatch {
    const char *name;
    uint32_t colour;
};

/* What the colours of flame_colour mean. */
extern const struct flame_swatch flame_legend[FLAME_LEGEND_SIZE];

/* From blue (better) through grey to red (worse). */
extern const uint32_t flame_scale[FLAME_SCALE_SIZE];

/* Frames are told apart by what they show, but between runs inlining may differ. */
static inline enum caption_identity flame_identity(struct series base)
{
    return series_exists(base) ? CAPTION_BY_TEXT_AND_MODULE : CAPTION_BY_TEXT_MODULE_KIND;
}

/* The hue tells the kind of frame and the shade follows from the name. NULL stands for the root. */
uint32_t flame_colour(const struct caption *caption);

/* The shares of the whole base at which a change takes the next colour, from the middle of the scale out. */
extern const double flame_change_steps[FLAME_CHANGE_STEPS];

/* By the size of a change in the whole: a frame that tripled matters little if it is still small. */
uint32_t flame_change_colour(uint64_t base, uint64_t current, uint64_t whole_base);

/* The name of the process with the most weight. Borrowed from the profile. */
const char *flame_title(const struct profile *profile, const struct view *view);
