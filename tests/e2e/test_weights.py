"""Weights are the recording's own, and the same in every format. The viewers' tests check HTML."""

import json
import re
from collections import Counter

import pprof_file
from harness import Case, parse_folded
from perf_data import (HARDWARE, RAW, READ, READ_GROUP, READ_ID, SOFTWARE, TRACEPOINT, USER, USUAL_FIELDS,
                       Event)
from timelines import MS, START, US, Script, chrome_slices, plain, self_times, speedscope_samples, summed

FILES = ["out.pb.gz", "out.folded", "out.json", "out.speedscope.json", "out.svg", "out.txt", "out.md"]


class Weights(Case):
    def stacks(self, *options):
        return {plain(stack): weight for stack, weight in self.folded("--group", "none", *options).items()}

    def assert_every_format_has(self, expected, total_text, *options):
        """`expected` is {stack: nanoseconds}. Returns the slices and the messages."""
        result = self.perfconv("--group", "none", *options, *(f"--output={name}" for name in FILES))
        text = {name[4:]: (self.dir / name).read_text() for name in FILES[1:]}
        speedscope, slices = json.loads(text["speedscope.json"]), chrome_slices(text["json"])
        threads = range(1, len(speedscope["profiles"]))
        found = {
            "pprof": {plain(stack): weight
                      for stack, weight in pprof_file.read(self.dir / FILES[0]).stacks().items()},
            "folded": {plain(stack): weight for stack, weight in parse_folded(text["folded"]).items()},
            "chrome": self_times(slices),
            "all threads": summed(speedscope_samples(speedscope, 0)),
            "each thread": summed(item for at in threads for item in speedscope_samples(speedscope, at)),
        }
        self.assertEqual({name: dict(weights) for name, weights in found.items()},
                         dict.fromkeys(found, expected))
        self.assertIn(f"<title>all\n{total_text} (100.00%)", text["svg"])
        for report in (text["txt"], text["md"]):
            self.assertIn(f": {total_text} in ", report.splitlines()[0])
        return slices, result.stderr


class OnCpu(Weights):
    def test_every_format_has_the_same_weights(self):
        script, expected = Script(), Counter()
        script.thread(101, "worker")
        for tid in (100, 101):
            time = 0
            for index in range(60):
                stack = ["main a", "main a b", "main", "main c c"][index * tid % 7 % 4]
                period = (1 + index % 3) * MS
                script.at(time, stack, tid=tid, period=period)
                expected[stack] += period
                time += period
        script.write(self.dir / "perf.data")
        self.assert_every_format_has(expected, "240.00 ms")

    def test_a_sample_weighs_its_period_in_its_own_unit(self):
        script = Script(Event("page-faults", SOFTWARE, 2, flags=("sample_id_all", "freq")))
        for index, (stack, period) in enumerate([("often", 1), ("often", 2), ("heavy", 5000)]):
            script.at(index * MS, stack, period=period)
        script.write(self.dir / "perf.data")
        self.assertEqual(self.stacks(), {"often": 3, "heavy": 5000})
        self.assertEqual(self.stacks("--weight", "samples"), {"often": 2, "heavy": 1})
        self.perfconv("-o", "out.pb.gz", "-o", "out.speedscope.json")
        self.assertIn(("page_faults", "count"), pprof_file.read(self.dir / "out.pb.gz").sample_types)
        speedscope = json.loads((self.dir / "out.speedscope.json").read_text())
        self.assertEqual(speedscope["profiles"][0]["unit"], "none")

    def test_both_kinds_of_core_make_one_metric(self):
        atom = Event("cpu_atom/cycles/", HARDWARE, 8 << 32)
        core = Event("cpu_core/cycles/", HARDWARE, 4 << 32)
        script = Script(atom, core)
        script.at(0, "main", event=atom, period=1)
        script.at(MS, "main", event=core, period=900)
        script.write(self.dir / "perf.data")
        self.assertEqual(self.stacks(), {"main": 901})
        self.assertIn("hybrid", self.perfconv().stderr)

    def test_events_stay_apart_and_those_left_out_are_named(self):
        clock, faults = Event(), Event("page-faults", SOFTWARE, 2)
        script = Script(Event("dummy:HG", SOFTWARE, 9), clock, faults)
        script.at(0, "run", event=clock, period=MS)
        script.at(1, "touch", event=faults, period=7)
        script.write(self.dir / "perf.data")
        self.assertEqual([self.stacks(), self.stacks("-e", "page-faults")], [{"run": MS}, {"touch": 7}])
        for form in ("folded", "chrome", "speedscope"):
            result = self.perfconv("-f", form)
            self.assertNotIn("touch", result.stdout)
            self.assertRegex(result.stderr, r"-e\b.*page-faults|page-faults.*-e\b")

    def test_members_of_a_sampled_group_have_a_metric_each(self):
        group = {"fields": USUAL_FIELDS | READ, "read_format": READ_GROUP | READ_ID}
        clock, faults = Event(**group), Event("page-faults", SOFTWARE, 2, **group)
        script = Script(clock, faults)
        script.at(0, "a", counters=[(clock, MS), (faults, 5)])
        script.at(MS, "b", counters=[(clock, 3 * MS), (faults, 6)])
        script.write(self.dir / "perf.data")
        self.assertEqual([self.stacks(), self.stacks("-e", "page-faults")],
                         [{"a": MS, "b": 2 * MS}, {"a": 5, "b": 1}])

    def test_a_recursive_function_counts_once_for_each_sample(self):
        script = Script(Event(period=MS))
        for index, stack in enumerate(["direct direct", "even odd even odd", "even odd even", "other"]):
            script.at(index * MS, stack)
        script.write(self.dir / "perf.data")
        totals = re.findall(r"^ *([\d.]+)%.*\[(\w+)\]$", self.perfconv().stdout, re.M)
        self.assertEqual({name: share for share, name in totals},
                         {"direct": "25.00", "even": "50.00", "odd": "50.00", "other": "25.00"})


class OffCpu(Weights):
    def test_switches_with_stacks_give_each_sleep(self):
        for switch in (Event("sched:sched_switch", TRACEPOINT, 7, period=1),
                       Event("context-switches", SOFTWARE, 3, period=1)):
            script = Script(Event(period=MS), switch)
            script.at(0, "main spin")
            for time, stack, length in ((MS, "main read", 30 * MS), (40 * MS, "main wait", 990 * MS)):
                script.at(time - US, stack, event=switch)
                script.switch(out=True, time=START + time)
                script.switch(out=False, time=START + time + length)
            script.write(self.dir / "perf.data")
            with self.subTest(switch.name):
                slices, _ = self.assert_every_format_has({"main read": 30 * MS, "main wait": 990 * MS},
                                                         "1.02 s", "-e", "off-cpu")
                self.assertEqual([item.start for item in slices if item.stack != "main"], [MS, 40 * MS])
                self.assertEqual(self.stacks(), {"main spin": MS})

    def test_perf_s_sums_are_laid_end_to_end(self):
        sleep = Event("offcpu-time", SOFTWARE, 10)
        script = Script(Event(period=MS), sleep)
        script.at(0, "main spin")
        for index, (stack, length) in enumerate((("main wait", 700 * MS), ("main read", 50 * MS))):
            script.at(0xffffffff00000000 + index - START, stack, event=sleep, period=length)
        script.write(self.dir / "perf.data")
        slices, messages = self.assert_every_format_has({"main read": 50 * MS, "main wait": 700 * MS},
                                                        "750.00 ms", "-e", "off-cpu")
        self.assertEqual(slices[0][1:4], ("main", 0, 750 * MS))
        self.assertIn("end to end", messages)

    def test_a_sleep_that_perf_reports_on_waking_lies_before_its_sample(self):
        sleep = Event("offcpu-time", SOFTWARE, 10, fields=USUAL_FIELDS | RAW)
        script = Script(Event(period=MS), sleep)
        script.at(0, "spin")
        raw = script.pack("ii", 100, 100) + script.words([600 * MS, 2, USER, script.address("wait"), 0])
        script.sample(event=sleep, pid=0, raw=raw, time=START + 601 * MS)
        script.write(self.dir / "perf.data")
        slices, _ = self.assert_every_format_has({"wait": 600 * MS}, "600.00 ms", "-e", "off-cpu")
        self.assertEqual([item[:4] for item in slices], [(100, "wait", MS, 601 * MS)])

    def test_a_real_program_that_mostly_sleeps(self):
        (self.dir / "nap.c").write_text("#include <time.h>\n#include <unistd.h>\n"
                                        "int main(void) { for (int i = 1; i <= 3; i++) {\n"
                                        "    while (clock() < i * 10000) {}\n    usleep(200000); } }\n")
        self.command("cc", "nap.c", "-o", "nap")
        for options in ([], ["--switch-events", "-e", "context-switches/period=1/"]):
            with self.subTest(options=options):
                self.record("-g", *options, "./nap", events=("-e", "cpu-clock/period=500000/"))
                running = self_times(chrome_slices(self.perfconv("-f", "chrome").stdout)).total()
                self.assertTrue(0 < running <= 1.5 * sum(self.stacks().values()), running)
        if self.summary()["events"][1]["samples"]:  # not where the kernel may not be profiled
            self.assertGreater(sum(self.stacks("-e", "off-cpu").values()), 590 * MS)
