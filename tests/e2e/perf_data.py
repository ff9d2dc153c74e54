"""Builds perf.data recordings, so that a test knows the right answer by construction.

    recording = Recording()                    # one cpu-clock event; or Recording(Event(...), Event(...))
    recording.comm("app")
    recording.mmap(0x1000, 0x1000, "/bin/app")
    recording.sample([USER, 0x1100, 0x1200], period=5)
    recording.write(folder / "perf.data")      # or .as_file() and .as_pipe(), which give bytes

Every record takes the keywords pid (default 100), tid (the pid), cpu, event (the first), and time, which by
default is a microsecond after that of the record before. time=0 is what perf synthesizes.
"""

import struct
from dataclasses import dataclass

# Markers in call chains
KERNEL, USER, USER_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
# CPU modes
MODE_KERNEL, MODE_USER = 1, 2
# Event types
HARDWARE, SOFTWARE, TRACEPOINT = 0, 1, 2
# Sample fields
(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER,
 WEIGHT, DATA_SRC, IDENTIFIER) = (1 << bit for bit in range(17))
CGROUP = 1 << 21
USUAL_FIELDS = IDENTIFIER | IP | TID | TIME | CPU | PERIOD | CALLCHAIN
# Read formats and branch types
READ_TIME_ENABLED, READ_TIME_RUNNING, READ_ID, READ_GROUP, READ_LOST = (1 << bit for bit in range(5))
BRANCH_ANY, BRANCH_CALL_STACK, BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 3, 1 << 11, 1 << 17, 1 << 19

FLAG_BITS = {"inherit": 1, "exclude_user": 4, "exclude_kernel": 5, "exclude_hv": 6, "freq": 10,
             "sample_id_all": 18, "exclude_callchain_user": 22, "use_clockid": 25, "context_switch": 26,
             "write_backward": 27}


@dataclass(eq=False)
class Event:
    name: str = "cpu-clock"
    type: int = SOFTWARE
    config: int = 0
    fields: int = USUAL_FIELDS
    period: int = 1000
    flags: tuple = ("sample_id_all",)
    read_format: int = 0
    branch_type: int = 0
    regs_mask: int = 0
    max_stack: int = 0
    clock_id: int = 0


def padded(data):
    return data + bytes(-len(data) % 8)


def terminated(text):
    return padded((text if isinstance(text, bytes) else text.encode()) + b"\0")


def zstd_stream(data):
    """A frame of stored blocks that, like perf's, never ends."""
    blocks = (data[at:at + 4096] for at in range(0, len(data), 4096))
    return b"\x28\xb5\x2f\xfd\x00\x50" + b"".join(
        (len(block) << 3).to_bytes(3, "little") + block for block in blocks)


class Recording:
    def __init__(self, *events, arch="x86_64", big_endian=False, attr_size=128):
        self.events = list(events) or [Event()]
        self.big_endian = big_endian
        self.attr_size = attr_size
        self.records = []  # of bytes
        self.time = 10**9
        self.features = {3: self.string("testhost"), 4: self.string("6.1.0-test"), 6: self.string(arch)}

    def pack(self, layout, *values):
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", len(terminated(text))) + terminated(text)

    def id_of(self, event):
        return 1000 + self.events.index(event)

    # Records

    def framed(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=0):
        """Any record, without a trailer."""
        self.records.append(self.framed(kind, body, misc))

    def origin(self, pid=100, tid=None, time=None, cpu=0, event=None):
        """The event, and the encoded fields that say where a record comes from."""
        event = event or self.events[0]
        time = self.time + 1000 if time is None else time
        self.time = time or self.time
        identity = self.words([self.id_of(event)])
        return event, {TID: self.pack("ii", pid, pid if tid is None else tid), TIME: self.words([time]),
                       ID: identity, STREAM_ID: identity, CPU: self.pack("II", cpu, 0), IDENTIFIER: identity}

    def sideband(self, kind, body=b"", misc=0, names_thread=False, **origin):
        """Any record of the kernel's but a sample."""
        event, fields = self.origin(**origin)
        present = event.fields if "sample_id_all" in event.flags else 0
        trailer = b"".join(value for field, value in fields.items() if present & field)
        self.add(kind, (fields[TID] if names_thread else b"") + body + trailer, misc)

    def sample(self, chain=(), *, ip=None, period=None, mode=None, counters=(), raw=b"", branches=(),
               regs=(), stack=b"", stack_capacity=None, cgroup=0, addr=0xdead, **origin):
        """`counters` is [(event, total)] and `branches` [(from, to)]. The chain implies ip and mode."""
        event, fields = self.origin(**origin)
        if ip is None:
            ip = next((entry for entry in chain if entry < 2**64 - 4095), 0)
        capacity = len(padded(stack)) if stack_capacity is None else stack_capacity
        raw += bytes(-(len(raw) + 4) % 8)
        fields |= {
            IP: self.words([ip]),
            ADDR: self.words([addr]),
            PERIOD: self.words([event.period if period is None else period]),
            READ: self.encode_counters(event.read_format, counters),
            CALLCHAIN: self.words([len(chain), *chain]),
            RAW: self.pack("I", len(raw)) + raw,
            BRANCH_STACK: self.encode_branches(event.branch_type, branches),
            REGS_USER: self.words([2, *regs] if regs else [0]),
            STACK_USER: self.words([capacity]) + stack.ljust(capacity, b"\xee") + self.words(
                [len(stack)] if capacity else []),
            WEIGHT: self.words([77]),
            DATA_SRC: self.words([88]),
            CGROUP: self.words([cgroup]),
        }
        order = (IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, READ, CALLCHAIN, RAW,
                 BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT, DATA_SRC, CGROUP)
        self.add(9, b"".join(fields[field] for field in order if event.fields & field),
                 mode or (MODE_KERNEL if KERNEL in chain else MODE_USER))

    def encode_counters(self, read_format, counters):
        times = [5 for flag in (READ_TIME_ENABLED, READ_TIME_RUNNING) if read_format & flag]
        is_group = read_format & READ_GROUP
        words = [len(counters), *times] if is_group else []
        for event, value in counters:
            words += [value] if is_group else [value, *times]
            words += [self.id_of(event)] if read_format & READ_ID else []
            words += [0] if read_format & READ_LOST else []
        return self.words(words)

    def encode_branches(self, branch_type, branches):
        index = [0] if branch_type & BRANCH_HW_INDEX else []
        counters = [3] * len(branches) if branch_type & BRANCH_COUNTERS else []
        entries = [word for ends in branches for word in (*ends, 0)]
        return self.words([len(branches), *index, *entries, *counters])

    def mmap(self, start, size, path, *, offset=0, build_id=b"", inode=0, mode=MODE_USER, executable=True,
             **origin):
        identity = self.pack("B3x20s", len(build_id), build_id) if build_id else self.pack("8xQ8x", inode)
        body = self.words([start, size, offset]) + identity + self.pack("II", 5 if executable else 3, 2)
        misc = mode | (1 << 14 if build_id else 0) | (0 if executable else 1 << 13)
        self.sideband(10, body + terminated(path), misc, names_thread=True, **origin)

    def kernel_mmap(self, start, size, path="[kernel.kallsyms]_text", *, offset=None):
        body = self.words([start, size, start if offset is None else offset]) + terminated(path)
        self.sideband(1, body, MODE_KERNEL, names_thread=True, pid=-1, tid=0, time=0)

    def comm(self, name, *, is_exec=False, **origin):
        self.sideband(3, terminated(name), 1 << 13 if is_exec else 0, names_thread=True, **origin)

    def fork(self, pid, tid=None, *, parent=100, parent_tid=None, synthesized=False, **origin):
        body = self.pack("iiiiQ", pid, parent, tid or pid, parent_tid or parent, self.time)
        self.sideband(7, body, 1 << 13 if synthesized else 0, pid=parent, tid=parent_tid, **origin)

    def exit(self, pid=100, tid=None, **origin):
        self.sideband(4, self.pack("iiiiQ", pid, 1, tid or pid, 1, self.time), pid=pid, tid=tid, **origin)

    def switch(self, *, out, **origin):
        self.sideband(14, misc=1 << 13 if out else 0, **origin)

    def ksymbol(self, start, size, name, *, removed=False, **origin):
        self.sideband(17, self.pack("QIHH", start, size, 1, removed) + terminated(name), **origin)

    def cgroup(self, number, path, **origin):
        self.sideband(19, self.words([number]) + terminated(path), **origin)

    def lost(self, count, **origin):
        self.sideband(2, self.words([1000, count]), **origin)

    def lost_samples(self, count, misc=0, **origin):
        self.sideband(13, self.words([count]), misc, **origin)

    def deferred_chain(self, cookie, addresses, **origin):
        self.sideband(22, self.words([cookie, len(addresses), *addresses]), MODE_USER, **origin)

    def finish_round(self):
        self.add(68)

    def compress(self, chunk_size=1000, kind=81):
        """Moves the records so far into compressed records of type 81 or 83, as perf record -z does."""
        stream = zstd_stream(b"".join(self.records))
        self.records = []
        for at in range(0, len(stream), chunk_size):
            chunk = stream[at:at + chunk_size]
            self.add(kind, chunk if kind == 81 else self.words([len(chunk)]) + padded(chunk))

    # Features

    def build_id(self, path, build_id, mode=MODE_USER):
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + terminated(path)
        self.features[2] = self.features.get(2, b"") + self.framed(67, body, mode | 1 << 15)

    def formats(self, fields_by_event):
        """A field is (declaration, offset, size, is_signed), and follows the eight bytes that all share."""
        def sized(text):
            return self.pack("Q", len(text)) + text.encode()

        def listed(fields):
            return "".join(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed:d};\n"
                           for declaration, offset, size, signed in fields)

        common = listed([("unsigned short common_type", 0, 2, False), ("int common_pid", 4, 4, True)])
        content = b"\x17\x08\x44tracing0.6\0" + self.pack("BBI", self.big_endian, 8, 4096)
        content += b"header_page\0" + sized("") + b"header_event\0" + sized("")
        content += self.pack("II", 0, len(fields_by_event))
        for event, fields in fields_by_event.items():
            system, name = event.name.split(":")
            content += system.encode() + b"\0" + self.pack("I", 1) + sized(
                f"name: {name}\nID: {event.config}\nformat:\n{common}\n{listed(fields)}\n"
                'print fmt: "%s", __a_helper_of_some_later_kernel(REC)\n')
        self.features[1] = content

    def group(self, leader, size):
        self.features[17] = self.pack("I", 1) + self.string("{group}") + self.pack(
            "II", self.events.index(leader), size)

    def all_features(self):
        names = self.pack("II", len(self.events), self.attr_size) + b"".join(
            self.attr(event) + self.pack("I", 1) + self.string(event.name) + self.words([1000 + index])
            for index, event in enumerate(self.events))
        return sorted({12: names, **self.features}.items())

    # Containers

    def attr(self, event):
        bits = [FLAG_BITS[flag] for flag in event.flags]
        flags = sum(1 << (63 - bit if self.big_endian else bit) for bit in bits)
        attr = self.pack("IIQQQQQ24xQQ4xi12xH", event.type, self.attr_size, event.config, event.period,
                         event.fields, event.read_format, flags, event.branch_type, event.regs_mask,
                         event.clock_id, event.max_stack)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def magic(self):
        return b"2ELIFREP" if self.big_endian else b"PERFILE2"

    def as_file(self, killed=False):
        """A killed perf leaves the size of the data at zero, and writes no features."""
        ids = self.words([1000 + index for index in range(len(self.events))])
        attrs = b"".join(self.attr(event) + self.words([104 + 8 * index, 8])
                         for index, event in enumerate(self.events))
        data, data_offset = b"".join(self.records), 104 + len(ids) + len(attrs)
        features = self.all_features()
        table, contents = b"", b""
        for _, content in features:
            table += self.words([data_offset + len(data) + 16 * len(features) + len(contents), len(content)])
            contents += content
        bitmap = [sum(1 << bit % 64 for bit, _ in features if bit // 64 == word) for word in range(4)]
        header = self.magic() + self.words([104, self.attr_size + 16, 104 + len(ids), len(attrs), data_offset,
                                            0 if killed else len(data), 0, 0, *bitmap])
        return header + ids + attrs + data + (b"" if killed else table + contents)

    def as_pipe(self):
        attrs = [self.framed(64, self.attr(event) + self.words([self.id_of(event)])) for event in self.events]
        features = [content if bit == 2 else self.framed(80, padded(self.words([bit]) + content))
                    for bit, content in self.all_features()]
        return b"".join([self.magic(), self.words([16]), *attrs, *features, *self.records])

    def write(self, path):
        path.write_bytes(self.as_file())
        return path
