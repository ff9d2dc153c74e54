"""A pipeline of real programs, with kernel frames, system libraries and every worker thread in play."""

import itertools
import re
import sys
from collections import Counter

import pprof_file
from harness import Case

WORK = ("sh", "-c", f"'{sys.executable}' -c 'import ast, inspect, argparse; "
        "[print(ast.dump(ast.parse(inspect.getsource(argparse)))) for _ in range(5)]' | gzip | wc")


def comparable(frames):
    """
    In a kernel module, perf prints run-time addresses and perfconv keeps offsets.
    A run of addresses that nothing maps counts as one frame.
    """
    kept = ((0, False) if module in ("", "[unknown]") else (address, module.startswith("/"))
            for address, module in frames if ".ko" not in module)
    return tuple(frame for key, run in itertools.groupby(kept)
                 for frame in ([key] if key == (0, False) else run))


def in_files(stacks):
    return Counter((tid, tuple(address for address, is_in_file in stack if is_in_file))
                   for tid, stack in stacks.elements())


class WholePrograms(Case):
    def test_frame_pointer_stacks_have_the_addresses_of_perf_script(self):
        self.record("-g", "-F", "4000", "--", *WORK)
        script = self.command("perf", "script", "--no-inline", "-F", "tid,ip,dso").stdout
        # Our files count the kernel's addresses from the start of its text.
        maps = self.command("perf", "script", "--show-mmap-events", "-F", "tid").stdout
        kernel = re.search(r"@ (\w+)\]: . \[kernel.kallsyms\]", maps)
        text_start = int(kernel[1], 16) if kernel else 0
        expected = Counter()
        for sample in filter(str.strip, script.split("\n\n")):
            tid, *lines = sample.strip().split("\n")
            frames = [(int(line.split()[0], 16), line.split()[1].strip("()")) for line in lines]
            in_kernel = [address >= 2**63 for address, _ in frames]
            first_user = in_kernel.index(False) if False in in_kernel else None
            frames = [(address - text_start * (module == "[kernel.kallsyms]"), module)
                      for address, module in frames]
            expected[int(tid), comparable((address - (depth not in (0, first_user) and address != 0), module)
                                          for depth, (address, module) in enumerate(frames))] += 1

        self.perfconv("--no-leaf-caller", "-o", "out.pb")
        found = Counter()
        for sample in pprof_file.read(self.dir / "out.pb").samples:
            frames = ((place.offset, place.mapping.file if place.mapping else "")
                      for place in sample.locations if place.lines[0].function.name != "[truncated]")
            found[sample.labels["tid"], comparable(frames)] += sample.values[0]
        self.assertGreater(len(expected), 100)
        self.assertEqual(in_files(found), in_files(expected))
        # Stray numbers aside: for a small negative one perf prints no frame at all, and now and then it
        # finds one in a mapping that exec has removed.
        differing = [stack for _, stack in (expected - found).elements() if stack]
        self.assertLessEqual(len(differing), expected.total() // 500, differing)

    def test_threads_change_no_byte(self):
        self.record("--call-graph", "dwarf", "-F", "4000", "--", *WORK)
        suffixes = ("pb.gz", "folded.gz", "json.gz", "html")
        for jobs in ("1", "4"):
            self.perfconv("-j", jobs, *(f"-o{jobs}.{suffix}" for suffix in suffixes))
        for suffix in suffixes:
            self.assertEqual((self.dir / f"1.{suffix}").read_bytes(), (self.dir / f"4.{suffix}").read_bytes())
