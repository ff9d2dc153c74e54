"""Names of generated code, from perf maps and jitdump files."""

import os
import random
import struct
import time
from collections import Counter
from pathlib import Path

import pprof_file
from harness import Case, needs
from perf_data import USER, Event, Recording

CODE, PID, SECOND = 0x7f0000000000, 4190001, 10**9
UNNAMED = f"[perf-{PID}.map]"

SCRIPT = """function hotLoop(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
}
function driver() {
  let total = 0;
  for (let round = 0; round < 600; round++) total += hotLoop(100000);
  return total;
}
driver();
console.log(process.pid);
"""


class Dump:
    def __init__(self, order="<", flags=0, padding=0):
        self.order = order
        self.data = self.pack("6I2Q", 0x4A695444, 1, 40, 62, padding, PID, 0, flags)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, when, body):
        self.data += self.pack("IIQ", kind, 16 + len(body), when) + body

    def load(self, when, address, name, index=0, size=0x100):
        fields = self.pack("II4Q", PID, PID, address, address, size, index)
        self.record(0, when, fields + name + bytes(1 + size))

    def move(self, when, old, new, index):
        self.record(1, when, self.pack("II5Q", PID, PID, new, old, new, 0x100, index))

    def lines(self, address, *entries):
        self.record(2, 0, self.pack("QQ", address, len(entries)) + b"".join(
            self.pack("Qii", address + offset, line, 0) + file + b"\0" for offset, line, file in entries))


class JitCase(Case):
    def hottest_line(self, *options):
        """The function, file and line of the leaf with most weight."""
        self.perfconv("-o", "p.pb", *options)
        weights = Counter()
        for sample in pprof_file.read(self.dir / "p.pb").samples:
            for line in sample.locations[0].lines:
                weights[line.function.name, line.function.file, line.line] += sample.values[-1]
        return max(weights, key=weights.get)


class BuiltRecordings(JitCase):
    def names(self, samples, *options, dump=None, monotonic=True, ticks_per_ns=None, host=None):
        """The leaf of each sample, which is (time, address)."""
        flags = ("sample_id_all", "use_clockid") if monotonic else ("sample_id_all",)
        recording = Recording(Event(flags=flags, clock_id=time.CLOCK_MONOTONIC))
        if host:
            recording.features[3] = recording.string(host)
        if ticks_per_ns:
            recording.add(79, recording.words([10, 1024 // ticks_per_ns, 0]))
        recording.mmap(CODE, 0x10000, "//anon", pid=PID, time=1)
        if dump is not None:
            (self.dir / f"jit-{PID}.dump").write_bytes(dump)
            recording.mmap(0x1000, 0x1000, f"/gone/jit-{PID}.dump", pid=PID, time=2)
        for bit, (when, address) in enumerate(samples):
            recording.sample([USER, address], period=1 << bit, pid=PID, time=when)
        recording.write(self.dir / "perf.data")
        stacks = self.folded("--binary-dir", ".", *options)
        return [stack[-1] for bit in range(len(samples))
                for stack, weight in stacks.items() if weight >> bit & 1]

    def warnings(self):
        return self.perfconv("--binary-dir", ".").stderr

    def write_map(self, text):
        (self.dir / f"perf-{PID}.map").write_text(text)

    def reusing_dump(self, **options):
        dump = Dump(**options)
        dump.load(2 * SECOND, CODE, b"old", index=1)
        dump.load(2 * SECOND, CODE + 0x1000, b"steady", index=2)
        dump.load(4 * SECOND, CODE, b"new", index=3)
        return dump

    def test_no_name_is_picked_where_the_lines_of_a_map_disagree(self):
        self.write_map(f"{CODE:x} 100 old\n{CODE:x} 80 new one\n{CODE:x} 10 newest\n"
                       f"{CODE + 0xc0:x} 10 old\n")
        samples = [(SECOND, CODE + offset) for offset in (0, 0x10, 0x80, 0xc0, 0x100)]
        self.assertEqual(self.names(samples),
                         ["[old, newest or another]", "[old or new one]", "old", "old", UNNAMED])
        self.assertIn(f"{100 * (4 + 8) / 31:.1f}% named", self.warnings())

    def test_the_last_line_holds_in_a_map_that_was_complete_before_the_first_sample(self):
        self.write_map(f"{CODE:x} 100 old\n{CODE:x} 80 new\n")
        os.utime(self.dir / f"perf-{PID}.map", (1, 1))
        self.assertEqual(self.names([(SECOND, CODE)], "--annotate", host=os.uname().nodename), ["new_[j]"])

    def test_a_missing_or_damaged_map_is_explained(self):
        self.assertEqual(self.names([(SECOND, CODE)]), [UNNAMED])
        self.assertIn("have the runtime write one", self.warnings())
        self.write_map(f"{CODE:x} zz lost\n{CODE + 0x100:x} 10 kept\n")
        self.assertEqual(self.names([(SECOND, CODE), (SECOND, CODE + 0x100)]), [UNNAMED, "kept"])
        self.assertIn("line 1", self.warnings())
        self.write_map(f"{CODE + 0x100:x} 10 kept\n")
        self.assertIn("write it again", self.warnings())
        self.write_map(f"{CODE:x} 10 found\n{CODE + 0x100:x} 10 kept\n")
        self.assertNotIn("unnamed code", self.warnings())

    def test_a_dump_names_a_reused_address_by_time_in_either_byte_order(self):
        for order in "<>":
            samples = [(SECOND, CODE), (3 * SECOND, CODE), (5 * SECOND, CODE)]
            names = self.names(samples, dump=self.reusing_dump(order=order).data)
            self.assertEqual(names, [UNNAMED, "old", "new"])

    def test_a_dump_may_count_processor_ticks(self):
        names = self.names([(SECOND + 1, CODE), (2 * SECOND + 1, CODE)], dump=self.reusing_dump(flags=1).data,
                           monotonic=False, ticks_per_ns=2)
        self.assertEqual(names, ["old", "new"])

    def test_on_another_clock_only_addresses_that_were_never_reused_are_named(self):
        names = self.names([(3 * SECOND, CODE), (3 * SECOND, CODE + 0x1000)], dump=self.reusing_dump().data,
                           monotonic=False)
        self.assertEqual(names, [UNNAMED, "steady"])
        self.assertIn("-k mono", self.warnings())
        self.assertEqual(self.names([(3 * SECOND, CODE)], dump=self.reusing_dump().data), ["old"])
        self.assertNotIn("-k mono", self.warnings())

    def test_moved_code_takes_its_name_along(self):
        dump = self.reusing_dump()
        dump.move(6 * SECOND, CODE + 0x1000, CODE + 0x2000, index=2)
        samples = [(when * SECOND, CODE + offset) for when in (5, 7) for offset in (0x1000, 0x2000)]
        self.assertEqual(self.names(samples, dump=dump.data), ["steady", UNNAMED, UNNAMED, "steady"])

    def test_lines_are_read_with_and_without_the_offset_that_v8_and_llvm_add(self):
        for padding, bias in ((0, 0), (0xDEADBEEF, 0x40), (0, 0x40)):
            dump = Dump(padding=padding)
            dump.lines(CODE, (bias, 10, b"a.js"), (bias + 0x20, 11, b"\xff"))
            dump.load(1, CODE, b"f")
            names = self.names([(SECOND, CODE + 0x1f), (SECOND, CODE + 0x20)], "--lines", dump=dump.data)
            self.assertRegex(" ".join(names), r"^f.*a\.js:10\S* f.*a\.js:11")

    def test_optimized_code_keeps_only_the_lines_that_its_baseline_code_had(self):
        dump = Dump(padding=0xDEADBEEF)
        dump.lines(CODE, (0x40, 10, b"a.js"), (0x50, 11, b"a.js"))
        dump.load(1, CODE, b"JS:^f a.js:10:1")
        dump.lines(CODE + 0x1000, (0x40, 10, b"a.js"), (0x50, 11, b"a.js"), (0x60, 323, b"a.js"))
        dump.load(1, CODE + 0x1000, b"JS:*f a.js:10:1")
        self.assertEqual(self.names([(SECOND, CODE + 0x1010), (SECOND, CODE + 0x1020)], "--lines",
                                    dump=dump.data),
                         ["JS:*f a.js:10:1 a.js:11", "JS:*f a.js:10:1"])

    def test_without_baseline_code_it_keeps_those_near_its_start(self):
        dump = Dump(padding=0xDEADBEEF)
        dump.lines(CODE, (0x40, 10, b"a.js"), (0x50, 13, b"a.js"), (0x60, 323, b"a.js"))
        dump.load(1, CODE, b"JS:*f")
        self.assertEqual(self.names([(SECOND, CODE + 0x10), (SECOND, CODE + 0x20)], "--lines",
                                    dump=dump.data),
                         ["JS:*f a.js:13", "JS:*f"])

    def test_a_dump_names_code_inside_a_mapped_file(self):
        dump, recording = Dump(), Recording()
        dump.load(1, CODE, b"compiled_ahead")
        (self.dir / f"jit-{PID}.dump").write_bytes(dump.data)
        recording.mmap(CODE, 0x10000, "/gone/module.cwasm", pid=PID)
        recording.mmap(0x1000, 0x1000, f"{self.dir}/jit-{PID}.dump", pid=PID)
        recording.sample([USER, CODE + 1, CODE + 0x1000], pid=PID)
        recording.write(self.dir / "perf.data")
        self.assertEqual([*self.folded("--group", "none")], [("[module.cwasm]", "compiled_ahead")])

    def test_a_forked_child_goes_by_its_own_map_and_then_by_its_parents(self):
        recording = Recording()
        recording.mmap(CODE, 0x10000, "//anon", pid=PID)
        recording.fork(PID + 1, parent=PID)
        for pid in (PID, PID + 1):
            recording.sample([USER, CODE + 0x101, CODE + 2], pid=pid)
        recording.write(self.dir / "perf.data")
        self.write_map(f"{CODE:x} 100 inherited\n{CODE + 0x100:x} 100 of_parent\n")
        self.source(f"perf-{PID + 1}.map", f"{CODE + 0x100:x} 100 of_child\n")
        self.assertCountEqual(self.folded("--group", "none", "--binary-dir", "."),
                              [("inherited", "of_parent"), ("inherited", "of_child")])

    def test_what_a_forked_child_wrote_again_is_skipped(self):
        dump = self.reusing_dump()
        dump.data += dump.data[-300:] * 2
        dump.load(5 * SECOND, CODE + 0x2000, b"later")
        self.assertEqual(self.names([(6 * SECOND, CODE + 0x2000)], dump=dump.data), ["later"])
        self.assertNotIn("jitdump", self.warnings())

    def test_a_cut_dump_keeps_what_came_before(self):
        names = self.names([(3 * SECOND, CODE + 0x1000)], dump=self.reusing_dump().data[:-9])
        self.assertEqual(names, ["steady"])
        self.assertIn("cut short", self.warnings())
        self.names([(3 * SECOND, CODE + 0x1000)], dump=b"")
        self.assertIn("exit normally", self.warnings())
        self.names([(3 * SECOND, CODE + 0x1000)], dump=self.reusing_dump().data)
        self.assertNotIn("exit normally", self.warnings())

    def test_lines_survive_the_garbled_file_names_of_node_20(self):
        dump, garbled = Dump(), b"\x8b\xad\x01\0\0\0\0\0\x15\x8d\xb3\xdd\\\xaei\x94ork.js"
        dump.lines(CODE, (0, 10, garbled), (0x20, 11, garbled), (0x40, 12, garbled))
        dump.load(1, CODE, b"JS:*f /home/me/app 1/work.js:9:1")
        self.names([(SECOND, CODE + 0x20)], dump=dump.data)
        self.assertEqual(self.hottest_line("--binary-dir", ".")[1:], ("/home/me/app 1/work.js", 11))

    def test_random_damage_costs_only_names(self):
        choice, dump = random.Random(1), Dump()
        for index in range(4):
            dump.lines(CODE, (0, 1, b"a.js"), (4, 2, b"\xff"))
            dump.load(index, CODE, b"f", index, size=8)
            dump.move(index, CODE, CODE + 8, index)
        for _ in range(30):
            data = bytearray(dump.data)
            for _ in range(8):
                data[choice.randrange(len(data))] = choice.choice((0, 1, 0x80, 0xff))
            self.assertEqual(len(self.names([(SECOND, CODE + 1), (SECOND, CODE + 9)], dump=data)), 2)


@needs("node")
class Node(JitCase):
    def run_script(self, perf_options, node_option):
        (self.dir / "work.js").write_text(SCRIPT)
        with open(self.dir / "pid", "w") as pid:
            self.record(*perf_options, "node", node_option, "--no-turbo-inlining", "work.js", stdout=pid)
        self.addCleanup(Path(f"/tmp/perf-{int((self.dir / 'pid').read_text())}.map").unlink, missing_ok=True)

    def test_its_perf_map_names_the_hot_function(self):
        self.run_script((), "--perf-basic-prof")
        self.assertRegex(self.hottest_line()[0], r"hotLoop \S*work\.js:1")

    def test_its_jitdump_gives_the_hot_line(self):
        self.run_script(("-k", "mono"), "--perf-prof")
        name, file, line = self.hottest_line()
        self.assertIn("hotLoop", name)
        self.assertEqual((file, line), (str(self.dir / "work.js"), 3))
