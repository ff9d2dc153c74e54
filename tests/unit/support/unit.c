#include "tests/unit/support/unit.h"

#include "base/table.h"

uint64_t random_next(uint64_t *seed)
{
    ++*seed;
    return XXH3_64bits(seed, sizeof *seed);
}
