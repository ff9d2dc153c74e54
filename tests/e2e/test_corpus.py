"""Public recordings of perf 3.2 to 6.12, from the folder that $PERFCONV_CORPUS names.

Its expected.tsv has perf's own totals, under the heading: file, event, samples, period.
"""

import csv
import os
import unittest
from pathlib import Path

from harness import Case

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
