"""Recordings of stacks given by name. The functions are BPF programs, whose names need no other file."""

from perf_data import KERNEL, Recording

FIRST_ADDRESS = 0xffffffffc0000000

HOSTILE_NAMES = [b'say "hi"', b"semi;colon", b"two\nlines", b"</script><script>alert(1)</script>",
                 b"<!--<script>", b"]]>&amp;", b"\x1b[31mred\x07", b"cut\xe2\x82",
                 b"<img src=x onerror=alert(1)>", "größe→".encode()]


class NamedStacks(Recording):
    def __init__(self, *events):
        super().__init__(*events)
        self.addresses = {}
        self.comm("app")

    def address(self, name):
        if name not in self.addresses:
            self.addresses[name] = FIRST_ADDRESS + 0x100 * len(self.addresses)
            self.ksymbol(self.addresses[name], 0x100, name)
        return self.addresses[name] + 8

    def stack(self, names, period, **origin):
        """`names` is a list, root first, or a string of them with semicolons between."""
        names = names.split(";") if isinstance(names, str) else names
        self.sample([KERNEL, *[self.address(name) for name in reversed(names)]], period=period, **origin)


def write_stacks(path, weights):
    recording = NamedStacks()
    for names, weight in weights.items():
        recording.stack(names, weight)
    return recording.write(path)
