"""What the tests of the HTML page share: a browser, a recording to explore, and the report to agree with."""

import json
import os
import random
import subprocess
import tempfile
import unittest

from harness import ROOT, SANITIZED, Case, needs
from named_stacks import NamedStacks
from perf_data import HARDWARE, KERNEL, USER, Event
from report_text import parse_report
from timelines import MS, START

VIEWERS = ROOT / "tests/viewers"

# Names that begin with "sys" are the kernel's. Any other is a library of its own, and is shown in brackets.
SHOP_STACKS = ["main serve parse copy", "main serve parse", "main serve render copy", "main serve render",
               "main serve render walk visit walk visit walk", "main serve render walk copy",
               "main serve send sys_write sys_copy", "main log sys_write", "main", "copy", "sys_idle"]
SHOP_THREADS = [(100, 100), (100, 101), (200, 200)]


class Shop(NamedStacks):
    """Ten seconds of three threads in two programs, in which IPC varies, with a spike from 6 to 6.3 s."""

    def __init__(self, seed=1, stacks=SHOP_STACKS):
        super().__init__(Event("cycles", HARDWARE, 0), Event("instructions", HARDWARE, 1))
        self.libraries = {}
        self.comm("app", time=0)
        self.fork(100, 101, time=0)
        self.comm("worker", tid=101, time=0)
        self.comm("db", pid=200, time=0)
        chance = random.Random(seed)
        for step in range(2000):
            self.run(step * 5 * MS, chance.choice(stacks), chance.choice(SHOP_THREADS), chance)
            if 1200 <= step < 1260:
                for part in 1, 2, 3:
                    self.run((step * 5 + part) * MS, "main collect copy", (100, 101), chance)

    def library(self, name):
        if name not in self.libraries:
            self.libraries[name] = 0x10000 * (len(self.libraries) + 1)
            for pid in 100, 200:
                self.mmap(self.libraries[name], 0x1000, f"/missing/{name}", pid=pid, time=0)
        return self.libraries[name] + 0x100

    def address(self, name):
        self.time = START - MS
        return super().address(name)

    def run(self, time_ns, stack, thread, chance):
        names = stack.split()[::-1]
        kernel = [self.address(name) for name in names if name.startswith("sys")]
        user = [self.library(name) for name in names if not name.startswith("sys")]
        chain = [KERNEL] * bool(kernel) + kernel + [USER] * bool(user) + user
        cycles = chance.randrange(900, 1100)
        instructions = cycles * (sum(stack.encode()) % 13 + 1) // 4
        for event, period in zip(self.events, (cycles, instructions)):
            self.sample(chain, period=period, event=event, pid=thread[0], tid=thread[1], time=START + time_ns)


def plain(cell):
    """As the report writes it."""
    return "0" if cell == "0 ns" else cell.replace(",", "").replace("µ", "u").removesuffix(" samples")


def redness(colour):
    return round((colour[0] - colour[2]) / 130)


@needs("node", "chromium")
@unittest.skipUnless((VIEWERS / "node_modules").is_dir(), "needs npm ci in tests/viewers")
@unittest.skipIf(SANITIZED, "the page is the same in every build")
class InBrowser(Case):
    """Every use also checks for console errors, dialogs and requests."""

    maxDiff = None
    runs_as_one = True

    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="perfconv-browser-"))
        cls.browser = cls.enterClassContext(subprocess.Popen(
            ["node", VIEWERS / "use_page.js"], env={**os.environ, "HOME": home}, encoding="utf-8",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))

    def use(self, arguments, *steps, device="desktop", output="page.html"):
        """What the steps of use_page.js saw."""
        self.perfconv("-o", output, *arguments)
        request = {"file": str(self.dir / output), "device": device, "steps": steps}
        print(json.dumps(request), file=self.browser.stdin, flush=True)
        result = json.loads(self.browser.stdout.readline())
        self.assertEqual(result["problems"], [])
        return result["seen"]

    def report(self, *arguments):
        return parse_report(self.perfconv("-f", "report", *arguments).stdout)

    def assert_table_is_report(self, tables, *arguments):
        report = self.report(*arguments)
        self.assertTrue(report)
        titles = [title for title in next(iter(report.values())) if title not in ("Function", "chains")]
        shown = {row["Function"]: [plain(row[title]) for title in titles] for row in tables["Functions"]}
        expected = {name: [row[title] for title in titles] for name, row in report.items()}
        self.assertEqual(shown, expected, arguments)
