"""Lets CTest run each end-to-end test on its own, so that a skipped one shows as such.

usage: run.py --list | TEST

If $PERFCONV_EXPECTED_SKIPS is set, a test fails that skips for a reason which that expression does not match.

On a shared machine the same work may take twice the time in one run as in the next. So a test that has
sampled a program by the clock gets three tries. Any other gets one.
"""

import os
import re
import sys
import unittest
from pathlib import Path

from harness import Case

SKIPPED = 77
TRIES = 3


def names(suite):
    for test in suite:
        yield from names(test) if isinstance(test, unittest.TestSuite) else [test.id()]


def list_tests():
    loader = unittest.TestLoader()
    print(*names(loader.discover(Path(__file__).parent)), sep="\n")
    return "\n".join(loader.errors) or 0


def run(name):
    """A test of which any part was skipped has not passed."""
    for _ in range(TRIES):
        result = unittest.TextTestRunner(verbosity=2).run(unittest.defaultTestLoader.loadTestsFromName(name))
        if result.wasSuccessful() or not Case.has_sampled_time:
            break
    expected = os.environ.get("PERFCONV_EXPECTED_SKIPS", "")
    unexpected = [reason for _, reason in result.skipped if not re.search(expected, reason)]
    if unexpected:
        return f"skipped, which is not expected here: {unexpected}"
    return 1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0


if __name__ == "__main__":
    sys.exit(list_tests() if sys.argv[1] == "--list" else run(sys.argv[1]))
