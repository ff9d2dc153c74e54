"""The real viewers read our timelines as we meant them."""

import json
import random
import unittest

from harness import ROOT, SANITIZED, Case, needs
from perf_data import SOFTWARE, Event
from timelines import MS, START, Script, ledger_calls, ledger_trace, plain

VIEWERS = ROOT / "tests/viewers"


@needs("node")
@unittest.skipUnless((VIEWERS / "node_modules").is_dir(), "needs npm ci in tests/viewers")
@unittest.skipIf(SANITIZED, "the files are the same in every build")
class Viewers(Case):
    def view(self, viewer, *files, **options):
        return json.loads(self.command("node", VIEWERS / viewer, *files, **options).stdout)

    @needs("chromium")
    def test_speedscope_opens_both_formats_and_finds_the_hottest_function(self):
        # "hot" ends in the middle of one stack just as it begins in the next, which its importer can muddle.
        stacks = ["main parse hot copy", "main hot", "main hot", "main parse hot", "main parse"]
        script = Script(Event(period=MS))
        for index in range(500):
            script.at(index * MS, stacks[index % 5])
        script.write(self.dir / "perf.data")
        files = ["app.speedscope.json", "app.json", "app.json.gz"]
        self.perfconv(*(f"--output={name}" for name in files))
        for name, seen in zip(files, self.view("open_speedscope.js", *files), strict=True):
            with self.subTest(name):
                self.assertEqual(seen["problems"], [])
                times = {row["name"]: (row["total"].split()[0], row["self"].split()[0])
                         for row in seen["functions"]}
                self.assertEqual(seen["functions"][0]["name"], "[hot]")
                self.assertEqual([times["[hot]"], times["[parse]"], times["[copy]"], times["[main]"][0]],
                                 [("400.00ms", "300.00ms"), ("300.00ms", "100.00ms"),
                                  ("100.00ms", "100.00ms"), "500.00ms"])

    @needs("chromium")
    def test_the_flame_graph_page_has_the_same_time_off_the_cpu(self):
        sleep = Event("offcpu-time", SOFTWARE, 10)
        script = Script(sleep)
        script.at(700 * MS, "main wait", period=700 * MS)
        script.at(800 * MS, "main read", period=50 * MS)
        script.write(self.dir / "perf.data")
        self.perfconv("-o", "page.html")
        request = {"file": str(self.dir / "page.html"), "device": "desktop", "steps": [["hover", 0.5, 0]]}
        [root] = self.view("use_page.js", input=json.dumps(request))["seen"]
        self.assertRegex(root["Total"][0], r"^750(\.0+)? ms$")

    def test_devtools_keeps_every_thread_and_slice_whatever_the_fractions(self):
        script, chance = Script(), random.Random(2)
        script.thread(101, "worker")
        expected = []
        time = 3600 * 10**9
        for index in range(1000):
            outer, inner = "ab"[index % 2], chance.choice("xyz")
            middle = time + chance.choice((1, 333, 77_777))
            end = middle + chance.choice((1, 7, 1_000_003))
            script.at(time, [outer], tid=101, period=middle - time)
            script.at(middle, [outer, inner], tid=101, period=end - middle)
            expected += [(outer, time, end), (f"{outer} {inner}", middle, end)]
            time = end
        script.at(0, "main", period=MS)
        script.lost(3, time=START + 5)
        script.write(self.dir / "perf.data")
        self.perfconv("-o", "trace.json")

        seen = self.view("parse_trace.js", "trace.json")
        self.assertEqual(seen["bounds"], [0, time])
        self.assertEqual([(item["pid"], item["process"], item["tid"], item["name"])
                          for item in seen["threads"]],
                         [(100, "app", 100, "app"), (100, "app", 101, "worker")])
        main, worker = ([(plain(item["stack"]), item["start"], item["end"]) for item in thread["slices"]]
                        for thread in seen["threads"])
        self.assertEqual(main, [("main", 0, MS), ("main lost records", 5, 5)])
        self.assertEqual(worker, expected)

    def test_devtools_keeps_every_traced_call_even_with_a_coarse_clock(self):
        self.perfconv("-o", "trace.json", *ledger_trace("nocyc"))
        [thread] = self.view("parse_trace.js", "trace.json")["threads"]
        self.assertEqual([(len(item["stack"]) - 1, item["stack"][-1]) for item in thread["slices"]],
                         ledger_calls())
