/* What frames are called in a view, and which of them count as the same. The vocabulary of a call tree. */
#pragma once

#include "views/view.h"

typedef uint32_t label_id;

enum frame_kind { FRAME_USER, FRAME_KERNEL, FRAME_INLINED, FRAME_JIT, FRAME_GROUP };

/* What two frames must share to have one label. */
enum label_identity {
    LABEL_BY_FOLDED_TEXT,      /* the text, once made fit for a line of folded stacks */
    LABEL_BY_TEXT,             /* for comparing runs, between which a module may be renamed */
    LABEL_BY_TEXT_AND_MODULE,  /* a function is one, whether or not it was inlined */
    LABEL_BY_TEXT_MODULE_KIND, /* for formats that colour or class frames */
};

/*
 * Unknown strings are "", never NULL. Where frames that share a label differ in other fields, those come from
 * one of them, chosen by content: the lowest kind first, so FRAME_INLINED means that all were inlined.
 */
struct label {
    const char *text;     /* the name, with what --lines and --annotate add */
    const char *function; /* the bare name */
    const char *module;   /* the base name */
    const char *file;
    uint32_t line; /* the frame's with --lines, else the function's first; 0: unknown */
    enum frame_kind kind;
    bool is_placeholder; /* "[libc.so.6]", "[unknown]", "[truncated]" */
};

/* Strings are borrowed from the profile, or live in `strings`. */
struct labels {
    struct label *items;
    size_t count, capacity;
    struct string_table strings;
};

/* "user", "kernel", "inlined", "jit" or "group". */
const char *frame_kind_name(enum frame_kind kind);

/* Hands out labels as they are first needed, so that a tree has none that it does not use. */
struct labeller;

struct labeller *labeller_new(const struct profile *profile, const struct view *view,
                              enum label_identity identity, struct labels *labels);

/* One label for each of the location's frames, innermost first; valid until the next call. */
const label_id *labeller_location(struct labeller *labeller, location_id id);

/* NO_ID if the thread has no group frame. */
label_id labeller_group(struct labeller *labeller, thread_id id);

/* The frame that stands for an empty stack. */
label_id labeller_unknown(struct labeller *labeller);

/* Sorts the labels and frees the labeller. Returns the new id for each one handed out; the caller frees it.
 */
label_id *labeller_finish(struct labeller *labeller);

void labels_free(struct labels *labels);
