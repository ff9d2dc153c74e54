"""Reads listings of instructions: perfconv's, and those of objdump and perf annotate that they must equal."""

import re
from collections import namedtuple

Row = namedtuple("Row", "total self address is_target text remark")
ROW = re.compile(r" *\S+  +(\S+(?: [mun]?s)?)  +\S+  +(\S+(?: [mun]?s)?)  +([0-9a-f]+)    ([> ]) (.*)")

NUMBER = re.compile(r"-?(0x[0-9a-f]+|0|[1-9]\d*)")
# Two names for one instruction.
ALIASES = {"b.hs": "b.cs", "b.lo": "b.cc", "sal": "shl"}


def parse_listings(text):
    """{heading up to its address: [a Row, or the text of any other line]}. Costs are weights."""
    listings = {}
    for block in text.split("\n\n")[1:]:
        heading, *lines = block.rstrip("\n").split("\n")
        rows = listings[re.sub(r"( at [0-9a-f]+)?: \S+ total, \S+ self$", "", heading)] = []
        for line in lines:
            if match := ROW.fullmatch(line):
                total, own = (0 if cell == "." else int(cell) for cell in match.group(1, 2))
                instruction, _, remark = match[5].partition("  ; ")
                rows.append(Row(total, own, int(match[3], 16), match[4] == ">", instruction, remark))
            elif not line.endswith("Address  Instruction"):
                rows.append(line.strip())
    return listings


def instructions(rows):
    return [row for row in rows if isinstance(row, Row)]


def parse_objdump(text):
    """{address: instruction} of objdump -d --no-show-raw-insn, with targets spelled as numbers are."""
    rows = re.findall(r"^ *([0-9a-f]+):\t(.*?)(?: +# .*|\s+//.*)?$", text, re.M)
    return {int(address, 16): re.sub(r"([0-9a-f]+) <.*>$", r"0x\1", body) for address, body in rows}


def parse_annotate(text):
    """{address: samples} of perf annotate --stdio -n."""
    rows = re.findall(r"^ +([1-9]\d*) +: +([0-9a-f]+):", text, re.M)
    return {int(address, 16): int(samples) for samples, address in rows}


def gist(instruction):
    """What two disassemblers agree on: the operation but for its size, the registers, and the low bits of the
    constants but for 0 and 1, which may go unsaid. Padding is padding."""
    if re.search(r"\bnop|xchg +%ax, ?%ax", instruction):
        return ("nop",)
    operation, *operands = re.findall(r"-?[\w.%]+", instruction)
    numbers = [int(word, 0) & 0xff for word in operands if NUMBER.fullmatch(word)]
    return (re.sub(r"(?<=\w\w)[bwlq]+$", "", ALIASES.get(operation, operation)),
            [word for word in operands if not NUMBER.fullmatch(word)], [n for n in numbers if n > 1])
