#include "views/tree/captions.h"

#include "base/text.h"
#include "io/file.h"
#include "views/identity/roster.h"
#include "views/tree/own_code.h"

/* Whatever the identity ignores is zero. The strings are the captions' own. */
struct caption_key {
    string_id text, module, file;
    uint32_t kind, tag;
};

/* Frames that agree in all this have one caption, whose text then need not be built again. */
struct known_frame {
    function_id function;
    uint32_t line, tag;
    module_id module;
    enum frame_kind kind; /* the key ends here */
    caption_id caption;
};

struct captioner {
    const struct profile *profile;
    enum side side;
    const uint32_t *tags;
    const struct view *view;
    enum caption_identity identity;
    caption_spelling *respell;
    struct captions *captions;
    size_t current_count;           /* of the captions that the current profile gave */
    TABLE(struct caption_key) keys; /* in step with `captions` */
    TABLE(struct known_frame) known_frames;
    id_vector chains;            /* the captions of the locations seen so far */
    uint32_t *chain_of_location; /* an index into `chains` plus one, or 0 */
    char_vector text;
};

const char *frame_kind_name(enum frame_kind kind)
{
    static const char *const names[] = {[FRAME_USER] = "user",
                                        [FRAME_KERNEL] = "kernel",
                                        [FRAME_INLINED] = "inlined",
                                        [FRAME_JIT] = "jit",
                                        [FRAME_GROUP] = "group"};
    return names[kind];
}

const char *caption_full_text(const struct caption *caption, struct arena *arena)
{
    return *caption->qualifier ? arena_format(arena, "%s (%s)", caption->text, caption->qualifier)
                               : arena_string(arena, caption->text);
}

static int compare_captions(const struct caption *a, const struct caption *b)
{
    int order = strcmp(a->text, b->text);
    order = order ? order : strcmp(a->module, b->module);
    order = order ? order : strcmp(a->qualifier, b->qualifier);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : COMPARE(a->tag, b->tag);
}

/* Which of two frames with one caption speaks for it: the less inlined, and then one with a known source. */
static int compare_candidates(const struct caption *a, const struct caption *b)
{
    int order = COMPARE(a->kind, b->kind);
    order = order ? order : COMPARE(!*a->file, !*b->file);
    order = order ? order : COMPARE(!a->line, !b->line);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : strcmp(a->module, b->module);
    order = order ? order : strcmp(a->function, b->function);
    order = order ? order : COMPARE(a->is_own_code, b->is_own_code);
    return order ? order : COMPARE(a->is_placeholder, b->is_placeholder);
}

/* The caption's text may be temporary. A NULL function stands for the text. */
static caption_id intern_caption(struct captioner *captioner, struct caption caption)
{
    struct captions *captions = captioner->captions;
    AUTO_FREE char *respelled = captioner->respell ? captioner->respell(caption.text, caption.kind) : NULL;
    struct caption_key key = {string_intern(&captions->strings, respelled ? respelled : caption.text)};
    key.module =
        captioner->identity == CAPTION_BY_TEXT ? 0 : string_intern(&captions->strings, caption.module);
    key.file =
        string_intern(&captions->strings,
                      captioner->identity == CAPTION_BY_TEXT_MODULE_FILE ? caption.file : caption.qualifier);
    key.kind = captioner->identity == CAPTION_BY_TEXT_MODULE_KIND ? caption.kind : 0;
    key.tag = caption.tag;
    caption.text = string_text(&captions->strings, key.text);
    caption.function = caption.function ? caption.function : caption.text;

    const caption_id id = table_intern(&captioner->keys, &key, sizeof key);
    if (id == captions->count)
        vector_push(captions, caption);
    struct caption *known = &captions->items[id];
    const char *former_name = *caption.former_name ? caption.former_name : known->former_name;
    /* The base comes second. Where a function is now matters more than where it was. */
    if (captioner->side == BEFORE && id < captioner->current_count)
        known->kind = MIN(known->kind, caption.kind);
    else if (compare_candidates(&caption, known) < 0)
        *known = caption;
    known->former_name = former_name;
    return id;
}

/* A caption that is no code. */
static struct caption caption_of_text(const char *text)
{
    return (struct caption){text, .module = "", .file = "", .qualifier = "", .former_name = ""};
}

static void identify(const struct captioner *captioner, const struct known_frame *frame,
                     struct caption *caption)
{
    const struct identities *identities = captioner->captions->identities;
    const struct identity identity = identity_of(identities, captioner->side, frame->module, frame->function);
    const bool goes_by_place = captioner->identity == CAPTION_BY_TEXT_MODULE_FILE;
    caption->former_name = identity.is_renamed ? caption->function : "";
    caption->function = identity.name;
    caption->module = goes_by_place ? identity_of_place(identities, caption->module) : identity.module;
    caption->file = goes_by_place || captioner->view->lines ? identity_of_place(identities, caption->file)
                                                            : identity.file;
    caption->qualifier = goes_by_place ? "" : identity.qualifier;
}

static struct caption describe_frame(struct captioner *captioner, const struct known_frame *frame)
{
    static const char *const annotations[] = {
        [FRAME_USER] = "", [FRAME_KERNEL] = "_[k]", [FRAME_INLINED] = "_[i]", [FRAME_JIT] = "_[j]"};
    const struct profile *profile = captioner->profile;
    const struct function *function = &profile->functions.items[frame->function];
    struct caption caption = {
        .function = function->name ? profile_text(profile, function->name) : "[unknown]",
        .module = module_shown_name(profile, frame->module),
        .file = profile_text(profile, function->file),
        .qualifier = "",
        .former_name = "",
        .line = captioner->view->lines ? frame->line : function->start_line,
        .tag = frame->tag,
        .kind = frame->kind,
        .is_placeholder = function_is_placeholder(profile, function),
        .is_own_code = frame_is_own_code(profile, frame->module, frame->function),
    };
    if (captioner->identity != CAPTION_BY_TEXT)
        identify(captioner, frame, &caption);
    captioner->text.count = 0;
    text_append(&captioner->text, "%s", caption.function);
    if (frame->line && *caption.file)
        text_append(&captioner->text, " %s:%u", path_base_name(caption.file), frame->line);
    if (captioner->view->annotate)
        text_append(&captioner->text, "%s", annotations[frame->kind]);
    caption.text = captioner->text.items;
    return caption;
}

static caption_id caption_frame(struct captioner *captioner, const struct location *location,
                                const struct frame *frame, bool inlined)
{
    static const enum frame_kind kinds[] = {
        [MODULE_USER] = FRAME_USER, [MODULE_KERNEL] = FRAME_KERNEL, [MODULE_JIT] = FRAME_JIT};

    const struct known_frame key = {
        .function = frame->function,
        .line = captioner->view->lines ? frame->line : 0,
        .tag = captioner->tags ? captioner->tags[location - captioner->profile->locations.items] : 0,
        .module = location->module,
        .kind = inlined ? FRAME_INLINED : kinds[captioner->profile->modules.items[location->module].kind],
        .caption = NO_ID,
    };
    const uint32_t id = table_intern(&captioner->known_frames, &key, KEY_THROUGH(struct known_frame, kind));
    struct known_frame *known = &captioner->known_frames.items[id];
    if (known->caption == NO_ID)
        known->caption = intern_caption(captioner, describe_frame(captioner, known));
    return known->caption;
}

struct captioner *captioner_new(const struct view *view, enum caption_identity identity,
                                caption_spelling *respell, struct captions *captions)
{
    struct captioner *captioner = memory_new(1, sizeof *captioner);
    *captioner =
        (struct captioner){.view = view, .identity = identity, .respell = respell, .captions = captions};
    return captioner;
}

void captioner_turn_to(struct captioner *captioner, const struct profile *profile, enum side side,
                       const uint32_t *tags)
{
    captioner->profile = profile;
    captioner->tags = tags;
    captioner->side = side;
    captioner->current_count = captioner->captions->count;
    table_free(&captioner->known_frames);
    free(captioner->chain_of_location);
    captioner->chain_of_location = memory_new(profile->locations.count, sizeof(uint32_t));
}

/* gcc splits a function's body from its first tests, and may inline it back. The call is then at the
 * function's own head. */
static bool is_rest_of(const struct profile *profile, const struct frame *inner, const struct frame *outer)
{
    const struct function *a = &profile->functions.items[inner->function],
                          *b = &profile->functions.items[outer->function];
    return a->name == b->name && a->start_line == b->start_line && outer->line == b->start_line &&
           outer->line;
}

const caption_id *captioner_location(struct captioner *captioner, location_id id)
{
    if (!captioner->chain_of_location[id]) {
        const struct location *location = &captioner->profile->locations.items[id];
        captioner->chain_of_location[id] = (uint32_t)captioner->chains.count + 1;
        const struct frame *frames = location_frames(captioner->profile, location);
        bool inlined = false;
        for (uint32_t index = location->frame_count; index-- > 0;) {
            if (index > 0 && is_rest_of(captioner->profile, &frames[index - 1], &frames[index]))
                continue;
            const caption_id caption = caption_frame(captioner, location, &frames[index], inlined);
            vector_push(&captioner->chains, caption);
            inlined = true;
        }
        vector_push(&captioner->chains, NO_ID);
    }
    return &captioner->chains.items[captioner->chain_of_location[id] - 1];
}

static void append_task_id(char_vector *text, char separator, int32_t id)
{
    if (id < 0)
        text_append(text, "%c?", separator);
    else
        text_append(text, "%c%d", separator, id);
}

static void append_values(struct captioner *captioner, struct owner owner, const char *key)
{
    const struct thread *thread = &captioner->profile->threads.items[owner.thread];
    const bool is_thread = text_equal(key, "thread");
    const int32_t id = is_thread ? thread->tid : text_equal(key, "process") ? thread->pid : -1;
    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector values = {0};
    owner_values(captioner->profile, owner, is_thread ? "comm" : key, &values, &arena);
    if (!values.count)
        vector_push(&values, "[none]");
    vector_each (value, &values) {
        text_append(&captioner->text, "%s", value == values.items ? "" : ",");
        text_append_escaped(&captioner->text, *value, TEXT_VISIBLE);
    }
    if (id >= 0 && !captioner->view->groups_without_ids)
        text_append(&captioner->text, " (%d)", id);
}

caption_id captioner_group(struct captioner *captioner, struct owner owner)
{
    const struct thread *thread = &captioner->profile->threads.items[owner.thread];
    const struct view *view = captioner->view;
    char_vector *text = &captioner->text;
    text->count = 0;
    vector_each (key, &view->group_keys) {
        text_append(text, "%s", key == view->group_keys.items ? "" : "\t");
        append_values(captioner, owner, *key);
    }
    if (!view->group_keys.count) {
        if (view->group == GROUP_NONE || (!thread->comm && thread->pid < 0 && thread->tid < 0))
            return NO_ID;
        const struct identities *identities = captioner->captions->identities;
        const char *comm = thread->comm ? profile_text(captioner->profile, thread->comm) : "[unknown]";
        text_append(text, "%s", identities ? identity_of_comm(identities, comm) : comm);
        if (view->group != GROUP_COMM)
            append_task_id(text, '-', thread->pid);
        if (view->group == GROUP_TID)
            append_task_id(text, '/', thread->tid);
    }
    struct caption caption = caption_of_text(text->items);
    caption.kind = FRAME_GROUP;
    return intern_caption(captioner, caption);
}

caption_id captioner_fields(struct captioner *captioner, struct owner owner)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector values = {0};
    char_vector *text = &captioner->text;
    text->count = 0;
    vector_each (key, &captioner->view->field_keys) {
        values.count = 0;
        owner_values(captioner->profile, owner, *key, &values, &arena);
        vector_each (value, &values)
            text_append(text, "%s%s=%s", text->count ? " " : "", *key, *value);
    }
    struct caption caption = caption_of_text(text->items);
    caption.kind = FRAME_GROUP;
    return text->count ? intern_caption(captioner, caption) : NO_ID;
}

caption_id captioner_unknown(struct captioner *captioner)
{
    struct caption caption = caption_of_text("[unknown]");
    caption.is_placeholder = true;
    return intern_caption(captioner, caption);
}

struct numbered_caption {
    struct caption caption;
    caption_id id;
};

static int compare_numbered_captions(const void *a, const void *b)
{
    return compare_captions(a, b);
}

caption_id *captioner_finish(struct captioner *captioner)
{
    struct captions *captions = captioner->captions;
    VECTOR(struct numbered_caption) sorted = {0};
    for (caption_id id = 0; id < captions->count; id++)
        vector_push(&sorted, (struct numbered_caption){captions->items[id], id});
    vector_sort(&sorted, compare_numbered_captions);

    caption_id *new_ids = memory_new(captions->count, sizeof *new_ids);
    for (caption_id id = 0; id < sorted.count; id++) {
        captions->items[id] = sorted.items[id].caption;
        new_ids[sorted.items[id].id] = id;
    }
    vector_free(&sorted);
    table_free(&captioner->keys);
    table_free(&captioner->known_frames);
    vector_free(&captioner->chains);
    vector_free(&captioner->text);
    free(captioner->chain_of_location);
    free(captioner);
    return new_ids;
}

void captions_free(struct captions *captions)
{
    string_table_free(&captions->strings);
    identities_free(captions->identities);
    vector_free(captions);
}
