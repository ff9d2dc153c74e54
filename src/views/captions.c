#include "views/captions.h"

#include "base/file.h"
#include "base/text.h"

/* Whatever the identity ignores is zero. The strings are the labels' own. */
struct label_key {
    string_id text, module;
    uint32_t kind;
};

/* Frames that agree in all this have one label, whose text then need not be built again. */
struct known_frame {
    function_id function;
    uint32_t line;
    module_id module;
    enum frame_kind kind; /* the key ends here */
    label_id label;
};

struct labeller {
    const struct profile *profile;
    const struct view *view;
    enum label_identity identity;
    struct labels *labels;
    TABLE(struct label_key) keys; /* in step with `labels` */
    TABLE(struct known_frame) known_frames;
    id_vector chains;            /* the labels of the locations seen so far */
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

static int compare_labels(const struct label *a, const struct label *b)
{
    int order = strcmp(a->text, b->text);
    order = order ? order : strcmp(a->module, b->module);
    return order ? order : COMPARE(a->kind, b->kind);
}

/* Which of two frames with one label speaks for it: the less inlined, and then one with a known source. */
static int compare_candidates(const struct label *a, const struct label *b)
{
    int order = COMPARE(a->kind, b->kind);
    order = order ? order : COMPARE(!*a->file, !*b->file);
    order = order ? order : COMPARE(!a->line, !b->line);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : strcmp(a->module, b->module);
    order = order ? order : strcmp(a->function, b->function);
    return order ? order : COMPARE(a->is_placeholder, b->is_placeholder);
}

/* Readers of folded stacks would take the number in "stage 2" for a count, so it becomes "stage_2". */
static void defuse_trailing_number(char *text)
{
    size_t end = strlen(text);
    while (end > 0 && text[end - 1] == ' ')
        end--;
    size_t start = end;
    while (start > 0 && strchr("0123456789.", text[start - 1]))
        start--;
    if (start > 0 && text[start - 1] == ' ' && strspn(text + start, ".") < end - start)
        text[start - 1] = '_';
}

static string_id intern_folded(struct string_table *strings, const char *text, enum frame_kind kind)
{
    AUTO_FREE char *folded = text_escape(text, TEXT_VISIBLE);
    for (char *at = folded; *at; at++) {
        if (*at == ';')
            *at = ':';
        else if (*at == ' ' && kind == FRAME_GROUP)
            *at = '_';
    }
    defuse_trailing_number(folded);
    return string_intern(strings, folded);
}

/* The label's text may be temporary. A NULL function stands for the text. */
static label_id intern_label(struct labeller *labeller, struct label label)
{
    struct labels *labels = labeller->labels;
    struct label_key key = {0};
    if (labeller->identity == LABEL_BY_FOLDED_TEXT) {
        key.text = intern_folded(&labels->strings, label.text, label.kind);
    } else {
        key.text = string_intern(&labels->strings, label.text);
        key.module = labeller->identity == LABEL_BY_TEXT ? 0 : string_intern(&labels->strings, label.module);
        key.kind = labeller->identity == LABEL_BY_TEXT_MODULE_KIND ? label.kind : 0;
    }
    label.text = string_text(&labels->strings, key.text);
    label.function = label.function ? label.function : label.text;

    const label_id id = table_intern(&labeller->keys, &key, sizeof key);
    if (id == labels->count)
        vector_push(labels, label);
    else if (compare_candidates(&label, &labels->items[id]) < 0)
        labels->items[id] = label;
    return id;
}

static struct label describe_frame(struct labeller *labeller, const struct known_frame *frame)
{
    static const char *const annotations[] = {
        [FRAME_USER] = "", [FRAME_KERNEL] = "_[k]", [FRAME_INLINED] = "_[i]", [FRAME_JIT] = "_[j]"};
    const struct profile *profile = labeller->profile;
    const struct function *function = &profile->functions.items[frame->function];
    struct label label = {
        .function = function->name ? profile_text(profile, function->name) : "[unknown]",
        .module = module_name(profile, frame->module),
        .file = profile_text(profile, function->file),
        .line = labeller->view->lines ? frame->line : function->start_line,
        .kind = frame->kind,
        .is_placeholder = function_is_placeholder(profile, function),
    };
    labeller->text.count = 0;
    text_append(&labeller->text, "%s", label.function);
    if (frame->line && *label.file)
        text_append(&labeller->text, " %s:%u", path_base_name(label.file), frame->line);
    if (labeller->view->annotate)
        text_append(&labeller->text, "%s", annotations[frame->kind]);
    label.text = labeller->text.items;
    return label;
}

static label_id label_frame(struct labeller *labeller, const struct location *location, uint32_t index)
{
    static const enum frame_kind kinds[] = {
        [MODULE_USER] = FRAME_USER, [MODULE_KERNEL] = FRAME_KERNEL, [MODULE_JIT] = FRAME_JIT};
    const struct frame *frame = &location_frames(labeller->profile, location)[index];
    const bool inlined = index + 1 < location->frame_count;
    const struct known_frame key = {
        .function = frame->function,
        .line = labeller->view->lines ? frame->line : 0,
        .module = location->module,
        .kind = inlined ? FRAME_INLINED : kinds[labeller->profile->modules.items[location->module].kind],
        .label = NO_ID,
    };
    const uint32_t id = table_intern(&labeller->known_frames, &key, KEY_THROUGH(struct known_frame, kind));
    struct known_frame *known = &labeller->known_frames.items[id];
    if (known->label == NO_ID)
        known->label = intern_label(labeller, describe_frame(labeller, known));
    return known->label;
}

struct labeller *labeller_new(const struct profile *profile, const struct view *view,
                              enum label_identity identity, struct labels *labels)
{
    struct labeller *labeller = memory_new(1, sizeof *labeller);
    *labeller = (struct labeller){
        .profile = profile,
        .view = view,
        .identity = identity,
        .labels = labels,
        .chain_of_location = memory_new(profile->locations.count, sizeof(uint32_t)),
    };
    return labeller;
}

const label_id *labeller_location(struct labeller *labeller, location_id id)
{
    if (!labeller->chain_of_location[id]) {
        const struct location *location = &labeller->profile->locations.items[id];
        labeller->chain_of_location[id] = (uint32_t)labeller->chains.count + 1;
        for (uint32_t index = 0; index < location->frame_count; index++) {
            const label_id label = label_frame(labeller, location, index);
            vector_push(&labeller->chains, label);
        }
    }
    return &labeller->chains.items[labeller->chain_of_location[id] - 1];
}

static void append_task_id(char_vector *text, char separator, int32_t id)
{
    if (id < 0)
        text_append(text, "%c?", separator);
    else
        text_append(text, "%c%d", separator, id);
}

label_id labeller_group(struct labeller *labeller, thread_id id)
{
    const struct thread *thread = &labeller->profile->threads.items[id];
    const enum grouping group = labeller->view->group;
    if (group == GROUP_NONE || (!thread->comm && thread->pid < 0 && thread->tid < 0))
        return NO_ID;

    char_vector *text = &labeller->text;
    text->count = 0;
    text_append(text, "%s", thread->comm ? profile_text(labeller->profile, thread->comm) : "[unknown]");
    if (group != GROUP_COMM)
        append_task_id(text, '-', thread->pid);
    if (group == GROUP_TID)
        append_task_id(text, '/', thread->tid);
    return intern_label(labeller,
                        (struct label){.text = text->items, .module = "", .file = "", .kind = FRAME_GROUP});
}

label_id labeller_unknown(struct labeller *labeller)
{
    return intern_label(
        labeller, (struct label){.text = "[unknown]", .module = "", .file = "", .is_placeholder = true});
}

struct numbered_label {
    struct label label;
    label_id id;
};

static int compare_numbered_labels(const void *a, const void *b)
{
    return compare_labels(a, b);
}

label_id *labeller_finish(struct labeller *labeller)
{
    struct labels *labels = labeller->labels;
    VECTOR(struct numbered_label) sorted = {0};
    for (label_id id = 0; id < labels->count; id++)
        vector_push(&sorted, (struct numbered_label){labels->items[id], id});
    vector_sort(&sorted, compare_numbered_labels);

    label_id *new_ids = memory_new(labels->count, sizeof *new_ids);
    for (label_id id = 0; id < sorted.count; id++) {
        labels->items[id] = sorted.items[id].label;
        new_ids[sorted.items[id].id] = id;
    }
    vector_free(&sorted);
    table_free(&labeller->keys);
    table_free(&labeller->known_frames);
    vector_free(&labeller->chains);
    vector_free(&labeller->text);
    free(labeller->chain_of_location);
    free(labeller);
    return new_ids;
}

void labels_free(struct labels *labels)
{
    string_table_free(&labels->strings);
    vector_free(labels);
}
