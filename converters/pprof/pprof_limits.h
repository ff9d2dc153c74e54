/*
 * What a pprof file may ask of the reader. The writer keeps to the same, so that we read all that we write.
 * docs/pprof.md states these numbers.
 */
#pragma once

enum {
    /* For the tables, and for any samples that come before them. */
    MAX_HELD_MIB = 1024,

    /* Merging searches them for each other. A recording has half as many events at most. */
    MAX_METRICS = 32768,
    MAX_COLUMNS = 2 * MAX_METRICS,
};
