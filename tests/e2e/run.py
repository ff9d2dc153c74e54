"""Lets CTest run each end-to-end test on its own, so that a skipped one shows as such.

usage: run.py --list | --probe | TEST

A class whose tests share something costly, such as a browser, sets `runs_as_one` and is listed whole.

If $PERFCONV_EXPECTED_SKIPS is set, a test fails that skips for a reason which that expression does not match.

A test that fails only in statistical assertions (Case.statistically) gets three tries. Each retry is told,
and also appended to the file $PERFCONV_RETRIES if that is set, since CTest hides what a passed test printed.
"""

import os
import re
import sys
import unittest
from pathlib import Path

from harness import Unlucky, why_perf_cannot_record

SKIPPED = 77
TRIES = 3


def names(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from names(test)
        else:
            yield test.id().rpartition(".")[0] if getattr(test, "runs_as_one", False) else test.id()


def list_tests():
    loader = unittest.TestLoader()
    print(*dict.fromkeys(names(loader.discover(Path(__file__).parent))), sep="\n")
    return "\n".join(loader.errors) or 0


class Result(unittest.TextTestResult):
    unlucky = 0

    def addFailure(self, test, error):
        super().addFailure(test, error)
        self.unlucky += error[0] is Unlucky

    def addSubTest(self, test, subtest, error):
        super().addSubTest(test, subtest, error)
        self.unlucky += bool(error) and error[0] is Unlucky

    def was_only_unlucky(self):
        return 0 < self.unlucky == len(self.failures) + len(self.errors)


def tell_retry(name, result):
    line = f"retried {name}: {result.failures[0][1].rpartition('Unlucky: ')[2].splitlines()[0][:200]}"
    print(line, file=sys.stderr)
    with open(os.environ.get("PERFCONV_RETRIES", os.devnull), "a") as retries:
        print(line, file=retries)


def run(name):
    """A test of which any part was skipped has not passed."""
    runner = unittest.TextTestRunner(verbosity=2, resultclass=Result)
    for tries_left in reversed(range(TRIES)):
        result = runner.run(unittest.defaultTestLoader.loadTestsFromName(name))
        if not tries_left or not result.was_only_unlucky():
            break
        tell_retry(name, result)
    expected = os.environ.get("PERFCONV_EXPECTED_SKIPS", "")
    unexpected = [reason for _, reason in result.skipped if not re.search(expected, reason)]
    if unexpected:
        return f"skipped, which is not expected here: {unexpected}"
    return 1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0


if __name__ == "__main__":
    if sys.argv[1] == "--probe":
        print(why_perf_cannot_record() or "")
    else:
        sys.exit(list_tests() if sys.argv[1] == "--list" else run(sys.argv[1]))
