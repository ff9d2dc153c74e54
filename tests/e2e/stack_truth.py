"""Stacks that are known by construction, and recordings of the programs that have them."""

import json
import lzma
import struct
from collections import Counter

import perf_data
from harness import FIXTURES, Case

# For each sampled program of fixtures/emulated: perf's name for its processor.
EMULATED = {"arm": "armv7l", "riscv64": "riscv64", "arm64-clang": "aarch64"}

# The calls that can be in progress in fixtures/emulated/calls.c, from `work` down.
WORK_STACKS = {
    ("work",), ("work", "jumper"), ("work", "jumper", "leaf"), ("work", "framed"), ("work", "framed", "leaf"),
    ("work", "sized"), ("work", "sized", "framed"), ("work", "sized", "framed", "leaf"),
    *(("work",) + ("recurse",) * depth for depth in range(1, 5)),
}


def emulated_samples(name):
    samples = json.loads(lzma.decompress((FIXTURES / f"emulated/{name}.json.xz").read_bytes()))
    return [(sample["registers"], bytes.fromhex(sample["stack"])) for sample in samples]


def code_segment(path):
    """The address, size and file offset of a little-endian ELF file's code."""
    image = path.read_bytes()
    if image[4] == 2:
        table, entry_size, count = struct.unpack_from("<Q14xHH", image, 32)
        segments = (struct.unpack_from("<IIQQ8xQ", image, table + i * entry_size) for i in range(count))
        return next((start, size, offset) for kind, flags, offset, start, size in segments
                    if kind & flags & 1)
    table, entry_size, count = struct.unpack_from("<I10xHH", image, 28)
    segments = (struct.unpack_from("<III4xI4xI", image, table + i * entry_size) for i in range(count))
    return next((start, size, offset) for kind, offset, start, size, flags in segments
                if kind == 1 and flags & 1)


def recording_of(program, arch, **event):
    recording = perf_data.Recording(perf_data.Event(**event), arch=arch)
    start, size, offset = code_segment(program)
    recording.mmap(start, size, str(program), offset=offset)
    return recording


def stack_recording(program, arch, register_count):
    """As --call-graph dwarf makes it."""
    return recording_of(program, arch, regs_mask=2**register_count - 1,
                        fields=perf_data.USUAL_FIELDS | perf_data.REGS_USER | perf_data.STACK_USER,
                        flags=("sample_id_all", "exclude_callchain_user"))


class StackCase(Case):
    def user_stacks(self, *arguments):
        """Samples by stack, root first, without kernel frames. Inline frames end in _[i]."""
        stacks = Counter()
        options = ("--group", "none", "--weight", "samples", "--annotate")
        for stack, count in self.folded(*options, *arguments).items():
            stacks[tuple(frame for frame in stack if not frame.endswith("_[k]"))] += count
        return stacks

    def stacks_below(self, root, *arguments):
        """The same from `root` down, for the stacks that hold it."""
        stacks = Counter()
        for stack, count in self.user_stacks(*arguments).items():
            if root in stack:
                stacks[stack[stack.index(root):]] += count
        return stacks

    def alpha(self, arch, name, *arguments):
        """The stacks of a recording in fixtures/arm64 or fixtures/s390x, and those of them that cannot be."""
        folder = FIXTURES / arch
        stacks = self.user_stacks("--symfs", folder / "symfs", folder / f"{name}.data", *arguments)
        possible = {tuple(line.split(";")) for line in (folder / "truth.folded").read_text().split()}
        return stacks, Counter({stack: count for stack, count in stacks.items() if stack not in possible})

    def build(self, source, *flags, compiler="gcc"):
        self.command(compiler, "-O2", "-g", *flags, FIXTURES / source, "-o", "app")
