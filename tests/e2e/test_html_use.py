"""The page under the pointer and the keys, with stacks whose every figure is known by construction."""

from urllib.parse import urlencode

import pprof_file
from named_stacks import HOSTILE_NAMES, NamedStacks, write_stacks
from page import InBrowser, Shop, redness
from perf_data import HARDWARE, Event

# Rows 0 to 2 are all, app and main. Row 3 is parse (0 to 0.3) and render (0.3 to 0.9).
STACKS = {"main;parse;copy": 200, "main;parse": 100, "main;render;copy": 100, "main;render;draw;draw": 500,
          "main": 100}


def names(tables):
    return [row["Function"] for row in tables["Functions"]]


class Use(InBrowser):
    def test_it_zooms_inverts_sorts_and_copies(self):
        parse, nothing, status, within, back, *seen = self.use(
            [write_stacks(self.dir / "perf.data", STACKS)],
            ["hover", .1, 3], ["hover", .95, 3], ["click", .5, 3], ["text", "status"],
            ["button", "Inverted"], ["hover", .1, 1], ["button", "Top down"], ["text", "status"],
            ["button", "Reset zoom"], ["button", "Inverted"],
            ["hover", .1, 1], ["hover", .1, 2], ["hover", .5, 2],
            ["rightClick", .25, 3], ["button", "Copy stack"], ["clipboard"],
            ["act", "draw", "Copy name"], ["clipboard"],
            ["tables"], ["button", "Total"], ["tables"], ["button", "Function"], ["button", "Function"],
            ["tables"])
        leaf, caller, recursion, stack, name, by_self, by_total, backwards = seen
        self.assertEqual([parse["name"], parse["Total"], parse["Self"], parse["Samples"]],
                         ["parse", ["300 ns", "30.00%"], ["100 ns", "10.00%"], ["2"]])
        self.assertIsNone(nothing)
        self.assertEqual([status, back], ["600 ns (60.00%) in render"] * 2)
        self.assertEqual([within["name"], within["Self"][0], leaf["Self"][0]], ["copy", "100 ns", "300 ns"])
        self.assertEqual([(frame["name"], frame["Leaf's self"][0], "Total" in frame)
                          for frame in (caller, recursion)],
                         [("parse", "200 ns", False), ("draw", "500 ns", False)])
        self.assertEqual([stack, name], ["main\nrender\ncopy", "draw"])
        self.assertEqual([names(by_self)[:2], names(by_total)[:3], names(backwards)],
                         [["draw", "copy"], ["main", "render", "draw"],
                          ["render", "parse", "main", "draw", "copy"]])

    def test_search_finds_pasted_names_and_reaches_matches_under_a_pixel_wide(self):
        pasted = "shop::make[abi:cxx11]"
        stacks = {f"main;{pasted}": 200_000, "[truncated];read": 100_000, "main;f(int": 50_000,
                  "main;b;needle": 1, "main;z;deep;needle": 2, "main;render": 649_997}
        (self.dir / "in.pb").write_bytes(pprof_file.build(stacks))
        queries = {pasted: "20.00% matched", "[truncated]": "10.00% matched", "f(": "5.00% matched",
                   "^(read|RENDER)$": "10.00% matched", "^(rea|ren)": "75.00% matched", "^zebra": "no match"}
        *shares, table, marks, first, second, again, backwards, drawn = self.use(
            ["in.pb"], *[step for query in queries
                         for step in (["fill", "search", query], ["text", "matched"])],
            ["fill", "search", "needle"], ["tables"], ["marks", 2],
            ["press", "Enter"], ["inspector"], ["press", "Enter"], ["inspector"],
            ["tabTo", "graph"], ["press", "n"], ["inspector"], ["press", "Shift+N"], ["inspector"],
            ["marks", 3])
        self.assertEqual(shares, list(queries.values()))
        self.assertEqual(names(table), ["needle"])
        self.assertEqual({round(mark, 2) for mark in marks}, {.1, 1})
        self.assertEqual([frame["Samples"] for frame in (first, second, again, backwards)],
                         [["2"], ["1"], ["2"], ["1"]])
        self.assertGreater(len(drawn), 10)

    def test_the_keys_reach_everything_and_the_table_is_a_table(self):
        Shop().write(self.dir / "perf.data")
        zoomed, out, inverted, from_menu, span, lane, row, tree, steps, *seen = self.use(
            ["-e", "cycles", "--group", "none"],
            ["press", *["ArrowDown"] * 3, "ArrowLeft", "Enter"], ["text", "status"],
            ["press", "Backspace"], ["text", "status"], ["press", "Escape"],
            ["button", "Inverted"], ["press", "ArrowDown", "ArrowDown", "Enter"], ["text", "status"],
            ["press", "i"], ["tabTo", "metric"], ["press", "/"], ["focused"],
            ["tabTo", "strip"], ["press", "ArrowRight", "ArrowRight", "Shift+ArrowRight"],
            ["texts", "#steps span"], ["press", "Escape"],
            ["tabTo", "split"], ["press", "ArrowDown"], ["tabTo", "db"], ["press", "Enter"],
            ["text", "threads"],
            ["tabTo", "×"], ["press", "Enter"],
            ["tabTo", "Total"], ["press", "Enter"], ["tabTo", "[copy]"],
            ["press", "Home", "ArrowDown", "Enter"],
            ["inspector"], ["accessible", "pane"],
            ["press", "m", *["ArrowDown"] * 3, "Enter"], ["texts", "#steps span"],
            ["tabTo", "warn"], ["press", "Enter"], ["visible", "#warnings"],
            ["press", "Escape"], ["visible", "#warnings"],
            ["background"], ["prefer", "dark"], ["background"], ["press", "t"], ["background"])
        opened, closed, light, dark, toggled = seen
        self.assertEqual([status.split()[-1] for status in (zoomed, out, inverted)],
                         ["[log]", "[main]", "[copy]"])
        self.assertEqual([from_menu, span, lane], ["search", ["From 0.1 to 1.2 s"], "db"])
        self.assertEqual([row["name"], steps], ["[serve]", ["Focus on [serve]"]])
        for role in 'table "Functions"', 'columnheader "Total IPC"', 'rowheader "[serve]"':
            self.assertIn(role, tree)
        self.assertEqual([opened, closed, light == dark, light == toggled], [True, False, False, True])

    def test_reload_back_and_a_pasted_link_restore_the_view(self):
        Shop().write(self.dir / "perf.data")
        look = [["text", "status"], ["tables"], ["texts", "#steps span, [aria-pressed=true]"],
                ["text", "matched"], ["text", "legend"], ["texts", "#lanes > *"], ["texts", "#selected h2"]]
        seen = self.use(
            ["-e", "cycles"], ["choose", "metric", "instructions"], ["choose", "colouring", "IPC"],
            ["drag", .2, .8], ["choose", "split", "by process"], ["act", "[serve]", "Hide function"],
            ["button", "Total"], ["click", .15, 2], ["press", "p"], ["type", "worker"], ["press", "Enter"],
            *look,
            ["press", "i"], ["click", .3, 1], ["press", "/"], ["type", "r"], ["type", "e"], *look,
            ["reload"], *look, ["back"], ["back"], ["back"], *look,
            ["press", "i"], ["click", .3, 1], ["fill", "search", "re"], ["paste"], *look)
        before, after, reloaded, back, pasted = (seen[at:at + len(look)]
                                                 for at in range(0, len(seen), len(look)))
        self.assertRegex(before[0], r"in \[main\]$")
        self.assertNotEqual(before[:4], after[:4])
        self.assertEqual([reloaded, pasted, back], [after, after, before])

    def test_scrolling_renews_the_tooltip_and_a_long_name_can_be_read(self):
        long = "f<" + "argument, " * 300 + "last>"
        write_stacks(self.dir / "perf.data", {(*(f"f{level}" for level in range(100)),): 1})
        (self.dir / "in.pb").write_bytes(pprof_file.build({(long,): 1}))
        self.perfconv("in.pb", "--names", "raw", "-o", "long.html")
        before, after, deep, reset, cut, whole, strip = self.use(
            [], ["hover", .5, 5], ["scroll", 50], ["tooltip"], ["click", .5, 5], ["scrolled"],
            ["button", "Reset zoom"], ["scrolled"],
            ["open", "long.html"], ["hover", .5, 1], ["click", .5, 1], ["inspector"], ["visible", "#time"])
        self.assertEqual([before["name"], after["name"], deep > 0, reset], ["f3", "f53", True, 0])
        self.assertTrue(cut["name"].endswith("… click for the whole name"))
        self.assertEqual([whole["name"], strip], [long, False])

    def test_colours_tell_ipc_and_the_size_of_a_change_in_the_whole(self):
        cycles, instructions = Event("cycles", HARDWARE, 0), Event("instructions", HARDWARE, 1)
        recording = NamedStacks(cycles, instructions)
        for name, instruction_count in ("fast", 4000), ("slow", 250):
            recording.stack(name, 1000, event=cycles)
            recording.stack(name, instruction_count, event=instructions)
        self.perfconv(recording.write(self.dir / "ipc.data"), "-o", "ipc.html")
        write_stacks(self.dir / "base.data", {"gone": 400, "large": 400, "shrank": 195, "small": 5})
        write_stacks(self.dir / "perf.data", {"large": 520, "shrank": 60, "small": 20})
        large, shrank, small, gone, fast, slow, legend = self.use(
            ["--base", "base.data"], ["colour", .3, 2], ["colour", .92, 2], ["colour", .985, 2],
            ["choose", "metric", "cpu (base)"], ["hover", .2, 2], ["open", "ipc.html"],
            ["choose", "colouring", "IPC"], ["colour", .25, 2], ["colour", .75, 2], ["text", "legend"])
        self.assertEqual([redness(colour) for colour in (large, shrank, fast, slow)], [1, -1, -1, 1])
        self.assertTrue(0 < small[0] - small[2] < large[0] - large[2])
        self.assertEqual([gone["name"], gone["Change"]], ["gone", ["400 ns → 0 ns", "-40.00%"]])
        self.assertIn("not read as one group", legend)

    def test_names_and_the_address_stay_text(self):
        markup = "<img src=x onerror=alert(1)>"
        recording = NamedStacks()
        recording.comm("</script><b>")
        recording.comm(markup, pid=200)
        recording.stack(HOSTILE_NAMES, 99)
        recording.stack("other", 1, pid=200)
        recording.write(self.dir / "perf.data")
        self.perfconv("--base", recording.write(self.dir / markup), "-o", "compared.html")
        keys = "metric threads time steps view of zoom inner search colour select pane sort lanes".split()
        addresses = ["#" + urlencode(dict.fromkeys(keys, value))
                     for value in (markup, "constructor", "-1,1e99")]
        title, tables, *seen = self.use(
            [], ["text", "title"], ["tables"], *[["hover", .5, 2 + row] for row in range(len(HOSTILE_NAMES))],
            ["choose", "split", "by thread"], ["act", markup, "Focus on function"], ["press", "p"],
            ["texts", "img, b"], ["texts", "#steps span"], ["open", "compared.html"], ["text", "comparison"],
            *[step for address in [*addresses, "#%E0%A4%A&steps=hide_.focus&&="]
              for step in (["open", "page.html", address], ["value", "search"], ["text", "status"])])
        expected = [name.decode(errors="ignore") for name in HOSTILE_NAMES]
        tooltips, (elements, steps, comparison, *opened) = seen[:len(expected)], seen[len(expected):]
        self.assertEqual([title, elements, steps], ["</script><b>", [], [f"Focus on {markup}"]])
        self.assertEqual([tooltip["name"].rstrip("\ufffd") for tooltip in tooltips], expected)
        self.assertEqual({name.rstrip("\ufffd") for name in names(tables)}, {*expected, "other"})
        self.assertIn(markup, comparison)
        self.assertEqual(opened[::2], [markup, "constructor", "-1,1e99", ""])
        self.assertEqual(set(opened[1::2]), {"100 ns (100.00%) in all"})
