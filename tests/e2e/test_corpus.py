"""Public recordings of perf 3.2 to 6.12, from the folder that $PERFCONV_CORPUS names.

Its expected.tsv has perf's own totals, under the heading: file, event, samples, period.
"""

import csv
import os
import unittest
from collections import Counter
from pathlib import Path

import pprof_file
from harness import Case, parse_folded

CORPUS = os.environ.get("PERFCONV_CORPUS")


@unittest.skipUnless(CORPUS, "PERFCONV_CORPUS is not set")
class Corpus(Case):
    def test_every_recording_is_read_to_its_end_with_the_totals_of_perf(self):
        with open(Path(CORPUS, "expected.tsv")) as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        paths = sorted(Path(CORPUS).glob("*perf.data*"))
        self.assertLessEqual({row["file"] for row in rows}, {path.name for path in paths})
        for path in paths:
            with self.subTest(path.name):
                summary = self.summary(path.resolve())
                self.assertFalse(summary["incomplete"], summary["warnings"])
                expected = [(row["event"], int(row["samples"]), int(row["period"]))
                            for row in rows if row["file"] == path.name]
                if expected:
                    self.assertCountEqual([(event["name"], event["samples"], event["period"])
                                           for event in summary["events"] if event["samples"]], expected)


@unittest.skipUnless(CORPUS, "PERFCONV_CORPUS is not set")
class Simpleperf(Case):
    """From the Android Open Source Project's test data, in the folder `simpleperf`."""

    def path(self, name):
        return Path(CORPUS, "simpleperf", name).resolve()

    def as_simpleperf_folds(self, sample):
        """It hides ART but for native methods, joins a method's two forms, and drops the leaf."""
        shown, previous = [], ""
        for place in reversed(sample.locations):
            name, file = place.lines[0].function.name, place.mapping.file
            if "_jit_" in file:
                shown[-1:] = shown[-1:] if shown[-1] != name else []
                shown.append(name + "_[j]")
            elif name != "art_jni_trampoline" and ("libart.so" not in file
                                                   or previous == "art_jni_trampoline"):
                shown.append("unknown" if file.startswith("[kernel") else name)
            previous = name
        return ";".join([sample.labels["comm"], *shown[:-1]]).replace("run_[j]", "run")

    def test_stacks_equal_its_own(self):
        for name, options in (("perf_with_jit_symbol.foldedstack", ()),
                              ("perf_with_two_event_types.foldedstack", ()),
                              ("perf_with_two_event_types.foldedstack_cpu_clock", ("-e", "cpu-clock"))):
            self.perfconv(self.path(name).with_suffix(".data"), "--names", "full", *options, "-o", "out.pb")
            profile, found = pprof_file.read(self.dir / "out.pb"), Counter()
            column = next(index for index, (kind, _) in enumerate(profile.sample_types)
                          if (kind == "cpu" if options else kind.endswith("cycles")))
            for sample in profile.samples:
                found[self.as_simpleperf_folds(sample)] += sample.values[column]
            self.assertEqual({tuple(stack.split(";")): weight for stack, weight in (+found).items()},
                             parse_folded(self.path(name).read_text()))

    def test_they_are_whole_and_named(self):
        for name in ("display_bitmaps", "with_jit_symbol", "with_trace_offcpu_v2", "with_tracepoint_event"):
            summary = self.summary(self.path(f"perf_{name}.data"), "--strict")
            self.assertGreater(summary["symbolized_percent"], 95, name)
            self.assertEqual(summary["truncated_stacks"], 0)
        self.assertEqual(summary["metric"], "sched:sched_switch")
        sleeps = self.folded(self.path("perf_with_trace_offcpu_v2.data"), "-e", "off-cpu")
        self.assertTrue(any("__epoll_pwait" in stack for stack in sleeps))
