"""Inputs of any size for the benchmark, each of which would show a cost that outgrows the job.

usage: large_inputs.py KIND N [ELF]

It writes into the current folder, and prints perfconv's arguments, one on each line.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

import pprof_file
from harness import PERFCONV
from perf_data import TRACEPOINT, USER, Event, Recording

BASE = 1 << 32
MS = 1_000_000
TO_PPROF = ["-o", "out.pb.gz"]


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def code_of(elf):
    """The file offset, ELF address and size of its largest executable segment."""
    rows = re.findall(r"LOAD +(\w+) +(\w+) +\w+ +(\w+) +\w+ R E", output_of("readelf", "-lW", elf))
    return max(([int(field, 16) for field in row] for row in rows), key=lambda row: row[2])


def archives(count):
    for index in range(count):
        stacks = {f"main;{name}{number}": 1 for name in ("shared", f"own{index}_") for number in range(200)}
        Path(f"{index}.pb").write_bytes(pprof_file.build(stacks))
    return [f"{index}.pb" for index in range(count)] + TO_PPROF


def timed_archives(count):
    for index in range(count):
        recording = Recording(Event(period=MS))
        recording.mmap(BASE, 0x1000, "/absent")
        for number in range(20_000):
            recording.sample([USER, BASE + number % 50], time=(1000 + number) * MS + index)
        recording.write(Path("perf.data"))
        output_of(PERFCONV, "--timestamps", "-o", f"{index}.pb.gz")
    return [f"{index}.pb.gz" for index in range(count)] + ["--timestamps", *TO_PPROF]


def sources(count):
    """Each function has a source file and a module of its own."""
    field, texts = pprof_file.field, ["", "samples", "count", "f"]

    def message(number, *values, more=b""):
        return field(number, b"".join(field(*pair) for pair in enumerate(values, 1)) + more)

    parts = [message(1, 1, 2)]
    for key in range(1, count + 1):
        Path(f"{key}.c").write_text("void f(void) {}\n")
        parts += [message(3, key, 0, 1, 0, len(texts)), message(5, key, 3, 3, len(texts) + 1, 1),
                  message(4, key, key, more=message(4, key, 1)), message(2, key, 1)]
        texts += [f"/absent/{key}.so", f"/moved/{key}.c"]
    Path("in.pb").write_bytes(b"".join(parts + [field(6, text.encode()) for text in texts]))
    return ["in.pb", "--source", "f", "--top", str(count), "--source-dir", ".", "-o", "out.txt"]


def copies(count, elf):
    offset, _, size = code_of(elf)
    recording = Recording()
    for index in range(count):
        path = Path(f"copy{index}").absolute()
        path.symlink_to(elf)
        recording.mmap(BASE, size, str(path), offset=offset, pid=index + 2)
        for tenth in range(10):
            recording.sample([USER, BASE + size * tenth // 10], pid=index + 2)
    recording.write(Path("perf.data"))
    return TO_PPROF


def binaries(count):
    build_id = b"exactly twenty bytes"
    output_of("gcc", "-g", "-nostdlib", "-shared", "-Wl,-z,noseparate-code", "-xc", "-", "-o", "first",
              f"-Wl,--build-id=0x{build_id.hex()}", input="void work(void) {}")
    content = Path("first").read_bytes()
    start = int(re.search(r"(\w+) T work", output_of("nm", "first"))[1], 16)
    recording = Recording()
    for index in range(count):
        Path(f"bin{index}").write_bytes(content.replace(build_id, (index + 1).to_bytes(20, "big")))
        recording.mmap(BASE, 0x1000, f"/bin{index}", pid=index + 2)
        recording.sample([USER, BASE + start], pid=index + 2)
    recording.write(Path("perf.data"))
    return ["--symfs", ".", *TO_PPROF]


def processes(count):
    recording = Recording()
    for pid in range(2, count + 2):
        recording.comm("cc", is_exec=True, pid=pid)
        for library in range(1, 41):
            recording.mmap(BASE * library, 0x1000, f"/absent{library}", pid=pid)
        if pid % 100 == 0:
            recording.sample([USER, BASE], pid=pid)
        recording.exit(pid)
        recording.finish_round()
    recording.write(Path("perf.data"))
    return TO_PPROF


def threads(count):
    Path("perf-100.map").write_text("".join(f"{BASE + depth:x} 1 {depth:_>100}\n" for depth in range(30)))
    recording = Recording(Event(period=MS))
    recording.mmap(BASE, 0x1000, "//anon")
    for number in range(2 * count):
        recording.sample([USER, BASE + number % 2, *range(BASE + 2, BASE + 31)], tid=1000 + number // 2,
                         time=(1000 + number) * MS)
    recording.write(Path("perf.data"))
    return ["--binary-dir", ".", "-o", "out.json"]


def events(count):
    recording = Recording(*(Event(f"kind:event{index}", TRACEPOINT, index) for index in range(count)))
    recording.mmap(BASE, 0x10000, "/absent")
    for number in range(10_000):
        recording.sample([USER, BASE + number], event=recording.events[number % 10])
    recording.write(Path("perf.data"))
    return TO_PPROF


def addresses(count, elf):
    """Each is a leaf, so that it is looked up as it stands. The file "addresses" has them for a peer."""
    offset, start, size = code_of(elf)
    chosen = random.Random(1).sample(range(size), count)
    Path("addresses").write_text("".join(f"{start + place:#x}\n" for place in chosen))
    recording = Recording()
    recording.mmap(BASE, size, "/" + Path(elf).name, offset=offset)
    for place in chosen:
        recording.sample([USER, BASE + place])
    recording.write(Path("perf.data"))
    return ["--no-leaf-caller", *TO_PPROF]


if __name__ == "__main__":
    print(*globals()[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:]), sep="\n")
