"""Merging profiles, comparing them with a base, and the gate."""

import itertools
import random
from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs
from perf_data import USER, Recording
from report_text import parse_report

BASE = {"main;parse": 400, "main;render": 500, "main;idle": 100}


class ProfilesCase(Case):
    def write(self, name, stacks, **options):
        (self.dir / name).write_bytes(pprof_file.build(stacks, **options))
        return name


class Merging(ProfilesCase):
    def test_weights_add_up_across_paths_build_ids_hashes_and_clones(self):
        self.write("a", {"main;f.cold": 1, "main;_ZN3app3run17h0123456789abcdefE": 2},
                   module="/run/1/app", build_id="aa")
        self.write("b", {"main;f.isra.0": 4, "main;_ZN3app3run17hfedcba9876543210E": 8, "main;g": 16},
                   module="/run/2/app", build_id="bb")
        self.perfconv("a", "b", "-o", "both.pb.gz")
        both = pprof_file.read(self.dir / "both.pb.gz")
        self.assertEqual(both.stacks("samples"),
                         {("main", "f"): 5, ("main", "app::run"): 10, ("main", "g"): 16})
        self.write("c", {"main": 1}, module="/run/3/app", build_id="aa")
        self.perfconv("both.pb.gz", "c", "-o", "all.pb")
        mappings = pprof_file.read(self.dir / "all.pb").mappings
        self.assertCountEqual([(item.file, item.build_id) for item in mappings],
                              [("/run/1/app", "aa"), ("/run/2/app", "bb")])

    def test_overloads_keep_their_own_weights_under_every_style_of_names(self):
        shown = {"default": {("f",): 202}, "short": {("f",): 202}, "raw": {("_Z1fi",): 2, ("_Z1fd",): 200},
                 "full": {("f(int)",): 2, ("f(double)",): 200}}
        for system_names in (True, False):
            self.write("both", {"_Z1fi": 1, "_Z1fd": 100}, period=1, system_names=system_names)
            self.write("int", {"_Z1fi": 2}, period=1, system_names=system_names)
            self.write("double", {"_Z1fd": 200}, period=1, system_names=system_names)
            for inputs, names in itertools.product((("both", "both"), ("int", "double")), shown):
                with self.subTest(inputs=inputs, names=names, system_names=system_names):
                    self.assertEqual(self.folded(*inputs, "--names", names), shown[names])
                    self.perfconv(*inputs, "--names", names, "-o", "out.pb")
                    written = [(sample.locations[0].lines[0].function.system_name, sample.values[1])
                               for sample in pprof_file.read(self.dir / "out.pb").samples]
                    self.assertCountEqual(written, [("_Z1fi", 2), ("_Z1fd", 200)])

    @needs("gcc", "nm")
    def test_two_builds_keep_their_own_names_for_one_address(self):
        for name in ("old", "new"):
            (self.dir / "app.c").write_text(f"void {name}(void) {{}}")
            self.command("gcc", "-shared", "-Wl,-z,noseparate-code", "app.c", "-o", "app")
            address = next(int(line.split()[0], 16) for line in self.command("nm", "app").stdout.split("\n")
                           if line.endswith(f" {name}"))
            recording = Recording()
            recording.mmap(0x10000, 0x10000, str(self.dir / "app"))
            recording.sample([USER, 0x10000 + address])
            self.perfconv(recording.write(self.dir / "perf.data"), "-o", f"{name}.pb.gz")
        self.assertEqual(self.folded("old.pb.gz", "new.pb.gz", "--group", "none"),
                         {("old",): 1000, ("new",): 1000})

    def test_metrics_that_cannot_be_added_are_refused_by_name(self):
        self.write("time", BASE)
        self.write("cycles", BASE, types=[("samples", "count"), ("cycles", "count")])
        self.write("ticks", BASE, types=[("samples", "count"), ("cpu", "ticks")])
        self.assertRegex(self.perfconv("time", "cycles", status=1).stderr, "cycles cannot be added to cpu")
        self.assertRegex(self.perfconv("time", "ticks", status=1).stderr,
                         "cpu in ticks .* cpu in nanoseconds")
        self.assertRegex(self.perfconv("time", "--base", "cycles", status=1).stderr,
                         "cycles .* compared with cpu")

    def test_a_metric_that_some_inputs_lack_is_kept_with_a_warning(self):
        self.write("a", {"f": [1, 2]}, types=[("x", "count"), ("y", "count")])
        self.write("b", {"f": [4]}, types=[("y", "count")])
        self.assertIn("x is in only some", self.perfconv("b", "a", "-o", "out.pb").stderr)
        merged = pprof_file.read(self.dir / "out.pb")
        self.assertEqual((merged.total("x"), merged.total("y")), (1, 6))

    def test_sums_stop_at_the_most_that_pprof_holds_and_say_so(self):
        self.write("a", {"f": [1, 2**62], "g": [1, 5]})
        self.assertEqual(self.folded("a", "a", "a"), {("f",): 2**63 - 1, ("g",): 15})
        self.perfconv("a", "a", "-o", "sum.pb.gz")
        for arguments, count in ((["a"], 0), (["a", "a"], 1), (["sum.pb.gz"], 1),
                                 (["sum.pb.gz", "--focus", "g"], 0)):
            codes = [finding["code"] for finding in self.summary(*arguments)["findings"]]
            self.assertEqual(codes, ["sum_saturated"] * count, arguments)


class Comparing(ProfilesCase):
    def setUp(self):
        super().setUp()
        self.write("base", BASE)
        self.write("now", {"main;parse": 1200, "main;render": 500, "main;fresh": 300})

    def test_the_report_ranks_what_grew_and_shrank(self):
        rows = parse_report(self.perfconv("now", "--base", "base").stdout)
        self.assertEqual([(name, row["Total"], row["Self"]) for name, row in rows.items()], [
            ("parse", "+80.00%", "+80.00%"), ("fresh", "+30.00%", "+30.00%"), ("idle", "-10.00%", "-10.00%"),
            ("main", "+100.00%", "+0.00%")])
        self.assertEqual((rows["parse"]["Self Base"], rows["parse"]["Self Now"]), ("400.00 ms", "1.20 s"))

    def test_normalize_scales_the_base_to_the_same_total(self):
        text = self.perfconv("now", "--base", "base", "--normalize", "--weight", "samples", "-f",
                             "folded").stdout
        self.assertEqual(text,
                         "main;fresh 0 300\nmain;idle 200 0\nmain;parse 800 1200\nmain;render 1000 500\n")

    def test_normalizing_loses_nothing_to_rounding(self):
        self.write("dust", {f"f{n}": [1, 1] for n in range(3000)})
        self.write("little", {"g": [1000, 1000]})
        text = self.perfconv("little", "--base", "dust", "--normalize", "-f", "folded").stdout
        self.assertEqual(sum(int(line.split()[1]) for line in text.splitlines()), 1000)

    def test_pprof_output_marks_the_base_and_reads_back_as_a_comparison(self):
        self.perfconv("now", "--base", "base", "-o", "diff.pb.gz", "-o", "direct.folded")
        samples = pprof_file.read(self.dir / "diff.pb.gz").samples
        base = [item.values[0] for item in samples if item.labels.get("pprof::base") == "true"]
        self.assertCountEqual(base, [-500, -400, -100])
        self.assertEqual(self.perfconv("diff.pb.gz", "-f", "folded").stdout,
                         (self.dir / "direct.folded").read_text())

    def test_a_comparison_is_refused_as_either_side_of_another(self):
        self.perfconv("now", "--base", "base", "-o", "diff.pb.gz")
        for sides in (("now", "--base", "diff.pb.gz"), ("diff.pb.gz", "--base", "base"),
                      ("now", "diff.pb.gz", "--base", "base")):
            self.assertIn("diff.pb.gz: it is itself a comparison",
                          self.perfconv(*sides, "--fail-above", "10", status=1).stderr)

    def test_comparisons_add_up_side_by_side(self):
        self.perfconv("now", "--base", "base", "-o", "diff.pb.gz")
        text = self.perfconv("diff.pb.gz", "diff.pb.gz", "--weight", "samples", "-f", "folded").stdout
        self.assertEqual(text,
                         "main;fresh 0 600\nmain;idle 200 0\nmain;parse 800 2400\nmain;render 1000 1000\n")

    def test_strict_fails_on_a_base_that_is_cut_short_or_lost_data(self):
        recording = Recording()
        for _ in range(20):
            recording.sample([USER, 0x1000])
        recording.write(self.dir / "whole")
        (self.dir / "cut").write_bytes(recording.as_pipe()[:-20])
        recording.lost(7)
        recording.write(self.dir / "lossy")
        self.perfconv("whole", "--base", "whole", "--strict")
        for base, cause in (("cut", "the base is cut short"), ("lossy", "the base lost 7")):
            self.perfconv(base, "-o", "base.pb.gz")
            self.perfconv("whole", "--base", base, "-o", "diff.pb.gz")
            for inputs in (("whole", "--base", base), ("whole", "--base", "base.pb.gz"), ("diff.pb.gz",)):
                with self.subTest(base=base, inputs=inputs):
                    summary = self.summary(*inputs, "--strict", status=3)
                    self.assertIn(cause, summary["failed_gates"][0])
                    self.assertEqual((summary["incomplete"], summary["lost"]), (False, 0))

    def test_a_filter_that_leaves_nothing_of_the_base_says_so(self):
        self.assertIn("no sample of the base", self.perfconv("now", "--base=base", "--focus=fresh").stderr)

    @needs("go")
    def test_pprof_shows_our_comparison_as_it_shows_its_own(self):
        self.perfconv("now", "--base", "base", "-o", "diff.pb.gz")
        ours, its = (self.command("go", "tool", "pprof", "-top", *files).stdout.partition("Showing")[2]
                     for files in (["diff.pb.gz"], ["-diff_base", "base", "now"]))
        self.assertIn("parse", its)
        self.assertEqual(ours, its)


class Gate(ProfilesCase):
    def gate(self, stacks, *arguments, status, base=None, percent=10, **options):
        self.write("base", base or BASE)
        self.write("now", stacks, **options)
        return self.perfconv("now", "--base", "base", "--fail-above", percent, "-o", "out.md", *arguments,
                             status=status).stderr

    def test_a_function_three_times_as_slow_is_named_first_and_the_output_is_written(self):
        message = self.gate({**BASE, "main;parse": 1200}, status=3)
        self.assertRegex(message, r"(?s)parse grew by 80\.00% of the base.*path: main > parse")
        self.assertNotIn("render", message)
        self.assertIn("+80.00%", (self.dir / "out.md").read_text())

    def test_a_uniform_slowdown_trips_unless_normalized(self):
        slow = {stack: 3 * samples for stack, samples in BASE.items()}
        self.gate(slow, status=3)
        self.gate(slow, "--normalize", status=0)

    def test_an_improvement_passes_although_the_shares_of_the_rest_grow(self):
        self.gate({**BASE, "main;render": 5}, status=0)

    def test_growth_spread_over_many_callees_trips_on_their_caller(self):
        base, now = ({f"main;f{n}": samples for n in range(50)} for samples in (100, 130))
        self.assertRegex(self.gate(now, base=base, status=3), "main grew by 30.00% of the base: total")

    def test_the_threshold_itself_is_allowed(self):
        self.gate({"f": 110_000}, base={"f": 100_000}, status=0)
        self.gate({"f": 110_001}, base={"f": 100_000}, status=3)

    def test_growth_within_sampling_noise_passes(self):
        self.gate({"f": 6}, base={"f": 2}, status=0)
        self.gate({"f": 600}, base={"f": 200}, status=3)

    def test_scaling_up_a_small_base_does_not_make_it_precise(self):
        self.gate({"f": 7000, "g": 3000}, "--normalize", base={"f": 5, "g": 5}, status=0)
        self.gate({"f": 7000, "g": 3000}, "--normalize", base={"f": 5000, "g": 5000}, status=3)

    def test_twenty_samplings_of_one_program_pass_even_at_zero(self):
        generator, stacks = random.Random(1), [f"main;f{n}" for n in range(30)]
        runs = [Counter(generator.choices(stacks, range(1, 31), k=3000)) for _ in range(21)]
        for run in runs[1:]:
            self.gate(run, base=runs[0], percent=0, status=0)

    def test_a_renamed_module_is_no_growth(self):
        self.gate(BASE, module="/bin/app-2.0", status=0)

    @needs("gcc")
    def test_real_recordings_trip_when_slower_and_pass_when_faster(self):
        self.command("gcc", "-O1", "-g", "-fno-omit-frame-pointer", FIXTURES / "archive/work.c", "-o", "work")
        for name, *steps in (("base", 40, 40), ("one", 120, 40), ("all", 120, 120), ("faster", 4, 40)):
            self.perfconv(self.record("-g", "-F", "4000", "./work", *steps), "--no-inline", "-o",
                          f"{name}.pb.gz")
        gate = ("--base", "base.pb.gz", "--fail-above", "40")
        for name, culprit in (("one", "parse grew"), ("all", "main grew"), ("faster", None)):
            self.assert_verdict(self.perfconv(f"{name}.pb.gz", *gate, status=None), culprit)
