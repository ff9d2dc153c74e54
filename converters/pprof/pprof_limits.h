/*
 * What a pprof file may ask of the reader. The writer keeps to the same, so that we read all that we write.
 * docs/pprof.md states these numbers.
 */
#pragma once

enum {
    MAX_FIELD_MIB = 16,
    MAX_HELD_MIB = 1024,
    /* Two bytes of input can stand for a hundred in memory, so there is a limit on the latter too. */
    MAX_UNPACKED_MIB = 1024,
    ALLOCATION_OVERHEAD = 16,

    /* Merging searches them for each other. A recording has half as many events at most. */
    MAX_METRICS = 32768,
    MAX_COLUMNS = 2 * MAX_METRICS,
};
