/* What frames are called in a view, and which of them count as the same. The vocabulary of a call tree. */
#pragma once

#include "profile/labels.h"
#include "views/identity/identity.h"

typedef uint32_t caption_id;

enum frame_kind { FRAME_USER, FRAME_KERNEL, FRAME_INLINED, FRAME_JIT, FRAME_GROUP };

/* What two frames must share to have one caption. */
enum caption_identity {
    CAPTION_BY_TEXT,             /* for a format that has only names */
    CAPTION_BY_TEXT_AND_MODULE,  /* a function of identity.h is one, whether or not it was inlined */
    CAPTION_BY_TEXT_MODULE_KIND, /* the same, for formats that colour or class frames */
    CAPTION_BY_TEXT_MODULE_FILE, /* for costs by place: a frame stays in its own module, and its line's file
                                  */
};

/*
 * Unknown strings are "", never NULL. Where frames that share a caption differ in other fields, those come
 * from one of them, chosen by content: the lowest kind first, so FRAME_INLINED means that all were inlined.
 */
struct caption {
    const char *text;     /* the name, with what --lines and --annotate add */
    const char *function; /* the bare name */
    const char *module;   /* the base name */
    const char *file;
    const char *qualifier;   /* what tells it from a namesake in its module: the end of its file's path */
    const char *former_name; /* in the base, if it was renamed */
    uint32_t line;           /* the frame's with --lines, else the function's first; 0: unknown */
    uint32_t tag;            /* of its location; see captioner_turn_to */
    enum frame_kind kind;
    bool is_placeholder; /* "[libc.so.6]", "[unknown]", "[truncated]" */
    bool is_own_code;
};

/* Strings are borrowed from the profile, or live in here. */
struct captions {
    struct caption *items;
    size_t count, capacity;
    struct string_table strings;
    struct identities *identities; /* NULL by text alone */
};

/* "user", "kernel", "inlined", "jit" or "group". */
const char *frame_kind_name(enum frame_kind kind);

/* Its text, and the qualifier if it needs one: "step (a.c)". */
const char *caption_full_text(const struct caption *caption, struct arena *arena);

/* Hands out captions as they are first needed, so that a tree has none that it does not use. */
struct captioner;

/* Makes a text fit for a format that cannot hold every character. The caller frees the result. */
typedef char *caption_spelling(const char *text, enum frame_kind kind);

/* `respell` may be NULL. The captions must have their identities, unless they go by text alone. */
struct captioner *captioner_new(const struct view *view, enum caption_identity identity,
                                caption_spelling *respell, struct captions *captions);

/*
 * The profile whose locations and threads are meant from now on. Its frames share captions with earlier
 * ones'. `tags` is by location, and keeps apart the frames of those whose tags differ; NULL is all 0.
 */
void captioner_turn_to(struct captioner *captioner, const struct profile *profile, enum side side,
                       const uint32_t *tags);

/* The captions of the location's frames, outermost first and ending with NO_ID; valid until the next call. */
const caption_id *captioner_location(struct captioner *captioner, location_id id);

/* NO_ID if the thread has no group frame. */
caption_id captioner_group(struct captioner *captioner, struct owner owner);

/* As "fd=1 count=512"; NO_ID if the owner has none of the view's fields. */
caption_id captioner_fields(struct captioner *captioner, struct owner owner);

/* The frame that stands for an empty stack. */
caption_id captioner_unknown(struct captioner *captioner);

/* Sorts the captions and frees the captioner. Returns the new id for each one handed out; the caller frees
 * it.
 */
caption_id *captioner_finish(struct captioner *captioner);

void captions_free(struct captions *captions);
