/* The length of an x86 instruction, and what it does to the flow of control. */
#pragma once

#include "arch/instruction.h"

struct flow_decoder;

struct flow_decoder *flow_decoder_new(bool is_32_bit);
void flow_decoder_free(struct flow_decoder *decoder);

/* Its size is 0 if the bytes are no instruction. It tells no links, and takes traps for plain instructions.
 */
struct instruction flow_decode(struct flow_decoder *decoder, struct bytes code);
