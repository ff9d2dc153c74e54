"""Builds what simpleperf adds to a recording."""

import struct

from perf_data import KERNEL, MODE_KERNEL, TRACEPOINT, USER, Event, Recording, terminated
from pprof_file import field

KERNEL_FILE, MODULE_FILE, ELF_FILE, DEX_FILE = range(4)
TEXT, MODULE = 2**64 - 0x100000, 2**64 - 0x200000

# Path, kind, lowest address, the offset of that, and symbols as (address, size, name).
FILES = [
    ("[kernel.kallsyms]", KERNEL_FILE, 0, None, [(TEXT, 0x10, "schedule")]),
    ("/vendor/touch.ko", MODULE_FILE, 0x40, 0x140, [(0x40, 0x10, "on_touch")]),
    ("/system/libfoo.so", ELF_FILE, 0x5000, 0x2000,
     [(0x5100, 0x10, "_ZN3foo3barEv"), (0x5000, 0x10, "first")]),
    ("/data/app.vdex", DEX_FILE, 0, None, [(0x100, 0x10, "App.interpreted")]),
    ("cache:0-99", ELF_FILE, 0, 0, [(0x30100, 0x10, "App.compiled")]),
]
CHAIN = [KERNEL, MODULE + 0x144, TEXT + 4, USER, 0x10104, 0x30104, 0x20104, 0x10204]
STACK = ("[libfoo.so]", "App.interpreted", "App.compiled_[j]", "foo::bar", "schedule_[k]", "on_touch_[k]")


def plain_entry(path, kind, lowest, offset, symbols):
    return (path.encode() + b"\0" + struct.pack("<IQI", kind, lowest, len(symbols))
            + b"".join(struct.pack("<QI", address, size) + name.encode() + b"\0" for address, size,
                       name in symbols)
            + (bytes(4) if kind == DEX_FILE else b"" if offset is None else struct.pack("<Q", offset)))


def packed_entry(path, kind, lowest, offset, symbols):
    return (field(1, path.encode()) + field(2, kind) + field(3, lowest)
            + b"".join(field(4, field(1, address) + field(2, size) + field(3, name.encode()))
                       for address, size, name in symbols)
            + (b"" if offset is None else field(6 if kind == ELF_FILE else 7, field(1, offset))))


def android(files=FILES, packed=False, off_cpu=False):
    """With a clock, a tracepoint, and the maps for CHAIN."""
    recording = Recording(Event(""), Event("", TRACEPOINT, 47), arch="aarch64")
    entries = [(packed_entry if packed else plain_entry)(*file) for file in files]
    recording.features[132 if packed else 128] = b"".join(struct.pack("<I", len(entry)) + entry
                                                          for entry in entries)
    recording.features[129] = "\0".join(("event_type_info", "sched:sched_switch,2,47\ncpu-clock,1,0",
                                         "trace_offcpu",
                                         str(off_cpu).lower(), "")).encode()
    recording.kernel_mmap(0, 2**64 - 1, "[kernel.kallsyms]")
    recording.mmap(MODULE, 0x1000, "/vendor/touch.ko", mode=MODE_KERNEL)
    recording.mmap(0x10000, 0x1000, "/system/libfoo.so", offset=0x2000, build_id=b"\1" * 20)
    for start, protection, path in ((0x20000, 1, "/data/app.vdex"), (0x30000, 0x4004, "cache:0-99")):
        body = recording.words([start, 0x1000, 0, 0, 0, 0]) + recording.pack("II", protection, 2)
        recording.sideband(10, body + terminated(path), 2, names_thread=True)
    return recording


def add_split(recording, record, piece_size=65000):
    for at in range(0, len(record), piece_size):
        recording.add(32772, record[at:at + piece_size])
    recording.add(32773)


def kernel_symbols(text):
    size = 12 + len(text)
    return struct.pack("<IHHI", 32769, size >> 16, size & 0xffff, len(text)) + text
