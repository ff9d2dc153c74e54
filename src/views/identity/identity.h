/*
 * Which frames are one function. Every view that shows functions asks here.
 *
 * A function is known by its name and its module, and by its file where the module has several of that name.
 * In a comparison, a function of the base takes the identity of its partner in the current profile.
 */
#pragma once

#include "views/view.h"

/* Unknown strings are "". All live as long as the identities. */
struct identity {
    const char *name, *module, *file;
    const char
        *qualifier;  /* enough of the end of its file to tell it from its namesakes; "" if it has none */
    bool is_renamed; /* the frame's own name is another */
};

struct identities;

/* The base's profile may be NULL. Renames are told by the costs in these two metrics, if both exist. */
struct identities *identities_new(struct series now, struct series base);
void identities_free(struct identities *identities);

/* A location of that side must have the frame. */
struct identity identity_of(const struct identities *identities, enum side side, module_id module,
                            function_id function);

/* What the current profile calls a module or a file of either side. The result may be the argument. */
const char *identity_of_place(const struct identities *identities, const char *name);

/* The same for the name of a thread, which changes with that of its program. */
const char *identity_of_comm(const struct identities *identities, const char *comm);
