/* What each program, thread and label has of a series: the choices that --where can make. */
#pragma once

#include "profile/labels.h"
#include "views/view.h"

struct owner_share {
    struct label_pair label;
    const char *name; /* of a process or thread that goes by its id; else "" */
    uint64_t weight;
};

/* By key, with the heaviest of each first. */
struct owner_shares {
    struct owner_share *items;
    size_t count, capacity;
    struct string_table strings;
};

struct owner_shares owner_shares_new(struct series series, enum weight_kind weight);
void owner_shares_free(struct owner_shares *shares);
