#include "resolve/leaf/caller.h"

#include "resolve/leaf/function_code.h"

/* How many tail calls are followed from each callee, in search of a second way to the leaf. */
enum { MAX_TAIL_CALLS = 16 };

/* What is known of a location. From LEAF_STUDIED up, the rest is its frame_state. */
enum { LEAF_UNSEEN, LEAF_UNREADABLE, LEAF_READABLE, LEAF_STUDIED };

struct known_answer {
    struct code_address link;       /* the link register minus one, or zero */
    location_id leaf, first_caller; /* the key ends here */
    struct leaf_caller answer;
};

struct known_code {
    const struct binary *binary; /* the key; many modules may share one */
    struct leaf_code *code;
};

struct leaf_finder {
    struct locator *locator;
    TABLE(struct known_code) codes;
    byte_vector leaves; /* by location */
    TABLE(struct known_answer) answers;
};

/* An address in a binary whose code can be read; otherwise `code` is NULL. */
struct place {
    struct leaf_code *code;
    module_id module;
    uint64_t elf_vaddr;
};

static const struct leaf_caller not_needed = {LEAF_NOT_NEEDED}, unproven = {LEAF_UNPROVEN};

struct leaf_finder *leaf_finder_new(struct locator *locator)
{
    struct leaf_finder *finder = memory_new(1, sizeof *finder);
    finder->locator = locator;
    return finder;
}

void leaf_finder_free(struct leaf_finder *finder)
{
    if (!finder)
        return;
    vector_each (known, &finder->codes)
        leaf_code_free(known->code);
    table_free(&finder->codes);
    vector_free(&finder->leaves);
    table_free(&finder->answers);
    free(finder);
}

static struct leaf_code *code_of(struct leaf_finder *finder, struct code_map *map, module_id module)
{
    struct binary *binary = modules_binary(map->modules, module);
    const size_t known = finder->codes.count;
    const uint32_t id = table_intern(&finder->codes, &(struct known_code){binary}, sizeof(struct binary *));
    if (id == known)
        finder->codes.items[id].code = leaf_code_new(binary);
    return finder->codes.items[id].code;
}

static struct place place_of(struct leaf_finder *finder, struct code_map *map, struct code_address address)
{
    struct place place = {.code = code_of(finder, map, address.module), .module = address.module};
    if (!place.code || !binary_vaddr_of_offset(place.code->reader->binary, address.offset, &place.elf_vaddr))
        return (struct place){0};
    return place;
}

/* The start of the function that holds a place; 0 if no symbol does. */
static uint64_t function_start(struct place place)
{
    const struct symbol *symbol =
        place.code ? binary_symbol_at(place.code->reader->binary, place.elf_vaddr) : NULL;
    return symbol ? symbol->elf_vaddr : 0;
}

static struct code_address address_of(const struct leaf_finder *finder, location_id location)
{
    return location == NO_ID ? (struct code_address){0} : located_at(finder->locator, location);
}

static struct leaf_caller inject(struct leaf_finder *finder, struct place beside, uint64_t elf_vaddr,
                                 enum location_kind kind)
{
    uint64_t offset;
    if (!binary_offset_of_vaddr(beside.code->reader->binary, elf_vaddr, &offset))
        return unproven;
    return (struct leaf_caller){LEAF_INJECTED,
                                modules_locate(finder->locator->modules, beside.module, offset, kind)};
}

/* ---- Proof by the link register ---- */

static enum leaf_verdict judge_link_register(struct leaf_finder *finder, struct code_map *map,
                                             const struct known_answer *query)
{
    const struct code_address first_caller = address_of(finder, query->first_caller);
    const struct place leaf = place_of(finder, map, address_of(finder, query->leaf)),
                       site = place_of(finder, map, query->link);
    if (!site.code || !binary_code(site.code->reader->binary, site.elf_vaddr).size)
        return query->link.module == NO_MODULE ? LEAF_UNPROVEN : LEAF_INJECTED;

    /* Hand-written code can have a table that is silent on its frame, so the register is checked too. */
    uint64_t target = 0;
    const enum instruction_kind call =
        code_reader_call_before(site.code->reader, site.elf_vaddr + 1, &target);
    if (call != INSTRUCTION_CALL)
        return call == INSTRUCTION_INDIRECT_CALL ? LEAF_INJECTED : LEAF_UNPROVEN;
    const uint64_t leaf_start = function_start(leaf);
    const bool is_near = site.module == leaf.module && leaf_start;
    const bool is_within_leaf = is_near && function_start(site) == leaf_start;
    const bool calls_leaf = is_near && target == leaf_start;
    if (is_within_leaf && !calls_leaf)
        return LEAF_UNPROVEN; /* left over from a call that the leaf made */
    if (calls_leaf && !is_within_leaf && memcmp(&query->link, &first_caller, sizeof query->link) == 0)
        return LEAF_NOT_NEEDED;
    return LEAF_INJECTED;
}

/* ---- Proof by the call that made the newest frame ---- */

static bool jumps_to(struct leaf_code *code, uint64_t from, uint64_t wanted, int *budget)
{
    const struct survey *survey = leaf_code_survey(code, from);
    if (!survey)
        return false;
    const struct branch *exits = survey->exits.items;
    for (size_t i = 0, count = survey->exits.count; i < count; i++) {
        const bool is_repeat = i > 0 && exits[i].target == exits[i - 1].target;
        if (!is_repeat &&
            (exits[i].target == wanted || --*budget < 0 || jumps_to(code, exits[i].target, wanted, budget)))
            return true;
    }
    return false;
}

/* Whether some other call of the owner's may have ended in the leaf as well. */
static bool has_other_way(struct leaf_code *code, struct survey owner, uint64_t leaf_start)
{
    if (owner.calls_indirectly)
        return true;
    vector_each (call, &owner.calls) {
        int budget = MAX_TAIL_CALLS;
        if (call->target != leaf_start && jumps_to(code, call->target, leaf_start, &budget))
            return true;
    }
    return false;
}

static struct leaf_caller from_call(struct leaf_finder *finder, struct place leaf, struct place caller)
{
    uint64_t start = 0;
    if (!caller.code ||
        code_reader_call_before(caller.code->reader, caller.elf_vaddr + 1, &start) != INSTRUCTION_CALL)
        return unproven;
    /* A function that leaves by a jump hands its return address on, and the frame may be anyone's. */
    const struct survey *owner = leaf_code_survey(caller.code, start);
    if (!owner || !owner->links_frame || owner->start != start || owner->may_leave_by_jump)
        return unproven;

    const uint64_t leaf_start = leaf.module == caller.module ? function_start(leaf) : 0;
    uint64_t site = 0;
    const unsigned sites = leaf_start ? survey_calls_to(owner, leaf_start, &site) : 0;
    if (leaf_start == start && sites == 0)
        return not_needed; /* the frame is the leaf's own after all */
    if (sites == 1 && !has_other_way(caller.code, *owner, leaf_start))
        return inject(finder, caller, site, LOCATION_CODE);
    return inject(finder, caller, start, LOCATION_FUNCTION);
}

/* ---- The caches ---- */

static uint8_t study_leaf(struct leaf_finder *finder, struct code_map *map, location_id location,
                          bool wants_state)
{
    vector_extend(&finder->leaves, (size_t)location + 1);
    uint8_t *known = &finder->leaves.items[location];
    if (*known == LEAF_UNSEEN || (*known == LEAF_READABLE && wants_state)) {
        const struct place leaf = place_of(finder, map, address_of(finder, location));
        *known = !leaf.code     ? LEAF_UNREADABLE
                 : !wants_state ? LEAF_READABLE
                                : LEAF_STUDIED + leaf_code_frame_state(leaf.code, leaf.elf_vaddr);
    }
    return *known;
}

static struct leaf_caller work_out(struct leaf_finder *finder, struct code_map *map,
                                   const struct known_answer *query, bool has_link)
{
    if (!has_link)
        return from_call(finder, place_of(finder, map, address_of(finder, query->leaf)),
                         place_of(finder, map, address_of(finder, query->first_caller)));
    const enum leaf_verdict verdict = judge_link_register(finder, map, query);
    return (struct leaf_caller){verdict,
                                verdict == LEAF_INJECTED ? locate(finder->locator, query->link) : NO_ID};
}

struct leaf_caller leaf_caller_find(struct leaf_finder *finder, struct code_map *code,
                                    const struct leaf_query *query)
{
    /* With no caller and no register to reason from, the leaf's code is not worth reading. */
    const bool has_evidence = query->first_caller != NO_ID || query->state;
    const uint8_t leaf = study_leaf(finder, code, query->leaf, has_evidence);
    if (leaf == LEAF_UNREADABLE || (has_evidence && leaf == LEAF_STUDIED + FRAME_LINKED))
        return not_needed;
    if (!has_evidence || leaf == LEAF_STUDIED + FRAME_CLOBBERED)
        return unproven;

    struct known_answer wanted = {.leaf = query->leaf, .first_caller = query->first_caller};
    bool has_link = leaf == LEAF_STUDIED + FRAME_BARE && query->state;
    if (has_link) {
        const struct arch *arch = code_of(finder, code, address_of(finder, query->leaf).module)->reader->arch;
        uint64_t link = 0;
        if ((has_link = user_register(query->state, arch->perf_index[arch->link_register], &link)))
            wanted.link = code_find(code, (link & arch->address_mask) - 1);
    }
    const size_t known = finder->answers.count;
    const uint32_t id =
        table_intern(&finder->answers, &wanted, KEY_THROUGH(struct known_answer, first_caller));
    if (id == known)
        finder->answers.items[id].answer = work_out(finder, code, &wanted, has_link);
    return finder->answers.items[id].answer;
}
