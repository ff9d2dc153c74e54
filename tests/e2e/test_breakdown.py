"""--by, hiding frames, --source and the first screen, beside perf report and pprof."""

import os
import re
import shutil
import sys
from collections import Counter

import pprof_file
from harness import FIXTURES, Case, needs
from perf_data import Event
from report_text import report_rows
from terminal import on_terminal
from timelines import MS, Script

SHOP = FIXTURES / "questions/shop.c"


class Rows(Case):
    def rows(self, keys, *options):
        """{names: (total, self)} in samples"""
        text = self.perfconv("--by", keys, "--weight", "samples", *options).stdout
        return {tuple(row[4:]): (int(row[1]), int(row[3])) for row in report_rows(text)}

    def test_comm_and_module_equal_perf_report(self):
        self.record("-g", "sh", "-c", f"'{sys.executable}' -c 'print(list(range(10**6)))' | gzip | wc")
        for ours, theirs in (("comm", "comm"), ("module", "dso"), ("comm,module", "comm,dso")):
            text = self.command("perf", "report", "--no-children", "-g", "none", "-t", "|", "-F",
                                f"sample,{theirs}").stdout
            rows = [[cell.strip() for cell in line.split("|")] for line in text.splitlines()
                    if line[:1] not in "#"]
            expected = {tuple(row[1:]): int(row[0]) for row in rows}
            self.assertGreater(len(expected), 2)
            self.assertEqual({names: own for names, (_, own) in self.rows(ours).items() if own}, expected)

    def write(self, name="perf.data", parses=3):
        script = Script()
        script.thread(101, "worker")
        script.comm("other", pid=200, time=0)
        for index in range(parses):
            script.at(index, "main parse main parse", tid=101)
        script.at(10, "main render")
        script.sample([], pid=200)
        script.write(self.dir / name)

    def test_keys_of_threads_and_of_frames_combine(self):
        self.write()
        self.assertEqual(self.rows("process"), {("app (100)",): (4, 4), ("other (200)",): (1, 1)})
        self.assertEqual(self.rows("module,thread", "--comm", "app,worker"),
                         {("worker (101)", "main"): (3, 0), ("worker (101)", "parse"): (3, 3),
                          ("app (100)", "main"): (1, 0), ("app (100)", "render"): (1, 1)})
        self.assertEqual(self.rows("comm,function", "--parent", "parse", "--pid", "100"),
                         {("worker", "parse", "[parse]"): (3, 3), ("app", "-", "[other]"): (1, 0)})

    def test_labels_markdown_and_comparisons(self):
        self.write()
        self.write("old.data", parses=1)
        self.perfconv("old.data", "--label", "host=a|b\tc", "-o", "old.pb")
        self.assertEqual(self.rows("host", "old.pb", "perf.data"),
                         {("a|b\\x09c",): (3, 3), ("[none]",): (5, 5)})
        self.assertIn(r"| a\|b", self.perfconv("old.pb", "--by", "host", "-f", "markdown").stdout)
        self.assertIn("the keys are function, line, file, module, comm, process, thread, host",
                      self.perfconv("old.pb", "--by", "hots", status=1).stderr)
        text = self.perfconv("--base", "old.data", "--by", "thread", "--weight", "samples").stdout
        self.assertEqual(report_rows(text), [["+66.67%", "1", "3", "+66.67%", "1", "3", "worker"]])


@needs("go", "gcc")
class BesidePprof(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "src").mkdir()
        shutil.copy(SHOP, self.dir / "src")
        self.command("gcc", "-O2", "-g", "-fno-omit-frame-pointer", self.dir / "src/shop.c", "-o", "shop")
        self.record("-g", "-c", "100000", "./shop")
        self.perfconv("-o", "a.pb.gz")

    def pprof(self, *options):
        return self.command("go", "tool", "pprof", "-sample_index=samples", *options, "a.pb.gz").stdout

    def test_hiding_leaves_pprofs_stacks_and_all_the_weight(self):
        whole = pprof_file.read(self.dir / "a.pb.gz").stacks("samples")
        for options in ({"hide": "mix|serve"}, {"hide": "libc"}, {"hide": r"shop\.c"},
                        {"show": "^(mix|parse)$"},
                        {"show_from": "checksum|render"}, {"show_from": "mix"},
                        {"show_from": "s", "hide": "main"}):
            with self.subTest(options):
                self.pprof("-proto", "-output", "theirs.pb.gz",
                           *(f"-{key}={value}" for key, value in options.items()))
                expected = Counter(pprof_file.read(self.dir / "theirs.pb.gz").stacks("samples"))
                expected["[hidden]",] = sum(whole.values()) - expected.total()
                flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
                self.perfconv("a.pb.gz", *flags, "-o", "ours.pb.gz")
                self.assertEqual(pprof_file.read(self.dir / "ours.pb.gz").stacks("samples"), dict(+expected))

    def test_files_and_lines_are_rows_as_in_pprof(self):
        for key, option in (("line", "-lines"), ("file", "-files")):
            top = self.pprof("-top", "-nodefraction=0", "-nodecount=9999", option)
            theirs = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% .*shop\.c" + ":" * (key == "line"), top,
                                re.M)
            text = self.perfconv("--by", key, "--weight", "samples", "--top", "9999").stdout
            ours = [(row[3], row[1]) for row in report_rows(text) if "shop.c" in row[-1]]
            self.assertTrue(theirs)
            # pprof has a row for each function of a file.
            in_one_row = [(str(sum(int(own) for own, _ in theirs)),
                           str(max(int(total) for _, total in theirs)))]
            self.assertCountEqual(ours, theirs if key == "line" else in_one_row)

    def listing(self, *options):
        result = self.perfconv("a.pb.gz", "--weight", "samples", *options)
        return result, re.findall(r"^ *\S+ +(\S+) +\S+ +(\S+) +(\d+)  (.*)$", result.stdout, re.M)

    def test_source_equals_pprofs_list(self):
        for function in ("^parse$", "^mix$", "^serve$"):
            theirs = re.findall(r"^ *(\S+) +(\d+) +(\d+):(.*)$", self.pprof("-list", function), re.M)
            result, ours = self.listing("--source", function)
            self.assertTrue(theirs)
            self.assertEqual([(own, total, *rest) for total, own, *rest in ours if total != "."], theirs)
            self.assertNotIn("source file", result.stderr)

    def test_a_tree_that_moved_changed_or_is_no_file_is_told_and_cured(self):
        source, show = self.dir / "src/shop.c", ("--source", "^parse$")
        shutil.copytree(self.dir / "src", self.dir / "built/src")
        past = source.stat().st_mtime
        edits = {"is newer than the program": lambda: source.write_text(SHOP.read_text() + "\n"),
                 "at another line": lambda: (source.write_text("\n" * 9 + SHOP.read_text()),
                                             os.utime(source, (past, past))),
                 "is missing": source.unlink,
                 "is not a regular file": lambda: os.mkfifo(source)}
        for words, edit in edits.items():
            edit()
            self.assertRegex(self.listing(*show)[0].stderr, f"{words}.*--source-dir")
            result, lines = self.listing(*show, "--source-dir", "built")
            self.assertNotIn("source file", result.stderr)
            self.assertIn("    checksum();", [line[-1] for line in lines])
        self.assertIn("matches no function", self.perfconv("--source", "nonesuch", status=1).stderr)

    def test_source_text_is_escaped_and_its_line_ends_do_not_matter(self):
        source = self.dir / "src/shop.c"
        text = SHOP.read_bytes().replace(b"    checksum();", b"\t\x1b[2J<b>|")
        source.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
        self.assertIn(r"        \x1b[2J<b>|", [line[-1] for line in self.listing("--source", "^parse$")[1]])
        self.assertIn(r"&lt;b&gt;\| |", self.perfconv("--source", "^parse$", "-f", "markdown").stdout)


class Hiding(Case):
    def test_the_kernels_cost_goes_to_the_frame_above_in_every_format(self):
        inputs = (FIXTURES / "arm64/fp.data", "--symfs", FIXTURES / "arm64/symfs", "--kallsyms",
                  FIXTURES / "arm64/kallsyms")
        expected = Counter()
        for stack, weight in self.folded(*inputs, "--annotate", "--group", "none").items():
            expected[tuple(frame for frame in stack if not frame.endswith("_[k]")) or ("[hidden]",)] += weight
        self.assertEqual(self.folded(*inputs, "--annotate", "--group", "none", "--no-kernel"), expected)
        self.assertIn("el0_svc", self.perfconv(*inputs).stdout)
        for form in ("chrome", "speedscope", "svg", "report", "markdown"):
            self.assertNotIn("el0_svc", self.perfconv(*inputs, "--no-kernel", "-f", form).stdout)

    def test_a_traced_call_goes_with_its_frame(self):
        trace = (FIXTURES / "intel-pt/ledger/cyc.data", "--symfs", FIXTURES / "intel-pt/symfs")
        self.assertEqual(sum(self.folded(*trace, "--hide", "^sort$").values()),
                         sum(self.folded(*trace).values()))
        text = self.perfconv(*trace, "--hide", "^sort$", "-f", "chrome").stdout
        self.assertEqual(('"sort"' in text, text.count('"name":"main"')), (False, 1))

    def test_an_expression_that_matches_nothing_is_told(self):
        self.assertIn("no_frame_matches", self.codes(FIXTURES / "arm64/fp.data", "--hide", "nonesuch"))


class FirstScreen(Case):
    def screen(self, *options, **size):
        return on_terminal(self, *options, NO_COLOR="1", **size).splitlines()

    def spiky(self):
        """Ten seconds of one thread, and from 6.0 to 6.3 of three more."""
        script = Script(Event(period=10 * MS))
        for time in range(0, 10000, 10):
            script.at(time * MS, "start main " + ("parse" if time % 40 else f"other{time // 40 % 50}"))
            for tid in (101, 102, 103) * (6000 <= time < 6300):
                script.at(time * MS + tid, "start collect", tid=tid)
        return script

    def test_it_has_programs_hottest_functions_and_path_and_fits(self):
        script = self.spiky()
        script.comm("helper", pid=200)
        script.sample([], pid=200, period=500 * MS)
        script.write(self.dir / "perf.data")
        for lines in (24, 50):
            screen = self.screen(lines=lines, columns=80)
            self.assertLessEqual(len(screen), lines - 2)
            self.assertLessEqual(max(map(len, screen)), 80)
            names = [line.split()[-1] for line in screen if re.match(r" *[\d.]+%", line)]
            self.assertEqual(names[:5], ["app", "helper", "[parse]", "[collect]", "[unknown]"])
            self.assertIn("Hottest path, 65.79%: [start] > [main] > [parse]", screen)
        self.assertEqual(report_rows(self.perfconv().stdout)[0][-1], "[start]")
        self.assertEqual(report_rows("\n".join(self.screen("--sort", "total")))[0][-1], "[start]")

    def test_the_line_of_activity_shows_a_spike_at_its_time(self):
        self.spiky().write(self.dir / "perf.data")
        self.perfconv("--timestamps", "-o", "timed.pb.gz")
        for options in ((), ("timed.pb.gz",), ("--time", "4,9"), ("--top", "3")):
            screen = self.screen(*options)
            at = next(index for index, line in enumerate(screen) if "\u2588" in line)
            marks = {float(mark[1]): mark.start() for mark in re.finditer(r"\|([\d.]+) s", screen[at + 1])}
            per_second = (marks[8] - marks[4]) / 4
            for bar in re.finditer("[\u2586-\u2588]", screen[at]):
                self.assertAlmostEqual(4 + (bar.start() + 0.5 - marks[4]) / per_second, 6.15, delta=0.25)
        self.assertNotIn("\u2588", self.perfconv().stdout)

    def test_a_span_is_compared_with_its_own_recording(self):
        self.spiky().write(self.dir / "perf.data")
        for base in (("--base-time", "0,6"), ("--base-time", ",", "--base", "perf.data")):
            result = self.perfconv("--time", "6,6.3", *base, "--normalize", "--fail-above", "20", status=3)
            self.assertIn("[collect] grew", result.stderr)
        self.assertIn("Base: 1.00 s in 100 samples",
                      self.perfconv("--time", "6,6.3", "--base-time", "1,2", "--tid", "100").stdout)
        self.assertIn("Base: 1.20 s in 120 samples",
                      self.perfconv("--time", "6,6.3", "--base", "perf.data").stdout)
