"""No output depends on the number of jobs. CI runs these under ThreadSanitizer too."""

import gzip
import random

import pprof_file
from harness import FIXTURES, Case
from perf_data import USER, Recording

ARM64 = FIXTURES / "arm64"
AGGREGATES = ("pb.gz", "folded", "html", "svg", "txt", "md")


class Jobs(Case):
    def check(self, *arguments, suffixes=AGGREGATES):
        for jobs in (1, 2, 8):
            self.perfconv(*arguments, "-j", jobs, "--summary", f"{jobs}.summary",
                          *(f"-o{jobs}.{suffix}" for suffix in suffixes))
        for suffix in (*suffixes, "summary"):
            contents = {(self.dir / f"{jobs}.{suffix}").read_bytes() for jobs in (1, 2, 8)}
            self.assertEqual(len(contents), 1, suffix)

    def test_real_recordings_with_symbols_inlines_and_the_kernel(self):
        for name in ("fp.data", "ipc.data", "dwarf.data"):
            self.check(ARM64 / name, "--symfs", ARM64 / "symfs", "--kallsyms", ARM64 / "kallsyms",
                       suffixes=(*AGGREGATES, "json", "speedscope.json"))

    def test_enough_samples_that_totals_are_added_on_another_thread(self):
        generator, recording = random.Random(1), Recording()
        for number, name in enumerate(("alpha", "alpha-pac", "alpha-pacleaf"), 1):
            recording.mmap(number << 12, 0x1000, f"/opt/demo/{name}")
        for number in range(24_000):
            chain = generator.choices(range(0x1600, 0x4400, 0x104), k=3)
            recording.sample([USER, *chain], tid=100 + number % 5)
        self.check(recording.write(self.dir / "perf.data"), "--symfs", ARM64 / "symfs",
                   suffixes=("pb.gz", "folded"))

    def test_enough_output_to_be_deflated_in_many_blocks(self):
        """Up to 32 MB are deflated in one call."""
        stacks = {f"{'main' * 5000};f{n}": n for n in range(1, 1800)}
        (self.dir / "in.pb").write_bytes(pprof_file.build(stacks, period=1))
        self.check("in.pb", suffixes=("folded.gz",))
        text = gzip.decompress((self.dir / "8.folded.gz").read_bytes()).decode()
        self.assertGreater(len(text), 32 << 20)
        self.assertTrue(set(text.splitlines()) == {f"{stack} {weight}" for stack, weight in stacks.items()})
