"""The gate leads with the function that changed."""

import json
import os

from harness import FIXTURES, needs
from perf_data import REGS_USER, STACK_USER, USER, USUAL_FIELDS, Event, Recording
from production import DWARF, FP, ProductionCase
from test_compare import ProfilesCase

SOURCES = FIXTURES / "questions"
CHANGED = {"slower": "checksum", "more": "render", "new": "audit"}


class Planted(ProductionCase):
    def check(self, record, *command, spelling="{}"):
        record(*command)
        self.perfconv("-o", "base.pb.gz")
        for change, function in CHANGED.items():
            with self.subTest(change):
                record(*command, change)
                result = self.perfconv("-q", "--base", "base.pb.gz", "--fail-above", "20", status=None)
                self.assert_verdict(result, f"^perfconv: {spelling.format(function)} .*grew")

    @needs("gcc")
    def test_c(self):
        self.command("gcc", "-O2", "-g", "-fno-omit-frame-pointer", SOURCES / "shop.c", "-o", "shop")
        self.check(self.record, *FP, "./shop")

    @needs("rustc")
    def test_rust(self):
        self.command("rustc", "-O", "-g", SOURCES / "shop.rs", "-o", "shop", env=os.environ)
        self.check(self.record, *DWARF, "-F", "1000", "./shop", spelling="shop::{}")

    @needs("node")
    def test_node(self):
        self.check(self.record_runtime, *FP, "node", "--perf-basic-prof", "--no-turbo-inlining",
                   "--interpreted-frames-native-stack", SOURCES / "shop.js", spelling="JS:{}")


class Built(ProfilesCase):
    BASE = {"main;a;shared": 1000, "main;b;shared": 1000, "main;c;x": 1000, "main;c;y": 1000,
            "main;d;std::sort": 1000}

    def gate(self, changes, *options):
        self.perfconv(self.write("new", self.BASE | changes), "--base", self.write("old", self.BASE),
                      "--fail-above", "10",
                      "--summary", "summary.json", *options, status=3)
        return json.loads((self.dir / "summary.json").read_text())["failed_gates"]

    def test_a_recursive_function_is_not_its_own_reason(self):
        stacks = ["main" + ";walk" * depth + ";shared" for depth in range(1, 5)]
        self.BASE = self.BASE | dict.fromkeys(stacks, 500)
        self.assertRegex(self.gate(dict.fromkeys(stacks, 2000))[0], "^walk grew .*; it calls shared more")

    def test_each_kind_of_change_has_its_function_and_one_path(self):
        for changes, function, path in (({"main;a;shared": 2000, "main;b;shared": 2100}, "shared",
                                         "main > b > shared"),
                                        ({"main;a;shared": 3000}, "a", "main > a"),
                                        ({"main;c;shared": 2000}, "c", "main > c"),
                                        ({"main;c;fresh": 2000}, "fresh", "main > c > fresh"),
                                        ({"main;c;x": 3000}, "x", "main > c > x"),
                                        ({"main;c;x": 2000, "main;c;y": 2000}, "c", "main > c"),
                                        ({"main;d;std::sort": 3000}, "d", "main > d")):
            for options in ((), ("--normalize",)):
                with self.subTest(changes=changes, options=options):
                    first, second = self.gate(changes, *options)
                    self.assertEqual((first.split(" grew by ")[0], second), (function, f"its path: {path}"))

    def test_two_regressions_are_two_lines(self):
        self.assertEqual([line.split()[0]
                          for line in self.gate({"main;c;x": 3000, "main;a;shared": 4000})[:-1]], ["a", "x"])

    def test_markdown_opens_with_the_verdict_and_says_what_was_scaled(self):
        self.gate({"main;c;x": 3000}, "--normalize", "-o", "comment.md")
        lines = [line for line in (self.dir / "comment.md").read_text().splitlines() if line.strip("> ")]
        self.assertEqual(lines[1], "**The gate failed: a function grew by more than 10% of the base.**")
        self.assertRegex(lines[2], "^> x grew by ")
        self.assertIn("The base was scaled", str(lines))
        self.assertIn("The gate passed",
                      self.perfconv("old", "--base", "old", "--fail-above", "1", "-f", "markdown").stdout)

    def test_a_base_that_was_recorded_differently_is_told(self):
        def archive(name, event):
            recording = Recording(event)
            recording.sample([USER, 0x1000])
            self.perfconv(recording.write(self.dir / "perf.data"), "-o", name)
            return name

        archive("now.pb", Event())
        for event, words in ((Event(fields=USUAL_FIELDS | REGS_USER | STACK_USER),
                              "DWARF unwinding instead of frame pointers"),
                             (Event("task-clock", config=1), "the event task-clock instead of cpu-clock"),
                             (Event(period=4000), "a sample every 4.00 us instead of 1.00 us"),
                             (Event(), None)):
            result = self.perfconv("now.pb", "--base", archive("base.pb", event), "--normalize", "-f",
                                   "markdown")
            for text in (result.stdout, result.stderr):
                self.assertEqual(text.count("recorded differently"), bool(words))
                self.assertIn(words or "", text)
