/*
 * What pprof's writer and reader agree on beyond the schema.
 *
 * A protobuf message is its fields end to end. So samples and locations, which outnumber all else, are framed
 * here and pass one at a time, while protobuf-c packs the rest and unpacks everything.
 */
#pragma once

#include "base/varint.h"
#include "profile.pb-c.h"

/* A field's number and wire type, as they precede its content. */
#define LENGTH_TAG(number) ((number) << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)

/* Of a Profile. */
enum { FIELD_SAMPLE = 2, FIELD_MAPPING, FIELD_LOCATION, FIELD_FUNCTION, FIELD_STRING };
enum { FIELD_PERIOD = 12, FIELD_COMMENT };

enum { SAMPLE_FIELD_LOCATIONS = 1, SAMPLE_FIELD_VALUES, SAMPLE_FIELD_MARKS = 1000 };
enum {
    LOCATION_FIELD_ID = 1,
    LOCATION_FIELD_MAPPING,
    LOCATION_FIELD_ADDRESS,
    LOCATION_FIELD_LINE,
    LOCATION_FIELD_IS_FUNCTION = 1000
};
enum { LINE_FIELD_FUNCTION = 1, LINE_FIELD_NUMBER };

#define BASE_LABEL "pprof::base"

/* The labels that have a place of their own in a profile. */
enum label_key {
    LABEL_PID,
    LABEL_TID,
    LABEL_COMM,
    LABEL_PROCESS, /* left out when it equals the comm */
    LABEL_BASE,
    LABEL_PID_REUSE, /* left out when it is 0 */
    /* The rest is written only with --timestamps. */
    LABEL_TIME,
    LABEL_CPU,
    LABEL_STOP,
    LABEL_LOST,     /* marks a sample, of no value, that stands for a `struct loss` */
    LABEL_CALL_END, /* likewise for a `struct call`; its counts follow, slot by slot */
    LABEL_INSTRUCTIONS,
    LABEL_CYCLES,
    LABEL_BRANCHES,
    LABEL_KEY_COUNT,
};

static inline const char *label_key_text(enum label_key key)
{
    static const char *const texts[LABEL_KEY_COUNT] = {
        [LABEL_PID] = "pid",
        [LABEL_TID] = "tid",
        [LABEL_COMM] = "comm",
        [LABEL_PROCESS] = "process",
        [LABEL_BASE] = BASE_LABEL,
        [LABEL_PID_REUSE] = "pid_reuse",
        [LABEL_TIME] = "time_ns",
        [LABEL_CPU] = "cpu",
        [LABEL_STOP] = "stop_ns",
        [LABEL_LOST] = "lost",
        [LABEL_CALL_END] = "call_end_ns",
        [LABEL_INSTRUCTIONS] = "call_instructions",
        [LABEL_CYCLES] = "call_cycles",
        [LABEL_BRANCHES] = "call_branches",
    };
    return texts[key];
}

/* The column that counts the samples of the default metric; "NAME_samples" does so for the metric NAME. */
#define SAMPLES_COLUMN "samples"

/*
 * pprof takes a name that equals its system name for C++, and strips its brackets: "<module> (a.py:3)" would
 * become a blank. So such a system name is left out of the file, and put back on reading. Only a placeholder,
 * in square brackets, has none by right.
 */
static inline bool pprof_would_strip(const char *name)
{
    return name[0] != '[' && strpbrk(name, "<(");
}

/* Zero is every number's default, and is left out. */
static inline void number_append(byte_vector *out, unsigned field, uint64_t number)
{
    if (!number)
        return;
    varint_append(out, field << 3 | PROTOBUF_C_WIRE_TYPE_VARINT);
    varint_append(out, number);
}

/* These four are for fields below 16, whose tag is one byte. Those that put return the end of what they
 * wrote. */

static inline size_t nested_size(size_t length)
{
    return 1 + varint_size(length) + length;
}

ALWAYS_INLINE uint8_t *header_put(uint8_t *at, unsigned field, size_t length)
{
    *at = (uint8_t)LENGTH_TAG(field);
    return varint_put(at + 1, length);
}

ALWAYS_INLINE uint8_t *fields_put(uint8_t *at, const byte_vector *fields)
{
    return fields->count ? mempcpy(at, fields->items, fields->count) : at;
}

static inline void nested_append(byte_vector *out, unsigned field, const byte_vector *message)
{
    vector_reserve(out, nested_size(message->count));
    fields_put(header_put(out->items + out->count, field, message->count), message);
    out->count += nested_size(message->count);
}

static inline void message_append(byte_vector *out, const ProtobufCMessage *message)
{
    const size_t size = protobuf_c_message_get_packed_size(message);
    vector_reserve(out, size);
    out->count += protobuf_c_message_pack(message, out->items + out->count);
}
