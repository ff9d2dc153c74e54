#include "views/identity/identity.h"

#include "base/text.h"
#include "views/identity/matching.h"
#include "views/identity/pairing.h"
#include "views/identity/renames.h"

struct identities {
    struct roster roster;
    const char *comms[SIDES]; /* the one name of a thread that each side has alone; or NULL */
};

/* The member that gives its identity to this one. Of namesakes and a function without a file, that is the
 * last. */
static const struct member *speaker_of(const struct roster *roster, const struct member *member)
{
    if (member->partner == NO_ID)
        return member;
    const struct member *partner = &roster->members.items[member->partner];
    return member->side == BEFORE || partner->partner == NO_ID ? partner : member;
}

/* Gives each function that has namesakes in its module the shortest tail of its file that they lack. */
static void qualify_namesakes(struct roster *roster)
{
    AUTO_FREE id_vector alike = {0};
    vector_each (member, &roster->members)
        if (speaker_of(roster, member) == member)
            vector_push(&alike, (uint32_t)(member - roster->members.items));
    for (unsigned parts = 0; parts <= LONGEST_TAIL + 1 && alike.count; parts++) {
        AUTO(table_cleanup) pairing round = {0};
        vector_each (id, &alike) {
            struct member *member = &roster->members.items[*id];
            member->qualifier = parts ? path_tail(&roster->strings, member->file, parts) : 0;
            pairing_offer(&round,
                          (struct pairing_key){
                              {member->name, roster_successor(roster, member->module), member->qualifier}},
                          AFTER, *id);
        }
        vector_each (meeting, &round)
            if (meeting->counts[AFTER] == 1)
                roster->members.items[meeting->ids[AFTER]].is_qualified = true;
        vector_retain(id, &alike, !roster->members.items[*id].is_qualified);
    }
}

static void match_comms(struct identities *identities)
{
    struct roster *roster = &identities->roster;
    AUTO(table_cleanup) pairing names = {0}, round = {0};
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct profile *profile = roster->profiles[side];
        AUTO_FREE bool *has_samples = memory_new(profile->threads.count, sizeof *has_samples);
        vector_each (total, &profile->totals)
            has_samples[total->thread] = true;
        for (thread_id id = 0; id < profile->threads.count; id++) {
            const string_id comm =
                string_intern(&roster->strings, profile_text(profile, profile->threads.items[id].comm));
            if (has_samples[id] && comm)
                pairing_offer(&names, (struct pairing_key){{comm}}, side, comm);
        }
    }
    vector_each (name, &names)
        if (!name->counts[BEFORE] || !name->counts[AFTER])
            pairing_offer(&round, (struct pairing_key){0}, name->counts[AFTER] ? AFTER : BEFORE,
                          name->key.parts[0]);
    pairing_settle(&round);
    for (enum side side = BEFORE; side < SIDES && round.count; side++)
        identities->comms[side] = roster_text(roster, round.items[0].ids[side]);
}

struct identities *identities_new(struct series now, struct series base)
{
    struct identities *identities = memory_new(1, sizeof *identities);
    struct roster *roster = &identities->roster;
    *roster = (struct roster){.profiles = {base.profile, now.profile}};
    roster_enrol(roster, AFTER);
    if (base.profile) {
        roster_enrol(roster, BEFORE);
        match_by_name(roster);
        match_comms(identities);
    }
    if (series_exists(base) && series_exists(now))
        match_renames(roster, (metric_id[]){base.metric, now.metric});
    qualify_namesakes(roster);
    return identities;
}

void identities_free(struct identities *identities)
{
    if (identities)
        roster_free(&identities->roster);
    free(identities);
}

struct identity identity_of(const struct identities *identities, enum side side, module_id module,
                            function_id function)
{
    const struct roster *roster = &identities->roster;
    const struct member *member = &roster->members.items[roster_member(roster, side, module, function)],
                        *speaker = speaker_of(roster, member);
    return (struct identity){roster_text(roster, speaker->name),
                             roster_text(roster, roster_successor(roster, speaker->module)),
                             roster_text(roster, roster_successor(roster, speaker->file)),
                             roster_text(roster, speaker->qualifier), member->is_renamed};
}

const char *identity_of_place(const struct identities *identities, const char *name)
{
    const struct roster *roster = &identities->roster;
    const string_id id = string_find(&roster->strings, name);
    return id && id < roster->places.count ? roster_text(roster, roster_successor(roster, id)) : name;
}

const char *identity_of_comm(const struct identities *identities, const char *comm)
{
    return identities->comms[BEFORE] && text_equal(comm, identities->comms[BEFORE]) ? identities->comms[AFTER]
                                                                                    : comm;
}
