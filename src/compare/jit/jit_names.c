#include "compare/jit/jit_names.h"

#include <fnmatch.h>

#include "base/text.h"
#include "compare/jit/line_up.h"
#include "views/identity/pairing.h"

/* Of one script's functions. Each input is lined up with all of them, so a script that is new each time must
 * not pile up. */
enum { MOST_REMEMBERED = 2048 };

struct sighting {
    struct v8_name name;
    string_id text;
};

typedef VECTOR(struct sighting) sighting_vector;

static void rename_to(struct jit_names *names, string_id from, const char *to)
{
    const struct jit_renaming renaming = {from, string_intern(&names->strings, to)};
    table_intern(&names->renamings, &renaming, sizeof from);
}

/* ---- Java, and the placeholders that hold a pid ---- */

/* "Main$$Lambda$14/0x0000000800c03000.run". A JVMTI agent writes a dot for the slash, and Java 8 a decimal
 * number. */
static char *without_addresses(const char *name)
{
    char *result = string_copy(name, strlen(name));
    for (char *at = strstr(result, "Lambda"); at && (at = strpbrk(at, "/."));) {
        const bool is_hex = text_starts_with(at + 1, "0x");
        const size_t digits = is_hex       ? 2 + strspn(at + 3, "0123456789abcdef")
                              : *at == '/' ? strspn(at + 1, "0123456789")
                                           : 0;
        if (digits > 4)
            memmove(at, at + 1 + digits, strlen(at + 1 + digits) + 1);
        else
            at++;
    }
    return result;
}

static void rename_other(struct jit_names *names, const char *name)
{
    AUTO_FREE char *lasting = fnmatch("\\[perf-*.map]", name, 0) == 0   ? string_format("[perf.map]")
                              : fnmatch("\\[jit-*.dump]", name, 0) == 0 ? string_format("[jit.dump]")
                                                                        : without_addresses(name);
    if (!text_equal(lasting, name))
        rename_to(names, string_intern(&names->strings, name), lasting);
}

/* ---- V8 ---- */

static int compare_positions(const void *left, const void *right)
{
    const struct v8_name *a = left, *b = right;
    int order = COMPARE(a->path, b->path);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : COMPARE(a->column, b->column);
    order = order ? order : COMPARE(a->function, b->function);
    return order ? order : COMPARE(a->kind, b->kind);
}

/* A script of the input in hand. */
struct script_seen {
    const struct sighting *first, *end;
    uint32_t known; /* or NO_ID */
};
typedef VECTOR(struct script_seen) script_vector;

static uint32_t *last_namesake(struct jit_names *names, string_id path)
{
    const string_id base_name = path_tail(&names->strings, path, 1);
    vector_extend(&names->last_of_base_name, (size_t)base_name + 1);
    return &names->last_of_base_name.items[base_name];
}

/* The earlier scripts that this input lacks, of the base names that its new ones have. */
static id_vector find_missing(struct jit_names *names, const script_vector *scripts)
{
    id_vector missing = {0};
    AUTO(table_cleanup) TABLE(uint32_t) searched = {0};
    vector_each (script, scripts) {
        const uint32_t last = script->known == NO_ID ? *last_namesake(names, script->first->name.path) : 0;
        const size_t count = searched.count;
        if (!last || table_intern(&searched, &last, sizeof last) < count)
            continue;
        for (uint32_t id = last - 1; id != NO_ID; id = names->scripts.items[id].namesake)
            if (names->scripts.items[id].last_input < names->inputs)
                vector_push(&missing, id);
    }
    return missing;
}

/* Checkouts move, so a new script takes the place of the missing one whose path ends most like its own. */
static void follow_moves(struct jit_names *names, script_vector *scripts)
{
    AUTO_FREE id_vector missing = find_missing(names, scripts);
    for (unsigned parts = LONGEST_TAIL; parts > 0 && missing.count; parts--) {
        AUTO(table_cleanup) pairing round = {0};
        vector_each (id, &missing)
            pairing_offer(
                &round,
                (struct pairing_key){{path_tail(&names->strings, names->scripts.items[*id].path, parts)}},
                BEFORE, *id);
        vector_each (script, scripts)
            if (script->known == NO_ID)
                pairing_offer(
                    &round,
                    (struct pairing_key){{path_tail(&names->strings, script->first->name.path, parts)}},
                    AFTER, (uint32_t)(script - scripts->items));
        pairing_settle(&round);
        vector_each (pair, &round) {
            scripts->items[pair->ids[AFTER]].known = pair->ids[BEFORE];
            names->scripts.items[pair->ids[BEFORE]].last_input = names->inputs;
        }
        vector_retain(id, &missing, names->scripts.items[*id].last_input < names->inputs);
    }
}

static uint32_t learn_script(struct jit_names *names, string_id path)
{
    uint32_t *last = last_namesake(names, path);
    const struct known_script script = {path, .last_input = names->inputs, .namesake = *last - 1};
    *last = table_intern(&names->scripts, &script, sizeof path) + 1;
    return *last - 1;
}

static void rename_sighting(struct jit_names *names, string_id from, struct v8_name name, string_id path)
{
    AUTO_FREE char_vector text = {0};
    text_append(&text, "%s:%s %s", string_text(&names->strings, name.kind),
                string_text(&names->strings, name.function), string_text(&names->strings, path));
    if (!name.function)
        text_append(&text, ":%u:%u", name.line, name.column);
    rename_to(names, from, text.items);
}

static void rename_script(struct jit_names *names, struct script_seen seen_now)
{
    const struct sighting *first = seen_now.first, *end = seen_now.end;
    const uint32_t id = seen_now.known == NO_ID ? learn_script(names, first->name.path) : seen_now.known;
    struct known_script *script = &names->scripts.items[id];
    AUTO_FREE v8_name_vector now = {0};
    for (const struct sighting *seen = first; seen < end; seen++)
        if (!now.count || compare_positions(vector_last(&now), seen) != 0)
            vector_push(&now, seen->name);
    AUTO_FREE uint32_t *earlier =
        line_up(script->functions.items, script->functions.count, now.items, now.count);
    size_t at = 0;
    for (const struct sighting *seen = first; seen < end; seen++) {
        at += compare_positions(&now.items[at], seen) != 0;
        rename_sighting(names, seen->text,
                        earlier[at] == NO_ID ? seen->name : script->functions.items[earlier[at]],
                        script->path);
    }
    for (at = 0; at < now.count; at++) {
        now.items[at].path = script->path;
        if (earlier[at] == NO_ID && script->functions.count < MAX(MOST_REMEMBERED, 2 * now.count))
            vector_push(&script->functions, now.items[at]);
    }
    vector_sort(&script->functions, compare_positions);
}

void jit_names_turn_to(struct jit_names *names, const struct profile *input)
{
    table_free(&names->renamings);
    names->inputs++;
    AUTO_FREE sighting_vector sightings = {0};
    vector_each (function, &input->functions) {
        const char *text = profile_text(input, function->name);
        struct v8_name name;
        if (v8_name_parse(text, &names->strings, &name))
            vector_push(&sightings, (struct sighting){name, string_intern(&names->strings, text)});
        else if (*text == '[' || strstr(text, "Lambda"))
            rename_other(names, text);
    }
    vector_sort(&sightings, compare_positions);
    AUTO_FREE script_vector scripts = {0};
    vector_each (seen, &sightings) {
        if (seen == sightings.items || seen[-1].name.path != seen->name.path) {
            const uint32_t id = table_find(&names->scripts, &seen->name.path, sizeof seen->name.path);
            if (id != NO_ID)
                names->scripts.items[id].last_input = names->inputs;
            vector_push(&scripts, (struct script_seen){seen, .known = id});
        }
        vector_last(&scripts)->end = seen + 1;
    }
    follow_moves(names, &scripts);
    vector_each (script, &scripts)
        rename_script(names, *script);
}

const char *jit_names_find(const struct jit_names *names, const char *name)
{
    const string_id from = names->renamings.count ? string_find(&names->strings, name) : 0;
    const uint32_t id = from ? table_find(&names->renamings, &from, sizeof from) : NO_ID;
    return id == NO_ID ? NULL : string_text(&names->strings, names->renamings.items[id].to);
}

void jit_names_free(struct jit_names *names)
{
    vector_each (script, &names->scripts)
        vector_free(&script->functions);
    table_free(&names->scripts);
    vector_free(&names->last_of_base_name);
    table_free(&names->renamings);
    string_table_free(&names->strings);
}
