"""The report: self and total cost, callers, parents, IPC, and how it is set."""

import lzma
import re
import unicodedata
from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs
from perf_data import HARDWARE, USER, Event, Recording
from report_text import parse_report
from terminal import on_terminal

ARM64 = FIXTURES / "arm64"
ARM64_FILES = ("--symfs", ARM64 / "symfs", "--kallsyms", ARM64 / "kallsyms")
AS_PERF = ("--no-inline", "--no-leaf-caller")
STACKS = {"main;a;a;a": 10, "main;a;b;a;b": 20, "main;c>inlined": 30, "main;c;b": 35, "main": 5}


class ReportCase(Case):
    def write(self, stacks, **options):
        (self.dir / "in.pb").write_bytes(pprof_file.build(stacks, **options))
        return "in.pb"

    def report(self, *arguments):
        return parse_report(self.perfconv(*arguments).stdout)

    def shares(self, *arguments):
        return [(name, row["Total"], row["Self"]) for name, row in self.report(*arguments).items()]


class Costs(ReportCase):
    def test_a_function_counts_once_per_stack_and_self_goes_to_the_innermost(self):
        self.assertEqual(self.shares(self.write(STACKS)), [
            ("main", "100.00%", "5.00%"), ("c", "65.00%", "0.00%"), ("b", "55.00%", "55.00%"),
            ("inlined", "30.00%", "30.00%"), ("a", "30.00%", "10.00%")])

    def test_rows_have_weights_and_modules(self):
        row = self.report(self.write(STACKS))["a"]
        self.assertEqual((row["Total Weight"], row["Self Weight"], row["Module"]),
                         ("30.00 ms", "10.00 ms", "app"))
        self.assertEqual(self.report("in.pb", "--weight", "samples")["a"]["Total Weight"], "30")

    def test_sort_and_top_choose_the_rows_and_the_rest_is_counted(self):
        text = self.perfconv(self.write(STACKS), "--sort", "self", "--top", "2").stdout
        self.assertEqual(list(parse_report(text)), ["b", "inlined"])
        self.assertIn("3 more", text)

    def test_options_of_flame_graphs_leave_the_costs_alone(self):
        self.assertEqual(self.shares(self.write(STACKS), "--reverse", "--group", "tid"), self.shares("in.pb"))

    def test_callers_add_up_to_the_cost_that_is_sorted_by(self):
        rows = self.report(self.write(STACKS), "--callers", "--sort", "total")
        self.assertEqual(rows["b"]["chains"], [("35.00%", "<- c <- main"), ("20.00%", "<- a <- main")])
        self.assertEqual(rows["main"]["chains"], [("100.00%", "(no caller)")])
        rows = self.report("in.pb", "--callers")
        self.assertEqual(list(rows)[:2], ["b", "inlined"])
        self.assertEqual(rows["a"]["chains"], [("10.00%", "<- a (x2) <- main")])

    def test_minor_callers_are_summed(self):
        chains = self.report(self.write({f"c{n};leaf": 1 for n in range(50)}), "--callers")["leaf"]["chains"]
        self.assertEqual(chains[10:], [("80.00%", "(40 more chains)")])

    def test_parent_credits_only_the_nearest_match(self):
        self.assertEqual(self.shares(self.write({**STACKS, "main;a;c;d": 100}), "--parent", "^[ac]$"), [
            ("c", "82.50%", "0.00%"), ("a", "15.00%", "5.00%"), ("[other]", "2.50%", "0.00%")])

    def test_a_very_deep_stack_is_no_trouble(self):
        rows = self.report(self.write({";".join(["f", "g"] * 100_000): 1}), "--callers", "--sort", "self")
        self.assertEqual((rows["f"]["Total"], rows["g"]["Self"]), ("100.00%", "100.00%"))
        self.assertTrue(rows["g"]["chains"][0][1].endswith("<- ..."))

    @needs("gcc")
    def test_shares_equal_perf_reports_with_direct_and_mutual_recursion(self):
        self.command("gcc", "-O1", "-g", "-fno-omit-frame-pointer", FIXTURES / "archive/work.c", "-o", "work")
        self.record("-g", "-F", "5000", "./work", "30", "40")
        text = self.command("perf", "report", "--children", "--stdio", "--no-inline", "-g", "none",
                            "--sort", "dso,symbol").stdout
        rows = re.findall(r"^ +(\S+%) +(\S+%) +work +\[\.\] (main|parse|render|layout)\b", text, re.M)
        ours = self.report(*AS_PERF)
        self.assertEqual(len(rows), 4)
        self.assertEqual([(ours[name]["Total"], ours[name]["Self"], name) for _, _, name in rows], rows)

    def test_shares_equal_perf_reports_through_the_kernel(self):
        text = (ARM64 / "fp-nolr.report.txt").read_text()
        rows = re.findall(r"^ +(\S+%) +(\S+%) +alpha +\S+ +\[.\] (\w+) *$", text, re.M)
        ours = self.report(ARM64 / "fp-nolr.data", *ARM64_FILES, *AS_PERF)
        self.assertGreater(len(rows), 20)
        self.assertEqual([(ours[name]["Total"], ours[name]["Self"], name) for _, _, name in rows], rows)


class InstructionsPerCycle(ReportCase):
    def test_ipc_is_the_ratio_of_perfs_periods(self):
        for name in ("ipc", "ipc-user"):
            sums = Counter()
            script = lzma.decompress((ARM64 / f"{name}.script.txt.xz").read_bytes()).decode()
            for sample in script.split("\n\n"):
                if match := re.search(r"(\d+) +(cycles|instructions)\S*: *\n", sample):
                    stack = re.findall(r"^\t *\w+ (\S+)\+0x", sample, re.M)
                    sums["Self", stack[0], match[2]] += int(match[1])
                    sums.update({("Total", function, match[2]): int(match[1]) for function in stack})
            text = self.perfconv(ARM64 / f"{name}.data", *ARM64_FILES, "--no-inline", "--names", "raw").stdout
            self.assertNotIn("one group", text)
            rows = parse_report(text)
            # perf loses churn where it calls short_frame, and we do not.
            expected = {(part, function): f"{sums[part, function, 'instructions'] / cycles:.2f}"
                        for (part, function, event), cycles in sums.items()
                        if event == "cycles" and (part, function) != ("Total", "churn")}
            self.assertGreater(len(expected), 20)
            self.assertEqual({key: rows[key[1]][f"{key[0]} IPC"] for key in expected}, expected)

    def test_events_that_were_not_one_group_are_said_to_be_so(self):
        cycles, instructions = Event("cycles", HARDWARE, 0), Event("instructions", HARDWARE, 1)
        recording = Recording(cycles, instructions)
        recording.sample([USER, 0x1100], period=400, event=cycles)
        recording.sample([USER, 0x1100], period=1000, event=instructions)
        text = self.perfconv(recording.write(self.dir / "perf.data")).stdout
        self.assertIn("not read as one group", text)
        self.assertEqual(parse_report(text)["[unknown]"]["Self IPC"], "2.50")


class Tree(ReportCase):
    def tree(self, *arguments):
        """Each row as its depth, its name and its shares."""
        lines = self.perfconv("--tree", *arguments).stdout.split("\n")
        start = next(line for line in lines if "Function" in line).index("Function")
        return [((len(line[start:]) - len(line[start:].lstrip())) // 2, line[start:].strip(),
                 *re.findall(r"\S+%", line[:start])) for line in lines if re.match(r" *\S+%  ", line)]

    def test_from_the_roots_with_the_heaviest_first(self):
        self.assertEqual(self.tree(self.write(STACKS), "--top", "5"), [
            (0, "main", "100.00%", "5.00%"), (1, "c", "65.00%", "0.00%"), (2, "b", "35.00%", "35.00%"),
            (2, "inlined", "30.00%", "30.00%"), (1, "a", "30.00%", "0.00%")])

    def test_from_the_leaves_or_from_a_function(self):
        self.write({"main;a;leaf": 3, "main;leaf": 2, "main;a": 5})
        self.assertEqual(self.tree("in.pb", "--reverse"), [
            (0, "a", "50.00%"), (1, "main", "50.00%"),
            (0, "leaf", "50.00%"), (1, "a", "30.00%"), (2, "main", "30.00%"), (1, "main", "20.00%")])
        self.assertEqual(self.tree("in.pb", "--parent", "^a$"),
                         [(0, "a", "80.00%", "50.00%"), (1, "leaf", "30.00%", "30.00%")])

    def test_slivers_are_left_out_and_that_is_said(self):
        self.write({"main;a": 999, "main;b": 1})
        self.assertIn("left out; --top", self.perfconv("--tree", "in.pb").stdout)
        self.assertEqual([row[1] for row in self.tree("in.pb")], ["main", "a"])
        self.assertEqual([row[1] for row in self.tree("in.pb", "--top", "9")], ["main", "a", "b"])

    def test_a_deep_stack_does_not_take_the_square_of_its_depth(self):
        text = self.perfconv("--tree", self.write({";".join(["f"] * 5000): 1})).stdout
        self.assertIn(" [5000] f\n", text)
        self.assertLess(len(text), 5000 * 300)

    def test_the_hottest_path_has_all_depths_of_a_recursion_and_ends_where_cost_fans_out(self):
        stacks = {"main;" + "walk;" * depth + f"leaf{depth % 20}": 1 for depth in range(1, 61)}
        text = on_terminal(self, self.write({**stacks, "main;other": 40}), NO_COLOR="1")
        self.assertIn("Hottest path, 60.00%: main > walk\n", text)


class Setting(ReportCase):
    NAMES = {("main", "evil\x1b[2J\n\x9b\u202e"): 3, ("main", "Map<" + "int, " * 99 + ">::find"): 2,
             ("main", "関数" * 99): 1}

    def on_terminal(self, columns, *arguments, **environment):
        return on_terminal(self, "--sort", "total", *arguments, columns=columns, **environment)

    def test_no_name_turns_the_text_around_or_becomes_a_link_or_a_mention(self):
        names = ("a\u202eb\u2066c", "@octocat", "see #12", "own/repo#12", "GH-12", "https://example.com",
                 "www.example.com", "me@example.com",
                 "[a](b)", "memcpy@plt", "{closure#0}")
        (self.dir / "names.pb").write_bytes(pprof_file.build({(name,): 1 for name in names}))
        for form in ("report", "markdown", "folded", "svg", "speedscope"):
            self.assertNotRegex(self.perfconv("names.pb", "-f", form).stdout, "[\u202e\u2066]")
        text = self.perfconv("names.pb", "-f", "markdown").stdout
        self.assertEqual([name for name in names if name in text], ["memcpy@plt", "{closure#0}"])
        self.assertEqual([name for name in names[1:8] if name not in text.replace("&#8203;", "")], [])

    def test_a_file_has_whole_names_and_no_control_characters(self):
        text = self.perfconv(self.write(self.NAMES), "--callers").stdout
        self.assertIn("関数" * 99, text)
        self.assertEqual({c for c in text if unicodedata.category(c) == "Cc"}, {"\n"})

    def test_lines_fit_the_terminal_and_names_keep_their_methods(self):
        for columns in (5, 41, 60, 80):
            text = self.on_terminal(columns, self.write(self.NAMES), "--callers", NO_COLOR="1")
            self.assertNotIn("\x1b", text)
            widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line)
                      for line in text.split("\n")]
            self.assertEqual(max(widths), columns)
            if columns > 40:
                self.assertRegex(text, r"Map<\.\.\.>::find\n")

    def test_only_a_terminal_gets_colour(self):
        self.assertIn("\x1b[31m", self.on_terminal(80, self.write(STACKS)))

    def test_markdown_has_the_same_rows_with_names_as_text(self):
        self.perfconv(self.write({("main", "operator|<b>*x*"): 3, ("main",): 97}), "-o", "out.md")
        lines = (self.dir / "out.md").read_text().split("\n")
        table = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith("|")]
        self.assertEqual([len(row) for row in table], [6] * 4)
        self.assertEqual([cell.strip() for cell in table[3]],
                         ["3.00%", "3.00 ms", "3.00%", "3.00 ms", "app", r"operator\|&lt;b&gt;\*x\*"])
