"""The page's instructions, which must be those of --disassemble whatever is selected."""

import re

from harness import needs
from listings import Row
from page import InBrowser, plain
from test_instructions import MARKED, SKID, InstructionCase


def as_listed(row):
    """A row of the page, as parse_listings gives one of the report."""
    text = row["Instruction"]
    if not row["Address"]:
        return " ".join(filter(None, [row["Self"], plain(row["Self Weight"]), text.strip()]))
    instruction, _, remark = text[4:].partition("  ; ")
    total, own = (int(plain(row[title]) or 0) for title in ("Total Weight", "Self Weight"))
    return Row(total, own, int(row["Address"], 16), text[2] == ">", instruction, remark)


@needs("gcc", "nm", "strip", "readelf")
class Instructions(InBrowser, InstructionCase):
    def setUp(self):
        super().setUp()
        self.build(source=MARKED.replace("mix();", "mix(); /* </script><img src=x onerror=alert(1)> */"))
        self.recording()

    def assert_is_listing(self, tables, *options):
        [rows] = self.listings(*options).values()
        rows = [re.sub(r"(?<=[\d%]) {2,}(?=[\d.])", " ", row) if "..." in row else row for row in rows[:-1]]
        [shown] = tables.values()
        self.assertEqual(list(map(as_listed, shown)), rows)

    def test_it_is_the_reports_listing_and_follows_the_selection(self):
        whole, note, inlined, hidden, thread = self.use(
            ["--embed-code", "--embed-source"], ["act", "work", "Show instructions"], ["tables"],
            ["texts", "#pane > .note"],
            ["button", "Functions"], ["act", "mix", "Show instructions"], ["tables"],
            ["button", "Functions"], ["act", "leaf", "Hide function"], ["act", "work", "Show instructions"],
            ["tables"], ["press", "u", "p"], ["type", "101"], ["press", "Enter"], ["tables"])
        self.assertEqual([list(whole), note], [[f"work in app at {self.at['work']:x}"], [SKID]])
        self.assert_is_listing(whole, "^work$")
        self.assert_is_listing(inlined, "^mix$")
        self.assert_is_listing(hidden, "^work$", "--hide", "^leaf$")
        self.assert_is_listing(thread, "^work$", "--tid", "101")

    def test_a_fold_opens_and_a_jump_leads_to_its_target(self):
        before, target, after = self.use(
            ["--embed-code"], ["act", "work", "Show instructions"], ["texts", "td.address"],
            ["button", "on to line 18"], ["texts", "tr:focus .address"],
            ["button", "... 36 instructions"], ["texts", "td.address"])
        self.assertEqual(target, [f"{self.at['far']:x}"])
        self.assertEqual(sorted(set(after) - set(before)),
                         [f"{address:x}" for address in range(self.at["far"] - 36, self.at["far"])])

    def test_it_fits_a_phone_and_is_not_offered_without_the_code(self):
        [width] = self.use(["--embed-code", "--base", "perf.data"], ["tapButton", "Functions"],
                           ["row", "work"], ["tapButton", "Instructions"], ["pageWidth"], device="phone")
        bare, is_offered = self.use([], ["pageWidth"], ["visible", "[data-pane=instructions]"],
                                    device="phone")
        self.assertEqual([width, is_offered], [bare, False])
