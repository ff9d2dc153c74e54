from collections import namedtuple
from xml.etree import ElementTree

from harness import FIXTURES, Case
from named_stacks import HOSTILE_NAMES, NamedStacks, write_stacks

SVG = "{http://www.w3.org/2000/svg}"
Box = namedtuple("Box", "name figures x y width red blue text")


class Svg(Case):
    def picture(self, *arguments):
        self.perfconv("-o", "out.svg", *arguments)
        return ElementTree.parse(self.dir / "out.svg").getroot()

    def boxes(self, *arguments):
        boxes = {}
        for group in self.picture(*arguments).findall(f"{SVG}g[{SVG}title]"):
            name, figures, *_ = group.findtext(f"{SVG}title").split("\n")
            rect = group.find(f"{SVG}rect").attrib
            red, _, blue = bytes.fromhex(rect["fill"][1:])
            boxes[name] = Box(name, figures, float(rect["x"]), float(rect["y"]), float(rect["width"]),
                              red, blue, group.findtext(f"{SVG}text"))
        return boxes

    def test_frames_hang_from_their_callers_and_are_as_wide_as_their_weight(self):
        write_stacks(self.dir / "perf.data", {"main;b": 500, "main;a;leaf": 250, "main": 250})
        boxes = self.boxes()
        whole = boxes["all"]
        places = {"app": (1, 0, 1), "a": (3, 0, .25), "b": (3, .25, .5), "leaf": (4, 0, .25)}
        for name, (depth, start, share) in places.items():
            self.assertAlmostEqual(boxes[name].x, whole.x + start * whole.width, delta=1)
            self.assertAlmostEqual(boxes[name].width, share * whole.width, delta=1)
            self.assertEqual(boxes[name].y - whole.y, depth * (boxes["app"].y - whole.y))
        self.assertLess(whole.y, boxes["app"].y)
        self.assertEqual(boxes["b"].figures, "500 ns (50.00%)")

    def test_reversed_stacks_begin_with_the_leaf(self):
        write_stacks(self.dir / "perf.data", {"main;leaf": 1})
        boxes = self.boxes("--reverse")
        self.assertEqual(sorted(boxes, key=lambda name: boxes[name].y), ["all", "leaf", "main", "app"])

    def test_the_whole_is_that_of_perf_report(self):
        alpha = FIXTURES / "arm64"
        self.assertIn("Event count (approx.): 432012096\n", (alpha / "fp.report.txt").read_text())
        self.assertEqual(self.boxes(alpha / "fp.data", "--symfs", alpha / "symfs")["all"].figures,
                         "432012096 (100.00%)")

    def test_a_long_name_is_cut_in_its_frame_but_not_in_its_tooltip(self):
        name = "é&" * 200
        write_stacks(self.dir / "perf.data", {name: 1, "other": 9})
        text = self.boxes()[name].text
        self.assertTrue(text.endswith("…") and name.startswith(text[:-1]) and 10 < len(text) < 20, text)

    def test_a_narrow_frame_loses_template_arguments_and_then_scopes(self):
        long = "x" * 30
        drawn = {f"a::b<{long}, c<d>>::push": "a::b<…>::push", f"{long}::b<c>::pop": "pop",
                 "a::b<c>::top": "a::b<c>::top", f"a<{long}>::operator<<": "a<…>::operator<<",
                 f"{long}::f(a::b)": "f(a::b)", f"<fn() -> {long}>::call": "<…>::call",
                 f"{long}::f<unclosed": "f<unclosed"}
        write_stacks(self.dir / "perf.data", dict.fromkeys(drawn, 1))
        boxes = self.boxes("--names", "raw")
        self.assertEqual({name: boxes[name].text for name in drawn}, drawn)

    def test_any_name_stays_text(self):
        write_stacks(self.dir / "perf.data", {(name,): 1 for name in HOSTILE_NAMES})
        self.assertEqual({element.tag.removeprefix(SVG) for element in self.picture().iter()},
                         {"svg", "style", "g", "title", "rect", "text", "tspan"})
        boxes = self.boxes()
        self.assertEqual(len(boxes), len(HOSTILE_NAMES) + 2)
        self.assertLessEqual({"]]>&amp;", "</script><script>alert(1)</script>", "two\\x0alines"}, set(boxes))

    def test_a_comparison_is_red_where_weight_grew_and_blue_where_it_shrank(self):
        write_stacks(self.dir / "base.data", {"grew": 100, "shrank": 300, "same": 100, "gone": 70})
        write_stacks(self.dir / "perf.data", {"grew": 300, "shrank": 100, "same": 100, "new": 100})
        boxes = self.boxes("--base", "base.data")
        redness = {name: round((boxes[name].red - boxes[name].blue) / 130)
                   for name in ("grew", "shrank", "same", "new")}
        self.assertEqual(redness, {"grew": 1, "shrank": -1, "same": 0, "new": 1})
        self.assertEqual(boxes["grew"].figures, "300 ns (50.00%), +200.0% from 100 ns")
        self.assertIn("stacks that are gone held 70 ns", (self.dir / "out.svg").read_text())

    def test_colour_follows_the_size_of_a_change_in_the_whole(self):
        write_stacks(self.dir / "base.data", {"large": 995, "small": 5})
        write_stacks(self.dir / "perf.data", {"large": 1115, "small": 20})
        boxes = self.boxes("--base", "base.data")
        small, large = boxes["small"], boxes["large"]
        self.assertTrue(0 < small.red - small.blue < large.red - large.blue)

    def test_the_heading_names_the_base_and_says_when_it_was_scaled(self):
        base = write_stacks(self.dir / "a&b.data", {"main": 200})
        write_stacks(self.dir / "perf.data", {"main": 300})
        plain, scaled = (self.picture("--base", base, *more).findall(f"{SVG}g/{SVG}text")[1].text
                         for more in ((), ["--normalize"]))
        self.assertIn("300 ns, +50.0% from 200 ns in a&b.data;", plain)
        self.assertIn("300 ns, against a&b.data scaled ×1.5 to the same total;", scaled)

    def test_threads_too_many_to_draw_are_reported_with_a_cure_that_works(self):
        recording = NamedStacks()
        for tid in range(100, 3100):
            recording.comm(f"worker {tid}", tid=tid)
            recording.stack("main", 1, tid=tid)
        recording.write(self.dir / "perf.data")
        self.assertIn("leaves out 100.0%", self.perfconv("-o", "out.svg").stderr)
        self.assertIn("100.0% is in frames too narrow to draw", (self.dir / "out.svg").read_text())
        self.assertNotIn("svg_too_narrow", self.codes("-o", "out.svg", "--group", "none"))

    def test_a_comparison_matches_functions_across_a_renamed_binary(self):
        alpha = FIXTURES / "arm64"
        boxes = self.boxes(alpha / "pac-fp.data", "--base", alpha / "fp.data", "--symfs", alpha / "symfs",
                           "--group", "none", "--weight", "samples")
        self.assertRegex(boxes["heavy_caller"].figures, r"% from \d+ samples$")

    def test_frames_too_deep_to_draw_are_reported(self):
        write_stacks(self.dir / "perf.data", {("f",) * 600: 1})
        self.assertIn("more than 512 deep", self.perfconv("-o", "out.svg").stderr)
        self.assertEqual((self.dir / "out.svg").read_text().count("<title>"), 513)
