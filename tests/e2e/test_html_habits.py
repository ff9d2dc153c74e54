"""The page under the habits that people bring to it: typing, pasting, going back, clicking twice, tapping."""

import pprof_file
from named_stacks import NamedStacks, write_stacks
from page import InBrowser, Shop
from perf_data import SOFTWARE, Event
from timelines import MS, START, Script

SWITCH, OUT, PREEMPTED = 14, 1 << 13, 1 << 14
SPAN = ["texts", "#steps span"]
DEEP = tuple(f"f{level}" for level in range(100))


def figures(rows, title="Total"):
    return {row["Function"]: row[title] for row in rows}


class Habits(InBrowser):
    def archive(self, stacks, name="in.pb"):
        (self.dir / name).write_bytes(pprof_file.build(stacks))
        return name

    def test_typed_times_are_understood_or_refused(self):
        Shop().write(self.dir / "perf.data")

        def typing(field, text):
            return ["fill", field, text], ["press", "Enter"], SPAN

        halfway, later, comma, unit, empty, junk, why, restored, beyond = self.use(
            ["-e", "cycles"], ["open", "page.html", "#time=0.1,0.2"],
            ["fill", "from", "0.5"], ["press", "Tab"], SPAN, ["type", "0.8"], ["press", "Enter"], SPAN,
            *typing("to", "0,9"), *typing("to", "700ms"), *typing("from", ""),
            *typing("to", "soon"), ["text", "refusal"], ["press", "Tab"], ["value", "to"],
            *typing("from", "50"))
        self.assertEqual([halfway, later, comma, unit, empty, junk, beyond],
                         [[f"From {span} s"] for span in
                          ("0.1 to 0.2", "0.5 to 0.8", "0.5 to 0.9", "0.5 to 0.7", *["0 to 0.7"] * 3)])
        self.assertIn("“soon” is not a time", why)
        self.assertEqual(restored, "0.7")

    def test_a_process_goes_by_its_costliest_name_and_is_found_by_any(self):
        recording = NamedStacks()
        recording.stack("main", 10)
        for name, weight in ("collect2", 1), ("ld", 89):
            recording.comm(name, pid=200)
            recording.stack("main", weight, pid=200)
        found, chosen = self.use(
            [recording.write(self.dir / "perf.data")], ["press", "p"], ["type", "collect2 200"],
            ["tables", "picker"], ["press", "Enter"], ["text", "threads"])
        self.assertEqual([(row["Name"], row["Share"]) for row in found["Programs and threads"]],
                         [("ld 200 (also collect2)", "90.00%"), ("ld 200/200 (also collect2)", "90.00%")])
        self.assertEqual(chosen, "ld 200")

    def test_search_takes_names_as_shown_and_steps_from_the_largest(self):
        push = f"std::vector<{'long ' * 12}>::push_back"
        archive = self.archive({"a;malloc": 1, "b;malloc": 30, "c;malloc": 9, ("d", push): 60})
        queries = {"(malloc": "bad expression: unterminated group", "malloc ": "40.00% matched",
                   "std::vector<…>::push_back": "60.00% matched", "std::vec…push_b…": "60.00% matched"}
        seen = self.use(
            [archive],
            *[step for query in queries for step in (["fill", "search", query], ["text", "matched"])],
            ["fill", "search", "malloc"], *[["press", "Enter"], ["text", "next"], ["inspector"]] * 4)
        self.assertEqual(seen[:4], list(queries.values()))
        self.assertEqual([(count, frame["Total"][1]) for count, frame in zip(seen[4::2], seen[5::2])],
                         [("1 of 3", "30.00%"), ("2 of 3", "9.00%"), ("3 of 3", "1.00%"),
                          ("1 of 3", "30.00%")])

    def test_a_link_a_reload_and_back_keep_the_frame_and_the_scroll(self):
        write_stacks(self.dir / "perf.data", {DEEP: 3, ("other", "f53"): 1})
        look = ["inspector"], ["scrolled"], ["scrolled", "pane"]
        seen = self.use(
            [], ["scroll", 50], ["rightClick", .5, 5], ["press", "Escape"], ["scroll", 7, "pane"],
            ["addressHas", "row=140"], *look, ["reload"], *look, ["press", "i"], ["back"], *look,
            ["paste"], *look)
        frame, *scrolls = seen[:3]
        self.assertEqual([frame["name"], frame["Total"][1], scrolls], ["f53", "75.00%", [1000, 140]])
        self.assertEqual(seen[3:], seen[:3] * 3)

    def test_a_call_in_a_recursion_has_one_figure(self):
        archive = self.archive({"main;walk;leaf": 1, "main;walk;walk;walk;leaf": 49,
                                "main;walk;walk;deep": 20, "main;walk;visit;walk;visit;walk": 30})
        walk, first_row, leaf, visit = self.use(
            [archive], ["row", "walk"], ["button", "Callers and callees"], ["tables"],
            ["button", "Callees"], ["hover", .5, 1],
            ["row", "leaf"], ["tables"], ["row", "walk"], ["row", "visit"], ["tables"])
        self.assertEqual(figures(walk["Calls"]),
                         {"walk": "69.00%", "leaf": "50.00%", "visit": "30.00%", "deep": "20.00%"})
        self.assertEqual(figures(walk["Called by"]), {"main": "100.00%", "walk": "69.00%", "visit": "30.00%"})
        self.assertEqual([figures(leaf["Called by"]), figures(visit["Called by"]), figures(visit["Calls"])],
                         [{"walk": "50.00%"}, {"walk": "30.00%"}, {"walk": "30.00%"}])
        self.assertEqual([first_row["name"], first_row["Total"][1]], ["leaf", "50.00%"])

    def test_a_table_opens_at_its_top_and_rows_without_a_value_come_last(self):
        Shop().write(self.dir / "perf.data")
        archive = self.archive({f"main;{side};{side}{number}": 1 for side in "ab" for number in range(40)})
        self.perfconv(archive, "-o", "wide.html")
        down, up, *scrolls = self.use(
            ["-e", "cycles"], *[["button", "Self IPC"], ["tables"]] * 2,
            ["open", "wide.html"], ["scroll", 9, "pane"], ["scrolled", "pane"],
            ["choose", "metric", "cpu, samples"], ["scrolled", "pane"],
            ["fill", "search", "^a$"], ["row", "a"], ["button", "Callers and callees"], ["row", "a39"],
            ["row", "a"], ["scroll", 9, "pane"], ["scrolled", "pane"],
            ["rightClick", .75, 2], ["scrolled", "pane"])
        self.assertEqual(scrolls, [180, 0, 180, 0])
        for tables, is_descending in (down, True), (up, False):
            ipcs = [row["Self IPC"] for row in tables["Functions"]]
            self.assertIn("-", ipcs)
            known = sorted((ipc for ipc in ipcs if ipc != "-"), key=float, reverse=is_descending)
            self.assertEqual(ipcs, known + ["-"] * ipcs.count("-"))

    def test_lines_open_at_the_hottest(self):
        weights = {line: 50 if line == 70 else 1 for line in range(1, 100)}
        (self.dir / "in.pb").write_bytes(pprof_file.of_lines("work", "work.c", weights))
        [rows] = self.use(["in.pb"], ["act", "work", "Show lines"], ["legible", "#pane td.line"])
        self.assertEqual([rows[0], rows[69]], ["", "70"])

    def test_a_double_click_does_what_one_click_does(self):
        write_stacks(self.dir / "perf.data", {DEEP: 1})
        zoomed, selected = self.use(
            [], ["doubleClick", .5, 12], ["text", "status"], ["button", "Callers and callees"],
            ["doubleClickRow", "f11"], ["inspector"])
        self.assertEqual([zoomed.split()[-1], selected["name"]], ["f10", "f11"])

    def test_a_long_name_keeps_its_method_everywhere(self):
        scope = "company::product::storage::detail::VeryLongContainerName"
        names = {f"{scope}<{'argument, ' * 60}last>::insert": "insert",
                 f"void {scope.replace('::', '.')}.apply({'java.lang.String, ' * 9}int)": "apply(…)"}
        archive = self.archive({(name,): 1 for name in names})
        for device in "desktop", "phone":
            for name, method in names.items():
                [legible] = self.use(
                    [archive, "--names", "raw"], ["row", name], ["button", "Actions"],
                    ["button", "Focus on function"], ["button", "Callers"], ["button", "Functions"],
                    ["legible", "#steps span, #pane tbody .name, #selected > :first-child, #status"],
                    device=device)
                self.assertEqual([text[-len(method):] for text in legible], [method] * 4, (device, legible))

    def test_a_comparison_has_the_callers_of_what_went_and_says_what_it_ranks(self):
        base = self.archive({"main;a;gone": 30, "main;b;gone": 10, "main;a": 10, "main;b": 50}, "base.pb")
        notes, legend, mixed, tables, caller, status = self.use(
            [self.archive({"main;a": 20, "main;b": 50}), "--base", base],
            ["texts", "#pane > .note"], ["text", "legend"], ["row", "a"], ["inspector"],
            ["row", "gone"], ["button", "Callers and callees"], ["tables"],
            ["button", "Callers"], ["hover", .1, 1], ["text", "status"])
        self.assertRegex(notes[0], "Grew and Shrank go by self cost.* colour goes by its total")
        self.assertIn("Change in total", legend)
        self.assertEqual([mixed["everywhere"][label][1] for label in ("Self change", "Change")],
                         ["+10.00%", "-20.00%"])
        self.assertEqual(figures(tables["Called by"], "Change"), {"a": "-30.00%", "b": "-10.00%"})
        self.assertEqual([caller["name"], caller["Callee's total"]], ["a", ["30.00 ms", "30.00%"]])
        self.assertEqual(status, "Only the base has it: 40.00 ms (40.00%) in gone")

    def test_a_wall_profile_has_the_reports_states_and_a_label_can_be_chosen(self):
        switch = Event("context-switches", SOFTWARE, 3, period=1, flags=("sample_id_all", "context_switch"))
        script = Script(Event(period=100 * MS), switch)
        sleeps = (0, "main read", 600, False), (1000, "main work", 200, True)
        for start, stack, length, is_preempted in sleeps:
            script.at(start * MS, stack)
            script.at((start + 1) * MS, stack, event=switch)
            script.sideband(SWITCH, misc=OUT | PREEMPTED * is_preempted, time=START + (start + 1) * MS,
                            event=switch)
            script.switch(out=False, time=START + (start + 1 + length) * MS, event=switch)
        script.write(self.dir / "perf.data")
        states, lanes, blocked = self.use(
            ["-e", "wall"], ["text", "states"], ["choose", "split", "by label state"],
            ["texts", "#lanes > *"], ["press", "p"], ["type", "blocked"], ["press", "Enter"], ["tables"])
        shares = "20.00% running, 60.00% blocked, 20.00% waiting for a CPU after preemption"
        self.assertEqual(states, f"Of 1.00 s: {shares}")
        self.assertIn(f"Of that: {shares}\n", self.perfconv("-f", "report", "-e", "wall").stdout)
        self.assertEqual(lanes[0], "state=blocked")
        self.assert_table_is_report(blocked, "-e", "wall", "--where", "state=blocked")

    def test_lanes_follow_the_span_whose_edges_can_be_dragged(self):
        script = Script()
        for step in range(1000):
            script.at(step * 10 * MS, "main", pid=100 + step // 100)
        script.write(self.dir / "perf.data")
        # The fractions fall in the middle of a bucket.
        lanes, start_moved, end_moved = self.use(
            [], ["choose", "split", "by process"], ["drag", .851, .999], ["texts", "#lanes > *"],
            ["drag", .851, .501], SPAN, ["drag", .999, .699], SPAN)
        self.assertEqual([lane.split()[-1] for lane in lanes], ["109", "108", "others"])
        self.assertEqual([start_moved, end_moved], [["From 5 to 10 s"], ["From 5 to 7 s"]])

    def test_the_svg_shows_its_figures_on_a_phone(self):
        archive = self.archive({"main;wide": 98, "main;narrow": 2})
        before, after = self.use(
            [archive], ["legible", "g:has(> title)"], ["tapOn", "g:has(> title):nth-last-of-type(2) > rect"],
            ["legible", ".label"], device="phone", output="graph.svg")
        self.assertIn("wide 98.0%", before)
        self.assertEqual([label for label in after if label], ["narrow 2.00 ms (2.00%)"])
