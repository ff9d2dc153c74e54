#include "views/identity/matching.h"

#include <ctype.h>

#include "base/text.h"
#include "views/identity/pairing.h"

#define NAME_SEPARATORS ".-_"

/* "libfoosobar" for "libfoo3-1.2.so.4-bar", and for the hash that cargo or a wheel puts in a name. */
static string_id without_version(struct roster *roster, string_id module)
{
    AUTO_FREE char_vector stem = {0};
    for (const char *word = roster_text(roster, module); *(word += strspn(word, NAME_SEPARATORS));) {
        const size_t length = strcspn(word, NAME_SEPARATORS);
        const bool is_hash = length >= 7 && strspn(word, "0123456789abcdef") == length;
        for (const char *end = word + length; word < end; word++)
            if (!is_hash && !isdigit((unsigned char)*word))
                vector_push(&stem, *word);
    }
    return stem.count ? string_intern_bytes(&roster->strings, stem.items, stem.count) : 0;
}

static bool is_on_both_sides(const struct roster *roster, string_id place)
{
    return roster->places.items[place].is_on[BEFORE] && roster->places.items[place].is_on[AFTER];
}

static void match_modules(struct roster *roster)
{
    AUTO_FREE bool *is_offered = memory_new(roster->places.count, sizeof *is_offered);
    AUTO(table_cleanup) pairing round = {0};
    vector_each (member, &roster->members) {
        if (member->module && !is_offered[member->module] && !is_on_both_sides(roster, member->module))
            pairing_offer(&round, (struct pairing_key){{without_version(roster, member->module)}},
                          member->side, member->module);
        is_offered[member->module] = true;
    }
    pairing_settle(&round);
    vector_each (pair, &round) {
        roster->places.items[pair->ids[BEFORE]] = (struct place){{true, true}, pair->ids[AFTER]};
        roster->places.items[pair->ids[AFTER]].is_on[BEFORE] = true;
    }
}

/* "[libfoo.so.1]" is called after its module. */
static string_id name_to_match(struct roster *roster, const struct member *member)
{
    const string_id successor = roster->places.items[member->module].successor;
    const char *name = roster_text(roster, member->name), *module = roster_text(roster, member->module);
    if (!member->is_placeholder || !successor || !text_starts_with(name + 1, module))
        return member->name;
    AUTO_FREE char *renamed =
        string_format("[%s%s", roster_text(roster, successor), name + 1 + strlen(module));
    return string_intern(&roster->strings, renamed);
}

static void match_round(struct roster *roster, bool heeds_modules, unsigned path_parts)
{
    AUTO(table_cleanup) pairing round = {0};
    vector_each (member, &roster->members) {
        if (member->partner != NO_ID)
            continue;
        struct pairing_key key = {{name_to_match(roster, member)}};
        key.parts[1] = heeds_modules ? roster_successor(roster, member->module) : 0;
        key.parts[2] = path_parts ? path_tail(&roster->strings, member->file, path_parts) : 0;
        pairing_offer(&round, key, member->side, (uint32_t)(member - roster->members.items));
    }
    pairing_settle(&round);
    /* Namesakes in two libraries that both profiles have are two functions. */
    vector_each (pair, &round)
        if (heeds_modules || !is_on_both_sides(roster, roster->members.items[pair->ids[BEFORE]].module) ||
            !is_on_both_sides(roster, roster->members.items[pair->ids[AFTER]].module))
            roster_pair(roster, pair->ids[BEFORE], pair->ids[AFTER]);
}

/* A profile without lines has one function where the other may know several. They are then one in both. */
static void join_indistinct(struct roster *roster)
{
    AUTO(table_cleanup) pairing round = {0};
    for (int pass = 0; pass == 0 || (pass == 1 && round.count); pass++) {
        vector_each (member, &roster->members) {
            if (member->partner != NO_ID)
                continue;
            const uint32_t id = (uint32_t)(member - roster->members.items);
            const struct pairing_key key = {{member->name, roster_successor(roster, member->module)}};
            if (pass == 0) {
                pairing_offer(&round, key, member->side, id);
                continue;
            }
            const struct meeting *met = &round.items[table_find(&round, &key, sizeof key)];
            const enum side other = member->side == BEFORE ? AFTER : BEFORE;
            if (met->counts[other] == 1 && !roster->members.items[met->ids[other]].file)
                member->partner = met->ids[other];
        }
    }
}

/* A file has moved if a function went with it to another folder. */
static void follow_files(struct roster *roster)
{
    vector_each (member, &roster->members) {
        if (member->side == AFTER || member->partner == NO_ID || is_on_both_sides(roster, member->file))
            continue;
        const string_id file = roster->members.items[member->partner].file;
        string_id *successor = &roster->places.items[member->file].successor;
        if (!is_on_both_sides(roster, file) &&
            path_tail(&roster->strings, member->file, 1) == path_tail(&roster->strings, file, 1) &&
            (!*successor || strcmp(roster_text(roster, file), roster_text(roster, *successor)) < 0))
            *successor = file;
    }
}

void match_by_name(struct roster *roster)
{
    match_modules(roster);
    for (int heeds_modules = true; heeds_modules >= 0; heeds_modules--)
        for (unsigned parts = LONGEST_TAIL + 2; parts-- > 0;)
            match_round(roster, heeds_modules, parts);
    join_indistinct(roster);
    follow_files(roster);
}
