#include "binary/symbolization.h"

void symbolization_free(struct symbolization *symbolization)
{
    vector_free(&symbolization->chains);
    vector_free(&symbolization->frames);
    vector_free(&symbolization->functions);
    vector_free(&symbolization->warnings);
    arena_free(&symbolization->arena);
}
