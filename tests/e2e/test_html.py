"""The flame graph page, used in a real browser. Every test also checks for console errors and requests."""

import json
import unittest

from harness import FIXTURES, ROOT, SANITIZED, Case, needs
from named_stacks import HOSTILE_NAMES, NamedStacks, write_stacks
from perf_data import HARDWARE, Event

VIEWERS = ROOT / "tests/viewers"
ALPHA = FIXTURES / "arm64"

# Rows 0 to 2 are all, app and main. Row 3 is parse (0 to 0.3) and render (0.3 to 0.9).
STACKS = {"main;parse;copy": 200, "main;parse": 100, "main;render;copy": 100, "main;render;draw;draw": 500,
          "main": 100}


def redness(colour):
    return round((colour[0] - colour[2]) / 130)


@needs("node", "chromium")
@unittest.skipUnless((VIEWERS / "node_modules").is_dir(), "needs npm ci in tests/viewers")
@unittest.skipIf(SANITIZED, "the page is the same in every build")
class InBrowser(Case):
    def use(self, arguments, *steps):
        """What the steps of use_page.js saw."""
        self.perfconv("-o", "page.html", *arguments)
        printed = self.command("node", VIEWERS / "use_page.js", "page.html", input=json.dumps(steps)).stdout
        result = json.loads(printed)
        self.assertEqual(result["problems"], [])
        return result["seen"]

    def test_it_zooms_searches_and_inverts(self):
        seen = self.use(
            [write_stacks(self.dir / "perf.data", STACKS)],
            ["hover", .1, 3], ["hover", .95, 3],
            ["click", .5, 3], ["hover", .1, 4], ["hover", .95, 4], ["text", "status"],
            ["button", "Reset zoom"], ["hover", .1, 4],
            ["press", "/"], ["type", "^(DRAW|copy)$"], ["text", "matched"],
            ["press", "Escape", "/"], ["type", "draw|copy"], ["text", "matched"],
            ["colour", .1, 4], ["colour", .1, 3],
            ["type", "("], ["text", "matched"],
            ["button", "Invert"], ["hover", .1, 1], ["hover", .1, 2], ["hover", .25, 2], ["hover", .5, 2])
        parse, nothing, zoomed_copy, zoomed_draw, status, copy, *seen = seen
        exact, share, match, other, invalid, *inverted = seen
        self.assertEqual([parse["name"], parse["Total"], parse["Self"], parse["Samples"]],
                         ["parse", ["300 ns", "30.00%"], ["100 ns", "10.00%"], ["2"]])
        self.assertIsNone(nothing)
        self.assertEqual([zoomed_copy["Total"][0], zoomed_draw["name"], status, copy["Total"][0]],
                         ["100 ns", "draw", "600 ns (60.00%) in render", "200 ns"])
        self.assertEqual([exact, share, invalid], ["30.00% matched", "80.00% matched", "invalid pattern"])
        self.assertGreater(max(match) - min(match), 80)
        self.assertLess(max(other) - min(other), 10)
        self.assertEqual([(frame["name"], frame["Total"][0], frame["Self"][0]) for frame in inverted],
                         [("copy", "300 ns", "300 ns"), ("parse", "200 ns", "0 ns"),
                          ("render", "100 ns", "0 ns"), ("draw", "500 ns", "0 ns")])

    def test_keys_do_what_the_pointer_does_and_the_theme_can_change(self):
        widest, left, zoomed, stepped_out, reset, inverted, light, dark, toggled = self.use(
            [write_stacks(self.dir / "perf.data", STACKS)],
            ["press", *["ArrowDown"] * 4], ["tooltip"], ["press", "ArrowLeft"], ["tooltip"],
            ["press", "Enter"], ["text", "status"], ["press", "Backspace"], ["text", "status"],
            ["press", "Escape"], ["text", "status"], ["press", "i", "ArrowDown", "ArrowDown"], ["tooltip"],
            ["background"], ["prefer", "dark"], ["background"], ["press", "t"], ["background"])
        self.assertEqual([widest["name"], left["name"], inverted["name"]], ["render", "parse", "draw"])
        self.assertEqual([status.split()[-1] for status in (zoomed, stepped_out, reset)],
                         ["parse", "main", "all"])
        self.assertNotEqual(light, dark)
        self.assertEqual(light, toggled)

    def test_metric_and_thread_can_be_chosen_and_ipc_coloured(self):
        cycles, instructions = Event("cycles", HARDWARE, 0), Event("instructions", HARDWARE, 1)
        recording = NamedStacks(cycles, instructions)
        recording.fork(100, 101)
        for name, tid, cycle_count, instruction_count in ("fast", 100, 1000, 4000), ("slow", 101, 1000, 250):
            recording.stack(name, cycle_count, tid=tid, event=cycles)
            recording.stack(name, instruction_count, tid=tid, event=instructions)
        fast, slow, legend, tooltip, threads, *statuses = self.use(
            [recording.write(self.dir / "perf.data")],
            ["choose", "colouring", "IPC"], ["colour", .25, 2], ["colour", .75, 2], ["text", "legend"],
            ["hover", .75, 2], ["options", "thread"],
            ["choose", "metric", "instructions"], ["text", "status"],
            ["choose", "thread", "app 100/101"], ["text", "status"],
            ["choose", "metric", "cycles, samples"], ["text", "status"])
        self.assertEqual([redness(fast), redness(slow), tooltip["IPC"]], [-1, 1, ["0.25"]])
        self.assertIn("not read as one group", legend)
        self.assertEqual(threads, ["all", "app (2 threads)", "app 100/100", "app 100/101"])
        self.assertEqual([status.split()[0] for status in statuses], ["4,250", "250", "1"])

    def test_a_comparison_shows_growth_and_what_is_gone(self):
        write_stacks(self.dir / "base.data", {"gone": 400, "grew": 100, "shrank": 500})
        write_stacks(self.dir / "perf.data", {"grew": 300, "shrank": 100})
        grew, shrank, tooltip, gone = self.use(
            ["--base", "base.data"], ["colour", .3, 2], ["colour", .9, 2], ["hover", .3, 2],
            ["choose", "metric", "cpu (base)"], ["hover", .2, 2])
        self.assertEqual([redness(grew), redness(shrank)], [1, -1])
        self.assertEqual(tooltip["Change"], ["100 ns → 300 ns", "+200.0%"])
        self.assertEqual([gone["name"], gone["Change"]], ["gone", ["400 ns → 0 ns", "gone"]])

    def test_any_name_stays_text(self):
        recording = NamedStacks()
        recording.comm("</script><b>")
        recording.stack(HOSTILE_NAMES, 1)
        title, *tooltips = self.use([recording.write(self.dir / "perf.data")], ["text", "title"],
                                    *[["hover", .5, 2 + row] for row in range(len(HOSTILE_NAMES))])
        self.assertEqual(title, "</script><b>")
        self.assertEqual([tooltip["name"].rstrip("\ufffd") for tooltip in tooltips],
                         [name.decode(errors="ignore") for name in HOSTILE_NAMES])

    def test_a_real_recording_has_perfs_total_and_source_positions(self):
        self.assertIn("Event count (approx.): 432012096\n", (ALPHA / "dwarf.report.txt").read_text())
        status, main = self.use([ALPHA / "dwarf.data", "--symfs", ALPHA / "symfs"],
                                ["text", "status"], ["hover", .5, 3])
        self.assertEqual(status, "432,012,096 (100.00%) in all")
        source = (ALPHA / "alpha.c").read_text().splitlines()
        line = next(number for number, text in enumerate(source, 1) if " main(" in text)
        self.assertEqual([main["name"], main["places"]], ["main", ["alpha", f"/opt/demo/alpha.c:{line}"]])


class Bytes(Case):
    def test_the_order_of_samples_and_the_number_of_jobs_do_not_matter(self):
        stacks = [(f"f{n % 7};g{n % 11};h{n % 13}", n + 1, 100 + n % 3) for n in range(500)]
        outputs = []
        for jobs, order in (1, stacks), (4, stacks[::-1]):
            recording = NamedStacks()
            for index, (names, weight, tid) in enumerate(order):
                recording.time = 2 * 10**9 + index * 10**6
                recording.stack(names, weight, tid=tid, time=recording.time + 10**5)
            self.perfconv(recording.write(self.dir / "perf.data"), "-j", jobs, "-o", "a.html", "-o", "a.svg")
            outputs.append([(self.dir / name).read_bytes() for name in ("a.html", "a.svg")])
        self.assertEqual(outputs[0], outputs[1])

    def test_an_archive_gives_the_same_page_and_picture(self):
        self.perfconv(ALPHA / "ipc.data", "--symfs", ALPHA / "symfs", "-o", "a.pb.gz", "-o", "a.html",
                      "-o", "a.svg")
        self.perfconv("a.pb.gz", "-o", "b.html", "-o", "b.svg")
        for suffix in "html", "svg":
            self.assertEqual((self.dir / f"a.{suffix}").read_text(), (self.dir / f"b.{suffix}").read_text())
