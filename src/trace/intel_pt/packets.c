#include "trace/intel_pt/packets.h"

#include <intel-pt.h>

#include "base/text.h"
#include "trace/intel_pt/trace_clock.h"

#define PSB_PACKET "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
#define OVF_PACKET "\x02\xf3"
enum { PSB_BYTES = sizeof PSB_PACKET - 1 };

/* A FUP packet holds an address, and the packets before it say what for. */
enum fup_meaning { FUP_INTERRUPT, FUP_ABORT, FUP_POSITION, FUP_IGNORED };

struct pt_reader {
    const struct pt_piece *next_piece, *end_piece;
    uint64_t reference_tsc;
    bool lacks_start;   /* and has not said so yet */
    byte_vector window; /* a piece, after what was left of the one before */
    size_t offset;
    struct pt_packet_decoder *decoder; /* over the window, at `offset`; NULL while looking for a PSB packet */

    struct pt_errata errata;
    struct pt_signal ahead; /* read to judge the one before it, if `is_ahead` */
    bool is_ahead;

    struct pt_clock clock;
    uint64_t last_ip;
    bool is_32_bit;
    enum fup_meaning fup_meaning;
    bool in_status;           /* between PSB and PSBEND, where packets tell the state and not a change */
    uint64_t status_ip;       /* 0: tracing is off */
    uint64_t repeat_until_ns; /* snapshots overlap: up to this time, this one repeats the last */
};

/* A stream that is whole begins with a PSB packet, perhaps after padding. */
static bool begins_whole(struct bytes data)
{
    size_t start = 0;
    while (start < data.size && data.data[start] == 0)
        start++;
    return memcmp(data.data + start, PSB_PACKET, MIN(data.size - start, PSB_BYTES)) == 0;
}

/* None for a processor that libipt does not know. */
static struct pt_errata errata_of(const char *cpu_id)
{
    static const char vendor[] = "GenuineIntel";
    struct pt_errata errata = {0};
    if (!text_starts_with(cpu_id, vendor))
        return errata;
    unsigned long numbers[3] = {0};
    char *at = (char *)cpu_id + strlen(vendor);
    for (size_t i = 0; i < COUNT_OF(numbers) && *at == ','; i++)
        numbers[i] = strtoul(at + 1, &at, 10);
    const struct pt_cpu cpu = {pcv_intel, (uint16_t)numbers[0], (uint8_t)numbers[1], (uint8_t)numbers[2]};
    return pt_cpu_errata(&errata, &cpu) == 0 ? errata : (struct pt_errata){0};
}

struct pt_reader *pt_reader_new(const struct pt_setup *setup, const struct pt_piece *pieces, size_t count)
{
    struct pt_reader *reader = memory_new(1, sizeof *reader);
    *reader = (struct pt_reader){.next_piece = pieces,
                                 .end_piece = pieces + count,
                                 .errata = errata_of(setup->cpu_id),
                                 .clock.setup = setup};
    reader->lacks_start = count > 0 && !setup->is_snapshot && !begins_whole(pieces->data);
    return reader;
}

static void drop_decoder(struct pt_reader *reader)
{
    pt_pkt_free_decoder(reader->decoder);
    reader->decoder = NULL;
}

void pt_reader_free(struct pt_reader *reader)
{
    if (!reader)
        return;
    drop_decoder(reader);
    vector_free(&reader->window);
    free(reader);
}

/* ---- Bytes ---- */

static void start_decoder(struct pt_reader *reader)
{
    struct pt_config config;
    pt_config_init(&config);
    config.begin = reader->window.items;
    config.end = config.begin + reader->window.count;
    reader->decoder = pt_pkt_alloc_decoder(&config);
    if (!reader->decoder)
        memory_exhausted();
    pt_pkt_sync_set(reader->decoder, reader->offset);
}

static bool synchronise(struct pt_reader *reader)
{
    const size_t left = reader->window.count - reader->offset;
    const uint8_t *found =
        left ? memmem(reader->window.items + reader->offset, left, PSB_PACKET, PSB_BYTES) : NULL;
    reader->offset =
        found ? (size_t)(found - reader->window.items) : reader->window.count - MIN(left, PSB_BYTES - 1);
    if (found)
        start_decoder(reader);
    return found != NULL;
}

/* Whether the piece goes on from the last. */
static bool load_piece(struct pt_reader *reader)
{
    const struct pt_piece *piece = reader->next_piece++;
    const bool stays_in_step = reader->decoder && !piece->follows_gap;
    drop_decoder(reader);
    const size_t left = piece->follows_gap ? 0 : reader->window.count - reader->offset;
    if (left)
        memmove(reader->window.items, reader->window.items + reader->offset, left);
    reader->window.count = left;
    reader->offset = 0;
    vector_append(&reader->window, piece->data.data, piece->data.size);
    reader->reference_tsc = piece->reference_tsc;
    if (stays_in_step)
        start_decoder(reader);
    if (piece->follows_gap && reader->clock.setup->is_snapshot)
        reader->repeat_until_ns = reader->clock.time_ns;
    return !piece->follows_gap;
}

/* SKD007: an OVF packet may follow the first byte of a longer CYC, which then seems to end with OVF's first.
 */
static bool cuts_into_overflow(const struct pt_reader *reader, const struct pt_packet *packet)
{
    return reader->errata.skd007 && packet->type == ppt_cyc && packet->size == 2 &&
           reader->offset < reader->window.count &&
           memcmp(reader->window.items + reader->offset - 1, OVF_PACKET, sizeof OVF_PACKET - 1) == 0;
}

/* False if there is something else to tell, which is then in `*trouble`. */
static bool next_packet(struct pt_reader *reader, struct pt_packet *packet, enum signal_kind *trouble)
{
    if (reader->lacks_start) {
        reader->lacks_start = false;
        *trouble = SIGNAL_GAP;
        return false;
    }
    for (;;) {
        const int size = reader->decoder || synchronise(reader)
                             ? pt_pkt_next(reader->decoder, packet, sizeof *packet)
                             : -pte_eos;
        if (size > 0) {
            reader->offset += (size_t)size;
            if (!cuts_into_overflow(reader, packet))
                return true;
            pt_pkt_sync_set(reader->decoder, --reader->offset);
            continue;
        }
        if (size != -pte_eos) {
            drop_decoder(reader);
            reader->offset++;
            *trouble = SIGNAL_DAMAGE;
            return false;
        }
        *trouble = reader->next_piece == reader->end_piece ? SIGNAL_END : SIGNAL_GAP;
        if (*trouble == SIGNAL_END || !load_piece(reader))
            return false;
    }
}

/* ---- Packets ---- */

/* An address is sent as the bytes in which it differs from the last. 0 if it is suppressed. */
static uint64_t expand_ip(struct pt_reader *reader, const struct pt_packet_ip *packet)
{
    const uint64_t low_48 = (UINT64_C(1) << 48) - 1;
    uint64_t high = 0;
    switch (packet->ipc) {
    case pt_ipc_suppressed:
        return 0;
    case pt_ipc_update_16:
        high = reader->last_ip & ~(uint64_t)UINT16_MAX;
        break;
    case pt_ipc_update_32:
        high = reader->last_ip & ~(uint64_t)UINT32_MAX;
        break;
    case pt_ipc_update_48:
        high = reader->last_ip & ~low_48;
        break;
    case pt_ipc_sext_48:
        high = packet->ip >> 47 ? ~low_48 : 0;
        break;
    case pt_ipc_full:
        break;
    }
    return reader->last_ip = high | packet->ip;
}

static void note_state(struct pt_reader *reader, const struct pt_packet *packet)
{
    const struct pt_packet_mode *mode = &packet->payload.mode;
    switch (packet->type) {
    case ppt_cyc:
        pt_clock_cyc(&reader->clock, packet->payload.cyc.value);
        break;
    case ppt_mtc:
        pt_clock_mtc(&reader->clock, packet->payload.mtc.ctc);
        break;
    case ppt_tsc:
        pt_clock_tsc(&reader->clock, packet->payload.tsc.tsc, reader->reference_tsc);
        break;
    case ppt_tma:
        pt_clock_tma(&reader->clock, packet->payload.tma.ctc, packet->payload.tma.fc);
        break;
    case ppt_cbr:
        pt_clock_cbr(&reader->clock, packet->payload.cbr.ratio);
        break;
    case ppt_psb:
        reader->in_status = true;
        reader->last_ip = reader->status_ip = 0;
        reader->fup_meaning = FUP_INTERRUPT;
        break;
    case ppt_mode:
        if (mode->leaf == pt_mol_exec)
            reader->is_32_bit = !mode->bits.exec.csl;
        else if (!reader->in_status)
            reader->fup_meaning = mode->bits.tsx.abrt ? FUP_ABORT : FUP_IGNORED;
        break;
    case ppt_ptw:
    case ppt_exstop:
        if (packet->type == ppt_ptw ? packet->payload.ptw.ip : packet->payload.exstop.ip)
            reader->fup_meaning = FUP_IGNORED;
        break;
    default:
        break;
    }
}

static bool translate_fup(struct pt_reader *reader, const struct pt_packet *packet, struct pt_signal *signal)
{
    const enum fup_meaning meaning = reader->fup_meaning;
    reader->fup_meaning = FUP_INTERRUPT;
    signal->ip = expand_ip(reader, &packet->payload.ip);
    if (reader->in_status)
        reader->status_ip = signal->ip;
    signal->is_abort = meaning == FUP_ABORT;
    signal->kind = meaning == FUP_POSITION ? SIGNAL_POSITION : SIGNAL_INTERRUPT;
    return !reader->in_status && meaning != FUP_IGNORED && signal->ip;
}

/* Whether the packet makes a signal. */
static bool translate(struct pt_reader *reader, const struct pt_packet *packet, struct pt_signal *signal)
{
    switch (packet->type) {
    case ppt_tnt_8:
    case ppt_tnt_64:
        reader->fup_meaning = FUP_INTERRUPT; /* SKD010: the one after an overflow may never have come */
        signal->kind = SIGNAL_OUTCOMES;
        signal->outcomes = packet->payload.tnt.payload;
        signal->outcome_count = packet->payload.tnt.bit_size;
        return signal->outcome_count > 0;
    case ppt_tip:
    case ppt_tip_pge:
    case ppt_tip_pgd:
        signal->kind = packet->type == ppt_tip       ? SIGNAL_TARGET
                       : packet->type == ppt_tip_pge ? SIGNAL_START
                                                     : SIGNAL_STOP;
        signal->ip = expand_ip(reader, &packet->payload.ip);
        reader->fup_meaning = FUP_INTERRUPT;
        return true;
    case ppt_fup:
        return translate_fup(reader, packet, signal);
    case ppt_psbend: /* only now is the time known */
        reader->in_status = false;
        if (reader->clock.time_ns > reader->repeat_until_ns)
            reader->repeat_until_ns = 0;
        signal->kind = SIGNAL_POSITION;
        signal->ip = reader->status_ip;
        return signal->ip != 0;
    case ppt_ovf:
        reader->in_status = false;
        reader->fup_meaning = FUP_POSITION;
        signal->kind = SIGNAL_OVERFLOW;
        return true;
    default:
        note_state(reader, packet);
        return false;
    }
}

static void read_signal(struct pt_reader *reader, struct pt_signal *signal)
{
    signal->is_abort = false;
    signal->abort_ip = 0;
    struct pt_packet packet;
    while (next_packet(reader, &packet, &signal->kind) &&
           (!translate(reader, &packet, signal) || reader->repeat_until_ns))
        continue;
    signal->is_32_bit = reader->is_32_bit;
    signal->time_ns = reader->clock.time_ns;
    signal->cycles = reader->clock.cycles;
}

/*
 * BDM70 and APL12: a position may be given, in PSB+ or after an overflow, though tracing has yet to start.
 * BDM64: the target of a branch may be false if a transaction aborts right after it.
 */
void pt_reader_next(struct pt_reader *reader, struct pt_signal *signal)
{
    if (reader->is_ahead)
        *signal = reader->ahead;
    else
        read_signal(reader, signal);
    reader->is_ahead = signal->kind == SIGNAL_POSITION
                           ? reader->errata.bdm70 || reader->errata.apl12
                           : signal->kind == SIGNAL_TARGET && reader->errata.bdm64;
    if (!reader->is_ahead)
        return;
    read_signal(reader, &reader->ahead);
    if (signal->kind == SIGNAL_TARGET) {
        signal->abort_ip = reader->ahead.is_abort ? reader->ahead.ip : 0;
    } else if (reader->ahead.kind == SIGNAL_START) {
        *signal = reader->ahead;
        reader->is_ahead = false;
    }
}
