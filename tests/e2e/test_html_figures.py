"""Each view of the page shows the text report's figures, for the same filters, span and hidden frames."""

from collections import Counter

from harness import FIXTURES, needs
from page import SHOP_STACKS, InBrowser, Shop, plain
from perf_data import SOFTWARE, Event
from report_text import report_rows
from timelines import MS, START, Script

ARM64 = FIXTURES / "arm64"
ALPHA = (ARM64 / "dwarf.data", "--symfs", ARM64 / "symfs", "--kallsyms", ARM64 / "kallsyms")
# The first sample is at 0, and the last bucket ends at 10 s. These fall in the middle of a bucket.
SPIKE = (.601, .631), ("--time", "6,6.32")


def weights(rows):
    return {row["Function"]: int(plain(row["Total Weight"])) for row in rows}


class Figures(InBrowser):
    def check_shop(self, device):
        Shop().write(self.dir / "perf.data")
        drag, span = SPIKE
        peaks, whole, spike, worker, hidden, neighbours, caller, callee, leaf, matched = self.use(
            ["-e", "cycles"], ["peaks"], ["tables"], ["drag", *drag], ["tables"],
            ["button", "Undo: From 6 to 6.32 s"], ["fill", "from", ""], ["type", "2"],
            ["press", "Enter"],
            ["button", "All threads"], ["type", "100/101"], ["press", "Enter"], ["tables"],
            ["act", "[serve]", "Hide function"], ["act", "sys_write", "Hide the kernel"], ["tables"],
            ["row", "[copy]"], ["button", "Callers and callees"], ["tables"],
            ["button", "Callers"], ["hover", .01, 1],
            ["row", "[render]"], ["button", "Callees"], ["hover", .5, 0],
            ["button", "Inverted"], ["hover", .1, 1],
            ["fill", "search", "walk|parse"], ["text", "matched"], device=device)
        self.assertTrue(.595 < min(peaks) < .605 and .625 < max(peaks) < .635, peaks)
        self.assert_table_is_report(whole, "-e", "cycles")
        self.assertGreater(len({row["Self IPC"] for row in whole["Functions"]}), 5)
        self.assert_table_is_report(spike, "-e", "cycles", *span)
        options = ["-e", "cycles", "--time", "2,10", "--tid", "101"]
        self.assert_table_is_report(worker, *options)
        options += ["--hide", "serve", "--no-kernel"]
        self.assert_table_is_report(hidden, *options)

        report = self.report(*options, "--callers")
        callers = {chain.split()[1]: share for share, chain in report["[copy]"]["chains"] if "<-" in chain}
        self.assertEqual({row["Function"]: row["Total"] for row in neighbours["Called by"]}, callers)
        self.assertEqual([caller["name"], caller["Callee's total"][1]], ["[collect]", callers["[collect]"]])
        self.assertEqual(callee["Total"][1], report["[render]"]["Total"])
        self.assertEqual([leaf["Self"][1], leaf["everywhere"]["Total"][1]],
                         [report[leaf["name"]]["Self"], report[leaf["name"]]["Total"]])
        stacks = self.folded(*options)
        hits = sum(weight for stack, weight in stacks.items() if {"[walk]", "[parse]"} & set(stack))
        self.assertEqual(matched, f"{100 * hits / sum(stacks.values()):.2f}% matched")

    def test_every_view_follows_the_span_the_thread_and_hidden_frames(self):
        self.check_shop("desktop")

    @needs("firefox-esr")
    def test_and_so_it_does_in_firefox(self):
        self.check_shop("firefox")

    def test_a_finger_reads_a_frame_zooms_selects_a_span_and_hides_on_a_phone(self):
        Shop().write(self.dir / "perf.data")
        width, tapped, unzoomed, zoomed, first, last, tables = self.use(
            ["-e", "cycles", "--group", "none"], ["pageWidth"], ["tap", .5, 1], ["inspector"],
            ["text", "status"], ["tap", .5, 1], ["text", "status"],
            ["tapButton", "Actions"], ["tapButton", "Hide function"],
            ["tapButton", "Undo: Hide [main]"], ["swipe", .5, .7], ["value", "from"], ["value", "to"],
            ["tables"], device="phone")
        self.assertEqual(width, 390)
        self.assertEqual([tapped["name"], tapped["Total"][1]],
                         ["[main]", self.report("-e", "cycles")["[main]"]["Total"]])
        self.assertEqual([unzoomed.split()[-1], zoomed.split()[-1]], ["all", "[main]"])
        self.assertEqual([round(float(first)), round(float(last))], [5, 7])
        self.assert_table_is_report(tables, "-e", "cycles", "--time", f"{first},{last}")

    def test_steps_are_the_reports_options_and_can_be_undone_in_any_order(self):
        Shop().write(self.dir / "perf.data")
        options = ("-e", "instructions", "--weight", "samples")
        module = self.report(*options)["sys_copy"]["Module"]
        dropped, both, focused, steps, no_module, recursive, collapsed, picker, lanes = self.use(
            options, ["act", "[copy]", "Drop its samples"], ["tables"],
            ["act", "[render]", "Focus on function"], ["tables"],
            ["button", "Undo: Drop samples in [copy]"], ["tables"], ["texts", "#steps span"], ["press", "u"],
            ["act", "sys_copy", f"Hide module {module}"], ["tables"], ["press", "u"],
            ["row", "[walk]"], ["button", "Callers and callees"], ["tables"],
            ["press", "m"], ["button", "Collapse recursion"], ["tables"],
            ["press", "p"], ["tables", "picker"], ["press", "Escape"],
            ["choose", "split", "by thread"], ["texts", "#lanes > *"])
        focus = ("--focus", "render", "--show-from", "render")
        self.assert_table_is_report(dropped, *options, "--ignore", r"^\[copy")
        self.assert_table_is_report(both, *options, "--ignore", r"^\[copy", *focus)
        self.assert_table_is_report(focused, *options, *focus)
        self.assertEqual(steps, ["Focus on [render]"])
        self.assert_table_is_report(no_module, *options, "--hide", "^sys_copy")

        callees = Counter()
        for stack, weight in self.folded(*options, "--focus", "walk").items():
            callees[stack[stack.index("[walk]") + 1]] += weight
        self.assertEqual(weights(recursive["Calls"]), callees)
        self.assertEqual(weights(collapsed["Calls"]), {"[copy]": callees["[copy]"]})

        entries = picker["Programs and threads"]
        self.assertEqual([entry["Name"] for entry in entries[:3]], ["All threads", "app", "db"])
        by_thread = report_rows(self.perfconv(*options, "-f", "report", "--by", "thread").stdout)
        threads = [entry for entry in entries if entry["Kind"] == "thread"]
        self.assertEqual([(entry["Share"], entry["Name"].split()[0]) for entry in threads],
                         [(row[0], row[-1].split()[0]) for row in by_thread])
        self.assertEqual(lanes, [entry["Name"] for entry in threads])

    def test_a_comparison_has_the_reports_changes_and_says_when_the_base_was_scaled(self):
        Shop(2, [*SHOP_STACKS[1:], "main log cache"]).write(self.dir / "main.data")
        Shop(1, [*SHOP_STACKS, "main serve parse", "main serve check"]).write(self.dir / "perf.data")
        options = ("-e", "cycles", "--base", self.dir / "main.data")
        self.perfconv(*options, "--normalize", "-o", "scaled.html")
        show_all = [["button", "Functions"], ["tables"], ["text", "comparison"]]
        changes, *seen = self.use(
            options, ["tables"], *show_all,
            ["act", "[parse]", "Hide function"], ["press", "p"], ["type", "db"], ["press", "Enter"],
            *show_all,
            ["open", "scaled.html"], *show_all, ["open", "page.html"], ["drag", *SPIKE[0]], *show_all)
        equivalents = [(), ("--hide", "parse", "--comm", "db"), ("--normalize",),
                       (*SPIKE[1], "--base-time", ",", "--normalize")]
        for tables, more in zip(seen[::2], equivalents, strict=True):
            report = self.report(*options, *more)
            self.assertGreater(len(report), 8)
            shown = {row["Function"]: row for row in tables["Functions"]}
            for name, row in report.items():
                for cost in "Self", "Total":
                    self.assertEqual(plain(shown[name][f"{cost} Weight"]), row[f"{cost} Now"])
                    # Scaling rounds each stack's weight, where the page scales the sums.
                    self.assertAlmostEqual(float(shown[name][f"{cost} change"][:-1]), float(row[cost][:-1]),
                                           delta=0.011 if "--normalize" in more else 0, msg=(name, more))

        report = self.report(*options)
        by_self = sorted(report,
                         key=lambda name: int(report[name]["Self Now"]) - int(report[name]["Self Base"]))
        ranked = {caption: [row["Function"] for row in rows] for caption, rows in changes.items()}
        self.assertEqual([ranked["Came"], ranked["Went"]], [["[check]"], ["[cache]"]])
        in_both = [name for name in by_self if name not in ("[check]", "[cache]")]
        self.assertEqual([ranked["Grew"][:2], ranked["Shrank"][:3]], [in_both[:-3:-1], in_both[:3]])
        before, now = (sum(self.folded(name, "-e", "cycles").values()) for name in ("main.data", "perf.data"))
        self.assertEqual(seen[1],
                         f"Compared with main.data: {before:,} → {now:,}, {100 * (now / before - 1):+.2f}%")
        self.assertRegex(seen[5], f"^Compared with main.data, scaled ×{now / before:#.3g} from {before:,} ")
        self.assertRegex(seen[7], "^Compared with all of main.data, scaled")

    def test_a_sleep_is_billed_and_cut_by_a_span_as_in_the_report(self):
        switch = Event("context-switches", SOFTWARE, 3, period=1, flags=("sample_id_all", "context_switch"))
        script = Script(Event(period=10 * MS), switch)
        for second, stack in enumerate(["main read libc.so.6", "main lock libc.so.6", "libc.so.6"] * 3):
            start = second * 1000 * MS
            script.at(start, stack)
            script.at(start + 10 * MS, stack, event=switch)
            script.switch(out=True, time=START + start + 10 * MS, event=switch)
            script.switch(out=False, time=START + start + (300 + 70 * second) * MS, event=switch)
        script.write(self.dir / "perf.data")
        wall, asleep = self.use(["-e", "wall"], ["tables"], ["choose", "metric", "off-cpu"],
                                ["fill", "from", "1.2"], ["fill", "to", "6.4"], ["press", "Enter"],
                                ["tables"])
        self.assert_table_is_report(wall, "-e", "wall")
        self.assert_table_is_report(asleep, "-e", "off-cpu", "--time", "1.2,6.4")
        # 1.07 s with no code of the user's, 0.89 s and 0.74 s.
        self.assertEqual([row["Function"] for row in asleep["Functions"][:3]],
                         ["[libc.so.6]", "[read]", "[lock]"])

    def test_a_real_recording_has_the_reports_functions_and_lines_and_its_source_stays_text(self):
        hostile = " // </script><img src=x onerror=alert(1)><!--"
        source = [line + hostile for line in (ARM64 / "alpha.c").read_text().splitlines()]
        self.source("alpha.c", "\n".join(source))
        self.perfconv(*ALPHA, "--source-dir", self.dir, "-o", "bare.html")
        self.assertNotIn("onerror=alert", (self.dir / "bare.html").read_text())
        self.assertIn("Event count (approx.): 432012096\n", (ARM64 / "dwarf.report.txt").read_text())
        status, functions, main, lines, first, last, part = self.use(
            [*ALPHA, "--embed-source", "--source-dir", self.dir], ["text", "status"], ["tables"],
            ["act", "main", "Show lines"], ["inspector"], ["tables"],
            ["drag", .2, .6], ["value", "from"], ["value", "to"], ["tables"])
        self.assertEqual(status, "432,012,096 (100.00%) in all")
        self.assert_table_is_report(functions, *ALPHA)
        head = next(number for number, text in enumerate(source, 1) if " main(" in text)
        self.assertEqual(main["places"], ["alpha", f"/opt/demo/alpha.c:{head}"])
        for tables, span in (lines, ()), (part, ("--time", f"{first},{last}")):
            rows = tables["/opt/demo/alpha.c"]
            report = self.report(*ALPHA, "--by", "line", *span)
            expected = {name.removeprefix("main alpha.c:"): (row["Total"], row["Self"])
                        for name, row in report.items() if name.startswith("main ")}
            self.assertGreater(len(expected), 1)
            self.assertEqual({row["Line"]: (row["Total"], row["Self"] or "0.00%") for row in rows
                              if row["Total"]},
                             expected)
            self.assertEqual([row["Source"] for row in rows],
                             [line.expandtabs() for line in source[head - 1:head - 1 + len(rows)]])
