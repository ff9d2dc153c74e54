"""What is no regression, what the gate refuses to pass, and what the reader of a comparison is told."""

import re
from xml.etree import ElementTree

import pprof_file
from harness import Case
from perf_data import USER, Recording
from report_text import parse_report


class FoldedCase(Case):
    def write(self, name, stacks, **options):
        (self.dir / name).write_bytes(pprof_file.build(stacks, **options))

    def gate(self, before, after, *arguments, status, percent=5):
        for name, stacks in (("base", before), ("now", after)):
            self.source(name, "".join(f"{stack} {count}\n" for stack, count in stacks.items()))
        return self.perfconv("now", "--base", "base", "--fail-above", percent, *arguments, status=status)


class NoRegression(FoldedCase):
    def test_names_that_change_by_themselves_pass_and_their_growth_does_not(self):
        for old, new in (("load (app.py:10)", "load (app.py:11)"), ("load - app.rb:10", "load - app.rb:11"),
                         ("Shop.load_[0]", "Shop.load_[1]"), ("Shop.load_[j]", "Shop.load_[1]"),
                         ("Shop.lambda$load$0", "Shop.lambda$load$1"),
                         ("Shop$$Lambda$14/0x0000000800c03000.load",
                          "Shop$$Lambda$15/0x0000000800c04000.load")):
            with self.subTest(old=old):
                before = {f"main;{old}": 6000, "main;save": 4000}
                told = self.gate(before, {f"main;{new}": 6000, "main;save": 4000}, status=0).stderr
                self.assertNotIn("renamed", told)
                told = self.gate(before, {f"main;{new}": 18000, "main;save": 4000}, status=3).stderr
                self.assertRegex(told, r"load.* grew by 120\.00%")

    def test_a_renamed_function_passes_only_while_its_callers_and_cost_stay(self):
        before = {"main;parse;scan": 3000, "main;parse": 2000, "main;render": 5000}
        renamed = {"main;read;scan": 2990, "main;read": 2010, "main;render": 5000}
        self.assertIn("parse to read", self.gate(before, renamed, status=0).stderr)
        for after, growth in (({"main;read;scan": 3000, "main;read": 4000}, "read grew by 20.00%"),
                              ({"main;read;scan": 3000, "main;read": 12000}, "read grew"),
                              ({"main;render;read;scan": 3000, "main;render;read": 2000}, " grew by 50.00%")):
            self.assertIn(growth, self.gate(before, {"main;render": 5000, **after}, status=3).stderr)

    def test_a_lone_column_of_samples_has_sampling_noise_and_other_counts_have_none(self):
        for column, scale, status in (("samples", 1, 0), ("samples", 100, 3), ("allocations", 1, 3)):
            for name, count in (("base", 2), ("now", 6)):
                self.write(name, {"f": [count * scale]}, types=[(column, "count")])
            self.perfconv("now", "--base", "base", "--fail-above", 10, status=status)

    def test_nanoseconds_in_our_own_folded_stacks_are_not_samples(self):
        for scale, status in ((1, 0), (100, 3)):
            for name, count in (("base", 2), ("now", 6)):
                self.write(name, {"f": count * scale, "g": 3}, period=1_001_001)
                self.perfconv(name, "-o", f"{name}.folded")
            self.perfconv("now.folded", "--base", "base.folded", "--fail-above", 10, status=status)

    def test_counts_stay_samples_unless_nearly_all_are_too_large_for_that(self):
        for period, status in ((1, 3), (3_456_789, 0)):
            first = 200 if period == 1 else period
            before, after = ({f"main;f{n}": first + n for n in range(30)} for _ in "ab")
            after["main;f0"] *= 5
            told = self.gate(before, after, status=status).stderr
            self.assertRegex(told, "f0 grew" if status else "f0 rose .* more samples would tell")

    def test_a_method_is_one_row_whatever_its_tier(self):
        self.source("tiers", "Shop.total_[0] 100\nShop.total_[1] 20\nShop.total_[j] 3\n")
        self.assertEqual(self.folded("tiers"), {("Shop.total_[j]",): 123})


class Recordings(Case):
    def setUp(self):
        super().setUp()
        recording = Recording()
        for _ in range(20):
            recording.sample([USER, 0x1000])
        recording.write(self.dir / "whole")
        (self.dir / "cut").write_bytes(recording.as_pipe()[:-20])
        recording.lost(7)
        recording.write(self.dir / "lossy")

    def test_the_gate_does_not_pass_on_a_side_that_is_cut_short(self):
        self.perfconv("cut", "-o", "cut.pb.gz")
        self.perfconv("whole", "--base", "whole", "--fail-above", 20)
        for now, base, side in (("cut", "whole", "profile"), ("cut.pb.gz", "whole", "profile"),
                                ("whole", "cut.pb.gz", "base")):
            told = self.perfconv(now, "--base", base, "--fail-above=20", "-qo", "out.md", status=3).stderr
            self.assertIn(f"the {side} is cut short", told)
            self.assertIn(f"The gate failed: the {side} is cut short", (self.dir / "out.md").read_text())

    def test_what_changes_the_meaning_of_the_figures_is_in_every_output_with_room_for_text(self):
        for arguments, words in ((["cut"], "cut short"), (["lossy"], "lost"),
                                 (["whole", "--base=lossy"], "lost")):
            [warning] = [text for text in self.summary(*arguments)["warnings"] if words in text]
            self.perfconv(*arguments, "-q", "-o", "out.md", "-o", "out.txt", "-o", "out.svg")
            drawn = "".join(ElementTree.parse(self.dir / "out.svg").getroot().itertext())
            for text in (drawn, (self.dir / "out.md").read_text(), (self.dir / "out.txt").read_text()):
                self.assertIn(re.sub(r"\W", "", warning), re.sub(r"\W", "", text))


class Leading(FoldedCase):
    def test_the_culprit_comes_first_and_start_up_code_is_not_blamed(self):
        path = "_start;__libc_start_main;main"
        done = self.gate({f"{path};parse": 4000, f"{path};render": 6000},
                         {f"{path};parse": 8000, f"{path};render": 6100}, status=3)
        self.assertEqual(next(iter(parse_report(done.stdout))), "parse")
        self.assertEqual(re.findall(r"(\S+) grew by \d", done.stderr), ["parse"])

    def test_the_gate_stays_with_the_bases_metric_when_that_has_fallen_to_nothing(self):
        types = [("faults", "count"), ("misses", "count")]
        for name, values in (("base", [10, 500]), ("now", [900, 0])):
            self.write(name, {"f": values}, types=types)
        self.assertEqual([self.summary(name)["metric"] for name in ("base", "now")], ["misses", "faults"])
        self.assertEqual(self.summary("now", "--base", "base", "--fail-above", 10)["metric"], "misses")
        self.perfconv("now", "--base", "base", "-o", "diff.pb.gz")
        self.assertEqual(self.summary("diff.pb.gz")["metric"], "misses")

    def test_namesakes_in_two_modules_do_not_cancel_out(self):
        for name, counts in (("base", (500, 4000)), ("now", (4000, 500))):
            for module, count in zip(("liba.so", "libb.so"), counts):
                self.write(module, {"step": count}, module=f"/lib/{module}")
            self.perfconv("liba.so", "libb.so", "-o", f"{name}.pb.gz")
        done = self.perfconv("now.pb.gz", "--base", "base.pb.gz", "--fail-above", 40, status=3)
        self.assertIn("step in liba.so grew by 77.78%", done.stderr)
        self.assertRegex(done.stdout, r"-77\.78% .* libb\.so +step")

    def test_a_comparison_is_not_added_to_an_ordinary_profile(self):
        self.gate({"f": 100}, {"f": 100}, "-o", "diff.pb.gz", status=0)
        for inputs in (("diff.pb.gz", "now"), ("now", "diff.pb.gz")):
            self.assertRegex(self.perfconv(*inputs, status=1).stderr, "a comparison and an ordinary profile")


class Scale(FoldedCase):
    """These sizes took minutes while the time grew with the square."""

    def test_many_generated_functions_that_all_grew(self):
        before, after = ({f"main_[j];f{n}_[j]": count for n in range(40_000)} for count in (100, 300))
        self.assertIn(" grew by ", self.gate(before, after, "-o", "out.md", percent=0, status=3).stderr)

    def test_a_deep_stack_of_generated_functions(self):
        stack = ";".join(f"f{n}_[j]" for n in range(20_000))
        told = self.gate({stack: 1000}, {stack: 3000}, "-o", "out.md", percent=0, status=3).stderr
        self.assertIn("f19999 grew by 200.00%", told)

    def test_many_moved_scripts(self):
        before, after = ({f"JS:*run /{root}/m{n}/index.js:1:1": 100 + n for n in range(20_000)}
                         for root in "ab")
        lines = self.gate(before, after, "-f", "folded", percent=0, status=0).stdout.splitlines()
        self.assertEqual([line.split()[-1] == line.split()[-2] for line in lines], [True] * 20_000)
