/* Work of several kinds for gate.py, of which `checksum` is about a sixth. The argument is a number of
 * rounds. */
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum { CHECKSUM_PASSES = 1 };
enum { CHECKSUM_STEPS = 310000, SORTED = 6000, PRINTED = 4000, CELLS = 1 << 21, VISITS = 30000 };

static volatile unsigned sink = 1;
static unsigned cells[CELLS];

static unsigned next(unsigned state)
{
    return state * 1664525 + 1013904223;
}

NOINLINE static void checksum(void)
{
    unsigned sum = sink;
    for (int step = 0; step < CHECKSUM_PASSES * CHECKSUM_STEPS; step++)
        sum = (sum ^ (unsigned)step) * 16777619;
    sink = sum;
}

static int compare(const void *left, const void *right)
{
    const unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

NOINLINE static void sort(void)
{
    unsigned numbers[SORTED], state = sink;
    for (int i = 0; i < SORTED; i++)
        numbers[i] = state = next(state);
    qsort(numbers, SORTED, sizeof *numbers, compare);
    sink = numbers[0];
}

NOINLINE static void print(void)
{
    char text[64];
    for (int i = 0; i < PRINTED; i++)
        sink += (unsigned)snprintf(text, sizeof text, "%d: %.3f", i, i / 7.0);
}

/* It misses the caches, so it feels whatever else the machine does. */
NOINLINE static void visit(void)
{
    unsigned state = sink;
    for (int i = 0; i < VISITS; i++) {
        state = next(state);
        cells[(state >> 8) % CELLS] += state;
    }
    sink = cells[state % CELLS];
}

int main(int count, char **arguments)
{
    for (long round = count > 1 ? strtol(arguments[1], NULL, 10) : 0; round > 0; round--) {
        checksum();
        sort();
        print();
        visit();
    }
    return 0;
}
