"""The commands of docs/investigations.md give the answers that the programs were built to have."""

import re
import unittest

from harness import FIXTURES, ROOT, needs
from live import LiveCase, shell_blocks
from report_text import parse_report, report_rows

OPENING, *SECTIONS = re.split(r"^## ", (ROOT / "docs/investigations.md").read_text(), flags=re.M)


def name_for(section):
    return "test_" + "_".join(re.findall(r"\w+", section.partition("\n")[0].lower()))


@needs("gcc")
class Investigations(LiveCase):
    def investigate(self, status=0):
        """Runs the section that the test is named after."""
        [section] = [section for section in SECTIONS if name_for(section) == self._testMethodName]
        (self.dir / "fixtures").symlink_to(FIXTURES)
        return self.command("sh", "-ec", "".join(shell_blocks(OPENING + section)), status=status)

    def first_function(self, result):
        return next(iter(parse_report(result.stdout)))

    def test_who_is_using_the_cpu(self):
        self.need_paranoia(0)
        result = self.investigate()
        self.assertRegex(" ".join(row[-1] for row in report_rows(result.stdout)), r"\bshop\b")
        self.assertEqual(self.first_function(result), "mix")

    def test_which_of_my_functions_is_it_behind_the_helper(self):
        self.assertEqual(self.first_function(self.investigate()), "checksum")

    def test_which_line(self):
        self.assertRegex(self.investigate().stdout, r"(?m)^.*\d.* 12\b.*sink = sink \* 31 \+ i;")

    def test_why_is_a_request_slow_when_the_cpu_is_idle(self):
        self.need_paranoia(1)
        result = self.investigate()
        self.assertEqual(list(parse_report(result.stdout))[:2], ["query_database", "compute"])

    def test_where_does_it_hang(self):
        self.need_paranoia(1)
        result = self.investigate()
        self.assertEqual(self.first_function(result), "take_lock")
        self.assertRegex(result.stderr, "1 thread was still asleep.*take_lock")

    def test_what_happened_in_that_spike(self):
        self.assertEqual(self.first_function(self.investigate()), "audit")

    def test_who_writes(self):
        self.need_tracepoints()
        self.assertEqual(report_rows(self.investigate().stdout)[0][3:],
                         ["1000000", "21", "traffic", "write_dump"])

    def test_who_allocates_in_the_kernel(self):
        self.need_tracepoints()
        self.assertEqual(self.first_function(self.investigate()), "make_pipes")

    def test_what_faults(self):
        self.assertEqual(report_rows(self.investigate().stdout)[0][-2:], ["300", "index_table"])

    def test_what_regressed(self):
        self.assert_verdict(self.investigate(status=None), r"(?m)^perfconv: render .*grew")


class ThePage(unittest.TestCase):
    def test_every_question_has_a_test(self):
        self.assertEqual(set(map(name_for, SECTIONS)),
                         set(unittest.TestLoader().getTestCaseNames(Investigations)))
