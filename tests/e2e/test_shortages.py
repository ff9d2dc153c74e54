"""When memory or descriptors run out, the result is the right bytes or exit 1, and never a poorer profile."""

import random
import resource
import unittest

from graph import LIBRARY, MAIN, TRUTH, GraphCase
from harness import FIXTURES, SANITIZED, needs

OUTPUTS = ("out.pb.gz", "out.folded", "summary.json")


@needs("gcc", "objcopy")
@unittest.skipIf(SANITIZED,
                 "a sanitized build has an allocator of its own, and the rest is the same in every build")
class Shortages(GraphCase):
    def setUp(self):
        """Compressed DWARF in a file that must be sought, split DWARF, a mangled name, and perf's -z."""
        super().setUp()
        self.command("gcc", "-O2", "-g", "-gsplit-dwarf", "-c", LIBRARY, "-o", "library.o")
        self.build("-static", "-gz", "-Dleaf=_ZN4shop4leafEPci", sources=(MAIN, "library.o"))
        self.split_off_debug_file(debug_file="debug/deep/app.debug")
        self.record_graph("-z", "--buildid-mmap", call_graph="dwarf")
        self.assertEqual(self.stacks("--binary-dir", "debug"),
                         {stack.replace("leaf", "shop::leaf"): count for stack, count in TRUTH.items()})
        self.expected = self.convert()

    def convert(self, jobs=1, **options):
        """The outputs, or None after a proper failure."""
        for name in OUTPUTS:
            (self.dir / name).write_text("earlier")
        self.result = self.perfconv("-j", jobs, "--binary-dir", "debug", "--hide", "^_+libc", "-o",
                                    OUTPUTS[0], "-o", OUTPUTS[1],
                                    "--summary", OUTPUTS[2], status=None, **options)
        outputs = [(self.dir / name).read_bytes() for name in OUTPUTS]
        self.assertEqual(list(self.dir.glob(".perfconv*")), [])
        if self.result.returncode == 0:
            return outputs
        self.assertEqual((self.result.returncode, outputs), (1, [b"earlier"] * 3), self.result.stderr)
        self.assertRegex(self.result.stderr, "(?i)memory|open files")
        return None

    def test_each_open_and_mmap_and_a_seeded_choice_of_allocations_fail_in_turn(self):
        self.command("gcc", "-O1", "-shared", "-fPIC", FIXTURES / "shortage/fail.c", "-o", "fail.so")
        env = {**self.env, "LD_PRELOAD": str(self.dir / "fail.so")}
        self.convert(env={**env, "FAIL": "count"})
        for kind, count in (line.split(":") for line in self.result.stdout.split()):
            numbers = range(1, int(count) + 1)
            failures = 0
            for number in random.Random(1).sample(numbers,
                                                  min(len(numbers), int(self.env.get("SHORTAGES", 250)))):
                with self.subTest(f"{kind}:{number}"):
                    found = self.convert(jobs=1 + number % 2, env={**env, "FAIL": f"{kind}:{number}"})
                    self.assertTrue(found in (None, self.expected), self.result.stderr)
                    failures += found is None
            self.assertGreater(failures, 1)

    def test_real_limits(self):
        for limit, values in ((resource.RLIMIT_NOFILE, range(4, 12)),
                              (resource.RLIMIT_AS, range(24 << 20, 200 << 20, 4 << 20))):
            found = [self.convert(jobs=2, preexec_fn=lambda: resource.setrlimit(limit, (value, value)))
                     for value in values]
            self.assertEqual([outputs for outputs in found if outputs not in (None, self.expected)], [])
            self.assertEqual(found[-1], self.expected)

    def test_a_heap_that_cannot_grow_in_place_is_no_shortage(self):
        self.command("gcc", "-shared", "-fPIC", FIXTURES / "shortage/wall.c", "-o", "wall.so")
        for jobs in (1, 2):
            found = self.convert(jobs, env={**self.env, "LD_PRELOAD": str(self.dir / "wall.so")})
            self.assertTrue(found == self.expected, self.result.stderr)
