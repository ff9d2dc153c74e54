#include "binary/symbolization.h"

void symbolization_free(struct symbolization *symbolization)
{
    vector_free(&symbolization->chains);
    vector_free(&symbolization->frames);
    vector_free(&symbolization->functions);
    findings_free(&symbolization->findings);
    arena_free(&symbolization->arena);
}
