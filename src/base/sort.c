#include "base/sort.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

struct ticket {
    uint64_t key;
    size_t item;
};

static void sort_by_digit(struct ticket *to, const struct ticket *from, size_t count, unsigned shift)
{
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void sort_by_leading_u64(void *items, size_t count, size_t item_size)
{
    if (count < 2)
        return;
    AUTO_FREE struct ticket *tickets = memory_new(count, 2 * sizeof *tickets);
    uint64_t differing_bits = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&tickets[i].key, (char *)items + i * item_size, sizeof tickets[i].key);
        tickets[i].item = i;
        differing_bits |= tickets[i].key ^ tickets[0].key;
    }
    size_t sorted = 0; /* where the current half begins */
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing_bits >> shift) % DIGITS) {
            sort_by_digit(tickets + count - sorted, tickets + sorted, count, shift);
            sorted = count - sorted;
        }
    }
    AUTO_FREE char *copy = memcpy(memory_resize(NULL, count, item_size), items, count * item_size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * item_size, copy + tickets[sorted + i].item * item_size, item_size);
}
