"""Comparisons whose sides have several runs, from files."""

import json
import math
import random
import re
import statistics

import pprof_file
from harness import Case
from perf_data import SOFTWARE, Event
from report_text import parse_report
from timelines import MS, START, Script

# Student's t at 99% for four degrees of freedom, from the tables.
T_OF_SIX_RUNS = 4.604


class Runs(Case):
    def runs(self, name, *parse, render=60_000):
        for number, samples in enumerate(parse):
            stacks = {"main;parse": samples, "main;render": render} if samples else {"main;render": render}
            (self.dir / f"{name}{number}").write_bytes(pprof_file.build(stacks))
        return [f"{'--base=' * (name == 'base')}{name}{number}" for number in range(len(parse))]

    def gate(self, before, after, *arguments, status):
        return self.perfconv(*self.runs("now", *after), *self.runs("base", *before), "--fail-above", 10,
                             *arguments, status=status)

    def test_every_output_has_the_mean_change_and_students_interval(self):
        before, after = (38_000, 40_000, 42_000), (57_000, 60_000, 63_000)
        pooled = (statistics.variance(before) + statistics.variance(after)) / 2
        margin = T_OF_SIX_RUNS * math.sqrt(pooled * (1 / 3 + 1 / 3))
        shown = f"{margin / 1000:.2f}%"
        told = self.gate(before, after, "-o", "out.txt", "-o", "out.md", "-o", "out.html", status=3).stderr
        self.assertIn(f"parse grew by 20.00% ± {shown} of the base: self cpu from 40.00 s to 60.00 s per run",
                      told)
        text = (self.dir / "out.txt").read_text()
        row = parse_report(text)["parse"]
        self.assertEqual([row[f"Self{column}"] for column in ("", " Noise", " Base", " Now")],
                         ["+20.00%", f"±{shown}", "40.00 s", "60.00 s"])
        self.assertEqual(text.count("the mean of 3 runs"), 2)
        self.assertRegex((self.dir / "out.md").read_text(), rf"\+20\.00%\W* \| ±{shown} .*parse")
        page = (self.dir / "out.html").read_text()
        margins, _ = json.JSONDecoder().raw_decode(page.partition('"margins":')[2])
        [of_sum] = [row[3] for row in margins if row[1] == "parse"]
        self.assertAlmostEqual(of_sum / 3 / 1e6, margin, places=2)

    def test_the_same_growth_passes_if_runs_differ_as_much_and_the_doubt_is_told(self):
        told = self.gate((20_000, 40_000, 60_000), (40_000, 60_000, 80_000), status=0).stderr
        self.assertRegex(told, r"parse rose by 20\.00% ± \S+ of the base, which is within the noise")

    def test_steady_growth_below_the_threshold_passes(self):
        self.gate((40_000, 40_001, 40_002), (49_000, 49_001, 49_002), status=0)

    def test_sides_with_unlike_numbers_of_runs_compare_by_their_means(self):
        for before, after in (((39_000, 40_000, 41_000), (40_000,)), ((39_000, 41_000), (40_000,) * 5)):
            self.assertIn("Change: +0.00%", self.gate(before, after, status=0).stdout)
            self.assertIn("parse grew by 40.00%", self.gate(before, [2 * n for n in after], status=3).stderr)

    def test_a_run_that_a_filter_empties_still_counts(self):
        text = self.gate((30_000, 0, 30_000), (20_000,) * 3, "--focus", "parse", status=0).stdout
        self.assertIn("Change: +0.00%", text)

    def test_runs_can_be_chosen_by_their_number(self):
        text = self.gate((40_000, 10_000), (40_000, 90_000), "--where", "run=1", status=0).stdout
        self.assertIn("Change: +0.00%", text)
        self.assertNotIn("runs", text)

    def test_a_comparisons_archive_shows_the_same_intervals(self):
        self.gate((38_000, 42_000), (57_000, 60_000, 63_000), "-o", "diff.pb.gz", "-o", "out.txt", status=3)
        self.assertEqual(parse_report(self.perfconv("diff.pb.gz").stdout),
                         parse_report((self.dir / "out.txt").read_text()))

    def test_against_one_base_inputs_still_add_up(self):
        halves = self.runs("now", 20_000, 20_000, render=30_000)
        self.assertIn("Change: +0.00%", self.perfconv(*halves, *self.runs("base", 40_000)).stdout)

    def test_one_file_is_not_two_runs(self):
        self.assertIn("given twice", self.perfconv("a", "b", "--base=c", "--base=c", status=2).stderr)

    def test_one_sleep_in_each_run_is_judged_by_the_runs_and_not_as_one_sample(self):
        for name, length in dict(a=100, b=104, c=97, d=400, e=390, f=404, g=10, h=700).items():
            switch = Event("context-switches", SOFTWARE, 3, period=1,
                           flags=("sample_id_all", "context_switch"))
            script = Script(Event(period=MS), switch)
            script.at(0, "main work")
            script.at(MS, "main wait", event=switch)
            script.switch(out=True, time=START + MS)
            script.switch(out=False, time=START + MS + length * MS)
            script.write(self.dir / name)
        for metric in ("off-cpu", "wall"):
            for now, base, status in (("def", "abc", 3), ("dgh", "abc", 0), ("d", "a", 0)):
                done = self.perfconv(*now, *(f"--base={name}" for name in base), "-e", metric,
                                     "--fail-above", 10, status=status)
                self.assertEqual("[wait] grew" in done.stderr, status == 3, done.stderr)

    def test_only_a_slowdown_of_everything_is_put_down_to_the_machine(self):
        for parse, render, is_alike in ((52_000, 78_000, True), (70_000, 60_000, False)):
            told = self.perfconv(*self.runs("now", parse, render=render), *self.runs("base", 40_000),
                                 "--fail-above", 10, status=3).stderr
            self.assertEqual(bool(re.search("everything grew alike, by about 30%", told)), is_alike, told)

    def test_few_samples_do_not_make_one_functions_growth_the_machines(self):
        for name, parse in (("base", 100), ("now", 400)):
            self.source(name, f"main;parse {parse}\n" + "".join(f"main;f{n} 1\n" for n in range(15)))
        told = self.perfconv("now", "--base", "base", "--fail-above", 10, status=3).stderr
        self.assertNotIn("alike", told)

    def test_a_machine_whose_speed_wanders_trips_single_runs_but_not_five(self):
        generator, alarms = random.Random(1), {1: 0, 5: 0}
        for count in [1, 5] * 20:
            for name in [f"{side}{number}" for side in ("base", "now") for number in range(count)]:
                speed = generator.lognormvariate(0, 0.15)
                self.source(name, "".join(f"main;f{n} {round(speed * 2000)}\n" for n in range(6)))
            text = self.perfconv(*(f"{side}{n}" for side in ("--base=base", "now") for n in range(count)),
                                 "--fail-above", 10, status=None).stdout
            alarms[count] += "The gate failed" in text
        self.assertGreaterEqual(alarms[1], 3)
        self.assertLessEqual(alarms[5], 1)
