"""What earlier releases wrote opens whole. The independent decoder, and what each release showed, say so."""

import hashlib
import json
import lzma
from collections import Counter

import pprof_file
from harness import FIXTURES, Case

FIRST, SECOND = FIXTURES / "archive/0.1.0", FIXTURES / "archive/0.2.0"
SHOWN = {folder / name: shown for folder in (FIRST, SECOND)
         for name, shown in json.loads(lzma.decompress((folder / "views.json.xz").read_bytes())).items()}
COUNTS = ("metric", "events", "incomplete", "lost", "truncated_stacks", "broken_stacks",
          "leaf_callers_injected", "leaf_callers_unproven", "symbolized_percent")


def content(path):
    """Every value, by its type, stack and labels. The kernel's addresses are hidden now."""
    def place(location):
        file = location.mapping and location.mapping.file
        return (file, file and location.mapping.build_id, file != "[kernel.kallsyms]" and location.offset,
                *((line.line, line.function.name, line.function.file, line.function.start_line)
                  for line in location.lines))

    profile, values = pprof_file.read(path), Counter()
    types = [(name.replace("-", "_").replace(":", "_"), unit) for name, unit in profile.sample_types]
    for sample in profile.samples:
        key = (*map(place, sample.locations), *sorted(sample.labels.items()))
        for kind, value in (("calls and losses", not any(sample.values)), *zip(types, sample.values)):
            values[kind, key] += value
    return values, profile.time_nanos, profile.duration_nanos


class Whole(Case):
    def test_archived_again_they_hold_the_same(self):
        for path in SHOWN:
            with self.subTest(path):
                self.perfconv(path, "--timestamps", "-o", "again.pb")
                self.assertTrue(content(self.dir / "again.pb") == content(path))

    def test_they_show_what_they_showed(self):
        for path, shown in SHOWN.items():
            self.perfconv(path, "--timestamps", *(f"-o{name}" for name in (
                "again.pb", "out.txt", "out.md", "out.svg", "out.html", "out.speedscope.json", "out.fxprof")))
            for source in (path, "again.pb"):
                with self.subTest(path=path, source=source):
                    for options, digest in shown["views"].items():
                        output = self.perfconv(source, *options.split(), binary=True).stdout
                        self.assertEqual(hashlib.sha256(output).hexdigest()[:16], digest, options)
                    self.check_summary(self.summary(source), shown["summary"])

    def check_rows(self, found, expected, *fields):
        self.assertEqual(*([[row[field] for field in fields] for row in rows] for rows in (found, expected)))

    def check_summary(self, summary, expected):
        self.assertEqual([summary[field] for field in COUNTS], [expected[field] for field in COUNTS])
        self.check_rows(summary["modules"], expected["modules"], "path", "weight", "problem")
        if "findings" in expected:
            self.check_rows(summary["findings"], expected["findings"], "code", "subject", "count")
        else:
            told = [warning.removeprefix("the archive says: ") for warning in summary["warnings"]]
            self.assertEqual([warning for warning in expected["warnings"] if warning not in told], [])


class OfTheFirstRelease(Case):
    """Its archives have their findings only as counts and sentences."""

    def test_the_counts_add_up_in_a_merge(self):
        summary = self.summary(*[FIRST / "processes.pb.gz"] * 2)
        self.assertEqual((summary["broken_stacks"], summary["leaf_callers_unproven"]), (4, 60))

    def test_a_filter_owns_up_to_what_it_cannot_place(self):
        summary = self.summary(FIRST / "busy.pb.gz", "--tid", "101")
        self.assertEqual((summary["broken_stacks"], summary["lost"]), (0, 5))
        self.assertIn("unplaced_left_out", [finding["code"] for finding in summary["findings"]])

    def test_strict_still_sees_their_damage_and_time_cuts_their_traces(self):
        self.perfconv(FIRST / "cut.pb.gz", "--strict", status=3)
        parts = [sum(self.folded(FIRST / "trace.pb.gz", "--time", span).values())
                 for span in (",0.00001", "0.00001,")]
        self.assertAlmostEqual(sum(parts), pprof_file.read(FIRST / "trace.pb.gz").total(), delta=20)
        self.assertGreater(min(parts), 1000)
