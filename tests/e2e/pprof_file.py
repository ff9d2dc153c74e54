"""Reads and builds pprof files, sharing no code with perfconv.

    profile = pprof_file.read(path)
    profile.sample_types            # [("samples", "count"), ("cpu", "nanoseconds")]
    profile.stacks("samples")       # {("main", "work"): 12}, root first, inlined frames included
    profile.samples[0].locations[0] # the leaf: .address, .offset, .mapping, .lines (innermost first)
"""

import gzip
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace


def _varint(data, at):
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7f) << shift
        shift += 7
        if byte < 0x80:
            return value, at


def _signed(value):
    return value - (value >> 63 << 64)


class _Message:
    def __init__(self, data):
        self.fields = defaultdict(list)
        at = 0
        while at < len(data):
            tag, at = _varint(data, at)
            value, at = _varint(data, at)
            assert tag & 7 in (0, 2), f"wire type {tag & 7}"
            if tag & 7 == 2:
                value, at = data[at:at + value], at + value
            self.fields[tag >> 3].append(value)
        assert at == len(data), "cut short"

    def __getitem__(self, number):
        return self.fields[number][-1] if self.fields[number] else 0

    def messages(self, number):
        return map(_Message, self.fields[number])

    def numbers(self, number):
        for value in self.fields[number]:
            if isinstance(value, int):
                yield value
                continue
            at = 0
            while at < len(value):
                item, at = _varint(value, at)
                yield item


def _by_id(items):
    table = {item.id: item for item in items}
    assert len(table) == len(items) and 0 not in table, "an id is zero or repeated"
    return table


class Profile:
    """Decoding checks what pprof checks: ids, references and the number of values."""

    def __init__(self, data):
        top = _Message(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
        text = self.strings = [item.decode() for item in top.fields[6]]
        assert text[0] == ""
        self.sample_types = [(text[item[1]], text[item[2]]) for item in top.messages(1)]
        self.default_sample_type = text[top[14]] or self.sample_types[-1][0]
        self.period_type = next(((text[item[1]], text[item[2]]) for item in top.messages(11)), None)
        self.time_nanos, self.duration_nanos, self.period = top[9], top[10], top[12]
        self.comments = [text[index] for index in top.numbers(13)]
        self.mappings = [
            SimpleNamespace(id=item[1], start=item[2], limit=item[3], file_offset=item[4], file=text[item[5]],
                            build_id=text[item[6]], has_functions=bool(item[7])) for item in top.messages(3)]
        self.functions = [
            SimpleNamespace(id=item[1], name=text[item[2]], system_name=text[item[3]], file=text[item[4]],
                            start_line=item[5]) for item in top.messages(5)]
        mappings, functions = {0: None, **_by_id(self.mappings)}, _by_id(self.functions)
        self.locations = [self._location(item, mappings[item[2]], functions) for item in top.messages(4)]
        locations = _by_id(self.locations)
        self.samples = [self._sample(item, locations) for item in top.messages(2)]

    @staticmethod
    def _location(item, mapping, functions):
        lines = [SimpleNamespace(function=functions[line[1]], line=line[2]) for line in item.messages(4)]
        offset = (item[3] - mapping.start + mapping.file_offset) % 2**64 if mapping else item[3]
        return SimpleNamespace(id=item[1], mapping=mapping, address=item[3], offset=offset, lines=lines)

    def _sample(self, item, locations):
        values = [_signed(value) for value in item.numbers(2)]
        assert len(values) == len(self.sample_types)
        tags = [(self.strings[label[1]], self.strings[label[2]] if label[2] else _signed(label[3]),
                 self.strings[label[4]]) for label in item.messages(3)]
        return SimpleNamespace(locations=[locations[key] for key in item.numbers(1)], values=values,
                               labels={key: value for key, value, _ in tags}, tags=tags)

    def column(self, name=None):
        """An event's name does for its sample type, which has no hyphen or colon."""
        kinds, name = [kind for kind, _ in self.sample_types], name or self.default_sample_type
        return kinds.index(name if name in kinds else name.replace("-", "_").replace(":", "_"))

    def total(self, name=None):
        column = self.column(name)
        return sum(sample.values[column] for sample in self.samples)

    def stacks(self, name=None):
        """{tuple of function names, root first: value}"""
        column, stacks = self.column(name), Counter()
        for sample in self.samples:
            names = [line.function.name for location in sample.locations for line in location.lines]
            if sample.values[column]:
                stacks[tuple(reversed(names))] += sample.values[column]
        return dict(stacks)


def read(path):
    return Profile(Path(path).read_bytes())


def _pack_varint(value):
    value %= 2**64
    packed = bytearray()
    while value >= 0x80:
        packed.append(value & 0x7f | 0x80)
        value >>= 7
    return bytes(packed + bytes([value]))


def field(number, value):
    """One protobuf field, of a number or of bytes."""
    if isinstance(value, int):
        return _pack_varint(number << 3) + _pack_varint(value)
    return _pack_varint(number << 3 | 2) + _pack_varint(len(value)) + value


def _message(*values):
    return b"".join(field(number, value) for number, value in enumerate(values, 1))


def build(stacks, types=(("samples", "count"), ("cpu", "nanoseconds")), module="/bin/app", build_id="",
          comments=(), labels=None, period=1_000_000, system_names=True):
    """A file as other tools write them, with its tables last and no addresses.

    `stacks` is {"main;work": values}. A lone number stands for that many samples of `period`. A tuple of
    names does for a stack too, and "outer>inner" is one location with an inlined frame. `stacks` may also be
    a list of (stack, values, tags), where a tag is (key, text) or (key, number, unit).
    """
    strings, locations, functions = {"": 0}, {}, {}

    def text(item):
        return strings.setdefault(item, len(strings))

    def number(table, key):
        return table.setdefault(key, 10 * len(table) + 7)

    data = b"".join(field(1, _message(text(kind), text(unit))) for kind, unit in types)
    if isinstance(stacks, dict):
        stacks = [(stack, values, (labels or {}).items()) for stack, values in stacks.items()]
    for stack, values, tagged in stacks:
        tags = b"".join(field(3, _message(text(key), 0, value, text(*unit)) if unit else
                              _message(text(key), text(value))) for key, value, *unit in tagged)
        is_text = isinstance(stack, str)
        frames = [tuple(item.split(">")) for item in stack.split(";")] if is_text else zip(stack)
        values = (values, values * period) if isinstance(values, int) else values
        ids = [number(locations, frame) for frame in frames]
        data += field(2, b"".join(field(1, key) for key in reversed(ids))
                      + field(2, b"".join(map(_pack_varint, values))) + tags)
    data += field(3, _message(1, 0x400000, 0x500000, 0, text(module), text(build_id), 1))
    for names, key in locations.items():
        lines = (field(4, _message(number(functions, name))) for name in reversed(names))
        data += field(4, _message(key, 1) + b"".join(lines))
    data += b"".join(field(5, _message(key, text(name), text(name if system_names else "")))
                     for name, key in functions.items())
    data += b"".join(field(13, text(comment)) for comment in comments) + field(12, period)
    return data + b"".join(field(6, item.encode(errors="surrogateescape")) for item in strings)


def of_addresses(path, start, addresses):
    """One sample at each address of a file that is mapped whole at `start`, with no names."""
    data = field(1, _message(1, 2)) + field(3, _message(1, start, start + 0x100000, 0, 3))
    for key, address in enumerate(addresses, 1):
        data += field(4, _message(key, 1, address)) + field(2, _message(key, 1))
    return data + b"".join(field(6, text.encode()) for text in ("", "samples", "count", path))


def of_lines(name, file, samples):
    """One function, with {line: samples}."""
    data = field(1, _message(1, 2)) + field(5, _message(1, 3, 3, 4))
    for line, count in samples.items():
        data += field(4, _message(line) + field(4, _message(1, line))) + field(2, _message(line, count))
    return data + b"".join(field(6, text.encode()) for text in ("", "samples", "count", name, file))
