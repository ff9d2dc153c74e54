"""The bytes of the HTML page. test_html_use.py and test_html_figures.py open it in a browser."""

import json
import random

from harness import FIXTURES, Case
from named_stacks import NamedStacks
from perf_data import SOFTWARE, Event
from timelines import MS, START, Script

ALPHA = FIXTURES / "arm64"


class Bytes(Case):
    def page_data(self, name):
        return json.loads((self.dir / name).read_text().split('id="data">')[1].removesuffix("</script>\n"))

    def test_the_order_of_samples_and_the_number_of_jobs_do_not_matter(self):
        stacks = [(f"f{n % 7};g{n % 11};h{n % 13}", n + 1, 100 + n % 3) for n in range(500)]
        outputs = []
        for jobs, order in (1, stacks), (4, stacks[::-1]):
            recording = NamedStacks()
            for names, *_ in order:
                for name in names.split(";"):
                    recording.address(name)
            recording.stack("f0", 1, time=START)
            for index, (names, weight, tid) in enumerate(order):
                recording.stack(names, weight, tid=tid, time=START + 500 * MS + index)
            recording.stack("f0", 1, time=START + 1000 * MS)
            self.perfconv(recording.write(self.dir / "perf.data"), "-j", jobs, "-o", "a.html", "-o", "a.svg")
            outputs.append([(self.dir / name).read_bytes() for name in ("a.html", "a.svg")])
        self.assertEqual(outputs[0], outputs[1])

    def test_an_archive_gives_the_same_page_but_for_times_that_it_lacks(self):
        source = (ALPHA / "ipc.data", "--symfs", ALPHA / "symfs")
        self.perfconv(*source, "-o", "plain.pb.gz", "-o", "direct.html")
        self.perfconv(*source, "--timestamps", "-o", "timed.pb.gz")
        for name in "plain", "timed":
            self.perfconv(f"{name}.pb.gz", "-o", f"{name}.html")
        direct, plain = self.page_data("direct.html"), self.page_data("plain.html")
        self.assertEqual(self.page_data("timed.html"), direct)
        self.assertEqual({key for key in direct if direct[key] != plain[key]}, {"bucketNs", "packed"})

    def test_the_size_does_not_follow_the_number_of_samples(self):
        sizes = []
        for count in 4000, 40_000:
            script, chance = Script(), random.Random(1)
            for index in range(count):
                script.at(index * 10**10 // count, chance.choice(["main a", "main b"]))
            self.perfconv(script.write(self.dir / "perf.data"), "-o", "a.html")
            sizes.append(len(self.page_data("a.html")["packed"]))
        self.assertLess(sizes[1], 2 * sizes[0])

    def test_times_are_coarsened_with_a_warning_whose_cure_works(self):
        script = Script(Event("offcpu-time", SOFTWARE, 10))
        script.at(0, "main")
        for thread in range(2000):
            script.at(10_000 * MS, "main wait", period=10_000 * MS, pid=100 + thread)
        script.write(self.dir / "perf.data")
        self.assertIn("html_thinned", self.codes("-o", "a.html"))
        coarse = self.page_data("a.html")
        self.assertTrue(any("times in steps of" in warning for warning in coarse["warnings"]))
        self.assertNotIn("html_thinned", self.codes("-o", "a.html", "--pid", "100"))
        self.assertEqual(coarse["bucketNs"], 2 * self.page_data("a.html")["bucketNs"])
