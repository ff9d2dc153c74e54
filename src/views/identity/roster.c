#include "views/identity/roster.h"

#include "base/text.h"
#include "io/file.h"
#include "views/identity/lasting_names.h"

/* Pieces that share a key, and what they have in common. */
struct gathering {
    uint32_t key[4];
    uint32_t first; /* the one that speaks for them */
    bool is_mixed;
};
typedef TABLE(struct gathering) gathering_table;

static struct gathering *gather(gathering_table *table, struct gathering entry)
{
    const uint32_t id = table_intern(table, &entry, sizeof entry.key);
    return &table->items[id];
}

/* Each process has files of its own for generated code, but a function is one wherever it ran. */
const char *module_shown_name(const struct profile *profile, module_id module)
{
    return profile->modules.items[module].kind == MODULE_JIT ? "[jit]" : module_name(profile, module);
}

/* One header is reached as "src/../include/a.h" and as "lib/../include/a.h". */
static string_id intern_path(struct roster *roster, const char *path)
{
    if (!strstr(path, "./"))
        return string_intern(&roster->strings, path);
    AUTO_FREE char_vector plain = {0};
    AUTO_FREE VECTOR(size_t) folders = {0}; /* where those begin that ".." can take back */
    for (size_t length; *path; path += length) {
        length = strcspn(path, "/");
        length += path[length] == '/';
        const bool is_parent = text_starts_with(path, "../");
        if (is_parent && folders.count) {
            plain.count = folders.items[--folders.count];
        } else if (!text_starts_with(path, "./")) {
            if (!is_parent && *path != '/')
                vector_push(&folders, plain.count);
            vector_append(&plain, path, length);
        }
    }
    return plain.count ? string_intern_bytes(&roster->strings, plain.items, plain.count) : 0;
}

static void add_pieces(struct roster *roster, enum side side)
{
    const struct profile *profile = roster->profiles[side];
    vector_each (location, &profile->locations) {
        const struct frame *frames = location_frames(profile, location);
        for (const struct frame *frame = frames; frame < frames + location->frame_count; frame++) {
            const struct piece piece = {side, location->module, frame->function, UINT32_MAX};
            const uint32_t id = table_intern(&roster->pieces, &piece, KEY_THROUGH(struct piece, function));
            const uint32_t depth = frame->line - profile->functions.items[frame->function].start_line;
            roster->pieces.items[id].depth = MIN(roster->pieces.items[id].depth, depth);
            roster->pieces.items[id].has_addresses |= location->offset && frame->line;
        }
    }
}

/* The pieces of one side, and what each is coming to be known by. */
struct draft {
    struct roster *roster;
    const struct profile *profile;
    struct piece *pieces;
    struct member *members;
    uint32_t count;
};

static const char *file_of(const struct draft *draft, uint32_t piece)
{
    return roster_text(draft->roster, draft->members[piece].file);
}

static bool is_unique_in_a_program(const char *symbol)
{
    const bool is_mangled = text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R");
    return is_mangled && !text_starts_with(symbol, "_ZL") && !strstr(symbol, "_GLOBAL__N");
}

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(path_base_name(path), '.');
    return dot ? dot : "";
}

static struct gathering by_symbol(const struct draft *draft, uint32_t piece)
{
    const struct function *function = &draft->profile->functions.items[draft->pieces[piece].function];
    return (struct gathering){
        {draft->pieces[piece].module, function->name, function->system_name, function->start_line}, piece};
}

/*
 * A frame's file is that of its line, so a function with a grammar's actions or an #include in its body has
 * several. This is for inputs that do not say in which it starts.
 * Two static functions can share their name and their first line too, but lie in files of one kind.
 * Where addresses were named without first lines, as by perf script, the file says nothing of the function.
 */
static void join_included_lines(const struct draft *draft)
{
    AUTO(table_cleanup) gathering_table symbols = {0};
    for (uint32_t piece = 0; piece < draft->count; piece++) {
        struct gathering *symbol = gather(&symbols, by_symbol(draft, piece));
        int order = COMPARE(!*file_of(draft, piece), !*file_of(draft, symbol->first));
        order = order ? order : COMPARE(draft->pieces[piece].depth, draft->pieces[symbol->first].depth);
        if ((order ? order : strcmp(file_of(draft, piece), file_of(draft, symbol->first))) < 0)
            symbol->first = piece;
    }
    for (uint32_t piece = 0; piece < draft->count && symbols.count < draft->count; piece++) {
        const struct gathering *symbol = gather(&symbols, by_symbol(draft, piece));
        const struct function *function = &draft->profile->functions.items[draft->pieces[piece].function];
        if (is_unique_in_a_program(profile_text(draft->profile, function->system_name)) ||
            (!function->start_line && draft->pieces[piece].has_addresses) ||
            !text_equal(suffix_of(file_of(draft, piece)), suffix_of(file_of(draft, symbol->first))))
            draft->members[piece].file = draft->members[symbol->first].file;
    }
}

static struct gathering by_base_name(const struct draft *draft, uint32_t piece, module_id build)
{
    const struct member *member = &draft->members[piece];
    return (struct gathering){
        {member->name, member->module, path_tail(&draft->roster->strings, member->file, 1), build}, piece};
}

/* Merged builds may come from different folders. Only one build can show that two such files are not one. */
static void join_builds(const struct draft *draft)
{
    AUTO(table_cleanup) gathering_table in_all = {0}, in_one = {0};
    for (uint32_t piece = 0; piece < draft->count; piece++) {
        struct gathering *all = gather(&in_all, by_base_name(draft, piece, 0));
        const struct gathering *one =
            gather(&in_one, by_base_name(draft, piece, draft->pieces[piece].module));
        all->is_mixed |= draft->members[one->first].file != draft->members[piece].file;
        all->first = strcmp(file_of(draft, piece), file_of(draft, all->first)) < 0 ? piece : all->first;
    }
    for (uint32_t piece = 0; piece < draft->count && in_all.count < in_one.count; piece++) {
        const struct gathering *all = gather(&in_all, by_base_name(draft, piece, 0));
        draft->members[piece].file = draft->members[all->is_mixed ? piece : all->first].file;
    }
}

/* Code without lines belongs to the function of its name, if there is only one. */
static void join_fileless(const struct draft *draft)
{
    AUTO(table_cleanup) gathering_table names = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t piece = 0; piece < draft->count; piece++) {
            struct member *member = &draft->members[piece];
            if ((member->file == 0) != pass)
                continue;
            struct gathering *name =
                gather(&names, (struct gathering){{member->name, member->module}, piece});
            if (member->file)
                name->is_mixed |= draft->members[name->first].file != member->file;
            else if (!name->is_mixed)
                member->file = draft->members[name->first].file;
        }
    }
}

static string_id intern_name(struct roster *roster, const char *name)
{
    AUTO_FREE char *lasting = roster->profiles[BEFORE] ? name_without_numbering(name) : NULL;
    return string_intern(&roster->strings, lasting ? lasting : *name ? name : "[unknown]");
}

void roster_enrol(struct roster *roster, enum side side)
{
    const struct profile *profile = roster->profiles[side];
    const size_t first = roster->pieces.count;
    add_pieces(roster, side);
    const uint32_t count = (uint32_t)(roster->pieces.count - first);
    AUTO_FREE struct member *members = memory_new(count, sizeof *members);
    const struct draft draft = {roster, profile, count ? roster->pieces.items + first : NULL, members, count};
    for (uint32_t piece = 0; piece < count; piece++) {
        const struct function *function = &profile->functions.items[draft.pieces[piece].function];
        struct member *member = &members[piece];
        *member = (struct member){side, .partner = NO_ID,
                                  .is_placeholder = function_is_placeholder(profile, function)};
        member->name = intern_name(roster, profile_text(profile, function->name));
        member->module =
            string_intern(&roster->strings, module_shown_name(profile, draft.pieces[piece].module));
        member->file = intern_path(
            roster, profile_text(profile, function->start_file ? function->start_file : function->file));
    }
    join_included_lines(&draft);
    join_builds(&draft);
    join_fileless(&draft);
    vector_extend(&roster->places, string_count(&roster->strings));
    for (uint32_t piece = 0; piece < count; piece++) {
        draft.pieces[piece].member =
            table_intern(&roster->members, &members[piece], KEY_THROUGH(struct member, file));
        roster->places.items[members[piece].module].is_on[side] = true;
        roster->places.items[members[piece].file].is_on[side] = true;
    }
}

uint32_t roster_member(const struct roster *roster, enum side side, module_id module, function_id function)
{
    const struct piece key = {side, module, function};
    return roster->pieces.items[table_find(&roster->pieces, &key, KEY_THROUGH(struct piece, function))]
        .member;
}

void roster_free(struct roster *roster)
{
    string_table_free(&roster->strings);
    table_free(&roster->pieces);
    table_free(&roster->members);
    vector_free(&roster->places);
}
