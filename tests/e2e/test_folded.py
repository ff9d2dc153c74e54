import random

from harness import Case
from named_stacks import HOSTILE_NAMES, NamedStacks, write_stacks


class Folded(Case):
    def lines(self, *arguments):
        return self.perfconv("-f", "folded", *arguments).stdout.split("\n")[:-1]

    def test_lines_are_sorted_by_the_bytes_of_their_stacks(self):
        # Around the semicolon in byte order, and prefixes of one another.
        names = ["f", "f.g", "f2", "f<int>", "f::g", "f g", "fa", "é", "F"]
        generator = random.Random(1)
        weights = {";".join(generator.choices(names, k=generator.randint(1, 4))): generator.randint(1, 99)
                   for _ in range(1500)}
        self.assertEqual(self.lines(write_stacks(self.dir / "perf.data", weights)),
                         [f"app;{stack} {weights[stack]}" for stack in sorted(weights, key=str.encode)])

    def test_groups_are_spelled_as_stackcollapse_spells_them(self):
        recording = NamedStacks()
        for tid, weight in (101, 1), (102, 2):
            recording.fork(100, tid)
            recording.comm("my pool", tid=tid)
            recording.stack("a;b", weight, tid=tid)
        recording.write(self.dir / "perf.data")
        self.assertEqual(self.lines(), ["my_pool;a;b 3"])
        self.assertEqual(self.lines("--group", "pid"), ["my_pool-100;a;b 3"])
        self.assertEqual(self.lines("--group", "tid"), ["my_pool-100/101;a;b 1", "my_pool-100/102;a;b 2"])
        self.assertEqual(self.lines("--group", "none", "--weight", "samples"), ["a;b 2"])
        self.assertEqual(self.lines("--reverse", "--annotate"), ["b_[k];a_[k];my_pool 3"])

    def test_any_name_stays_one_frame_on_one_line(self):
        write_stacks(self.dir / "perf.data", {(b"main", name): 1 for name in HOSTILE_NAMES})
        stacks = self.folded("--group", "none")
        self.assertEqual([len(stack) for stack in stacks], [2] * len(HOSTILE_NAMES))
        self.assertLessEqual({"semi:colon", "two\\x0alines", "\\x1b[31mred\\x07", "cut\ufffd\ufffd",
                              'say "hi"'}, {leaf for _, leaf in stacks})

    def test_names_that_fold_alike_share_a_line(self):
        write_stacks(self.dir / "perf.data", {("a;b",): 1, ("a:b",): 2})
        self.assertEqual(self.lines(), ["app;a:b 3"])

    def test_a_number_that_ends_a_name_cannot_pass_for_a_count(self):
        write_stacks(self.dir / "perf.data",
                     {"stage 2": 1, "v 1.5": 2, "f(int, ...)": 3, "wait ...": 4, "x86": 5})
        self.assertEqual(self.lines("--group", "none"),
                         ["f(int, ...) 3", "stage_2 1", "v_1.5 2", "wait ... 4", "x86 5"])

    def test_a_comparison_has_the_base_count_and_then_the_current(self):
        write_stacks(self.dir / "base.data", {"main;both": 10, "main;gone": 20})
        write_stacks(self.dir / "perf.data", {"main;both": 30, "main;new": 40})
        self.assertEqual(self.lines("--base", "base.data"),
                         ["app;main;both 10 30", "app;main;gone 20 0", "app;main;new 0 40"])
