"""Folded stacks as an input: our own, other profilers', and files as people save them."""

import gzip
import random
import re
from fractions import Fraction

import pprof_file
from harness import FIXTURES, Case
from named_stacks import HOSTILE_NAMES, write_stacks
from report_text import parse_report

ARM64 = (FIXTURES / "arm64/dwarf.data", "--symfs", FIXTURES / "arm64/symfs",
         "--kallsyms", FIXTURES / "arm64/kallsyms")
CLEAN = b"app;main 1\napp;main;parse (a.py:3) 20\napp;main;read;sys_read_[k] 300\n"


class FoldedCase(Case):
    def write(self, data, name="in.folded"):
        (self.dir / name).write_bytes(data)
        return name

    def refolded(self, data, *options):
        return self.perfconv(self.write(data), "-f", "folded", *options, binary=True).stdout

    def refusal(self, data, *options):
        return self.perfconv(self.write(data), "-f", "folded", *options, status=1).stderr


class Identity(FoldedCase):
    def assert_identity(self, *arguments, options=()):
        ours = self.perfconv("-f", "folded", *arguments, *options, binary=True).stdout
        self.assertEqual(self.refolded(ours), ours)
        self.perfconv("in.folded", "-o", "in.pb.gz")
        self.assertEqual(self.perfconv("in.pb.gz", "-f", "folded", *options, binary=True).stdout, ours)
        return ours

    def test_of_a_recording_with_marks_lines_and_any_names(self):
        marked = self.assert_identity(*ARM64, options=("--annotate", "--lines"))
        self.assertRegex(marked, rb"_\[k\]")
        self.assertRegex(marked, rb" alpha\.c:\d+_\[i\]")
        self.assertRegex(self.assert_identity(*ARM64, "--reverse", "--annotate"), rb"(?m)^\w+_\[i\];")
        self.assert_identity(*ARM64, "--group", "tid")

    def test_of_names_that_look_like_syntax(self):
        names = [*HOSTILE_NAMES, b"stage 2", b"7", b"#private", b"# heading", b" padded ", b"back\\slash",
                 b"_Z3foov", b"f(int)", b"_[k]", b"tab\t3"]
        write_stacks(self.dir / "perf.data", {(name,) * depth: 1 for name in names for depth in (1, 2)})
        for options in ((), ("--annotate",)):
            ours = self.assert_identity("--group", "none", "--names", "raw", *options)
            self.assertEqual(ours.count(b"\n"), 2 * len(names))

    def test_of_a_comparison(self):
        write_stacks(self.dir / "base.data", {"main;both": 10, "main;gone": 20})
        write_stacks(self.dir / "perf.data", {"main;both": 30, "main;new": 40})
        ours = self.assert_identity("--base", "base.data", options=("--annotate",))
        self.assertIn(b"gone_[k] 20 0\n", ours)


class Meaning(FoldedCase):
    def test_totals_follow_the_rule_of_flamegraph_pl(self):
        """It adds up the number that ends each line, after white space."""
        chance = random.Random(3)
        frames = ["main", "f(a, b)", "stage 2", "g_[k]", "h_[i]", "", "[unknown]", "x.py:12"]
        for counts in (["{}"], ["{}", "{}.", "{}.0"], ["{}.25", "{}.001", "{}"], ["9 {}"], ["{}", "9 {}"]):
            lines = [";".join(chance.choices(frames, k=chance.randint(1, 4))) + chance.choice(" \t")
                     + chance.choice(counts).format(chance.randint(0, 999)) for _ in range(300)]
            total = sum(Fraction(re.search(r"\s(\d+(\.\d*)?)$", line)[1]) for line in lines)
            self.write("\n".join(lines).encode())
            scales = [found["size"] for found in self.summary("in.folded")["findings"]
                      if found["code"] == "counts_scaled"]
            self.assertEqual(bool(scales), "{}.25" in counts)
            self.assertEqual(sum(self.folded("in.folded").values()), total * max(scales, default=1), counts)

    def test_rounding_keeps_the_total(self):
        self.write(b"".join(b"f%d 0.0000004\n" % index for index in range(100)))
        self.assertEqual(sum(self.folded("in.folded").values()), 40)

    def test_marks_give_frames_their_kinds(self):
        self.write(b"main;run_[j];small_[i];read_[k] 5\nmain;run_[j] 2\n")
        rows = parse_report(self.perfconv("in.folded", "-f", "report").stdout)
        self.assertEqual({name: (row["Module"], row["Self Weight"]) for name, row in rows.items()},
                         {"main": ("-", "0"), "run": ("[jit]", "2"), "small": ("[jit]", "0"),
                          "read": ("[kernel]", "5")})
        self.assertEqual(self.folded("in.folded", "--no-kernel", "--no-inline"), {("main", "run_[j]"): 7})

    def test_the_class_in_an_allocation_profile_is_not_the_kernel(self):
        self.write(b"A.run;byte[]_[k] 1\nA.run;java.lang.String_[k] 2\nA.run;PageHuge_[k];f.isra.0_[k] 4\n")
        self.assertEqual(self.folded("in.folded", "--no-kernel"),
                         {("A.run", "byte[]_[k]"): 1, ("A.run", "java.lang.String_[k]"): 2, ("A.run",): 4})

    def test_a_stack_that_bcc_missed_has_no_name(self):
        self.write(b"app;[Missed User Stack] 3\n[worker tid=7] 1\n")
        self.assertIn("25.0% named", self.perfconv("in.folded", "-o", "out.svg").stderr)

    def test_two_numbers_are_two_counts_only_if_every_line_has_them(self):
        self.assertEqual(self.refolded(b"a 1 2\nb 3 4\n"), b"a 1 2\nb 3 4\n")
        self.assertEqual(self.refolded(b"a 1 2\nb 3 4\nc 5\n"), b"a_1 2\nb_3 4\nc 5\n")
        self.assertRegex(self.perfconv("in.folded", "-f", "folded").stderr, "2 lines .* line 3 does not")

    def test_files_merge_compare_and_pass_through_the_gate(self):
        self.write(b"main;f 1000\nmain;g 1000\n", "base.folded")
        self.write(b"main;f 1000\nmain;g 3000\n")
        self.assertEqual(self.folded("in.folded", "base.folded"), {("main", "f"): 2000, ("main", "g"): 4000})
        gate = ("-f", "report", "--fail-above", "10")
        self.perfconv("base.folded", "--base", "base.folded", *gate)
        self.perfconv("in.folded", "--base", "base.folded", *gate, status=3)
        self.assertIn("millionths", self.refusal(b"main;f 0.5\n", "--base", "base.folded"))


class AsPeopleSaveThem(FoldedCase):
    def test_the_result_is_that_of_a_clean_file(self):
        for name, data in {
            "CRLF": CLEAN.replace(b"\n", b"\r\n"),
            "CR": CLEAN.replace(b"\n", b"\r"),
            "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
            "blank lines": b"\n" * 1000 + CLEAN.replace(b"\n", b"\n \t\n"),
            "comments": b"# made in 2024\n#total of 321\n## a;b 3\n#\n" + CLEAN + b"  # the end",
            "tabs": re.sub(rb" (\d+)\n", rb"\t\1\n", CLEAN),
            "columns": re.sub(rb"(.*) (\d+)\n", rb"  \1    \2  \n", CLEAN),
            "a final semicolon": re.sub(rb" (\d+)\n", rb"; \1\n", CLEAN),
            "no last newline": CLEAN[:-1],
            "gzip": gzip.compress(CLEAN),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.refolded(data), CLEAN)
        self.assertEqual(self.perfconv("-", "-f", "folded", input=CLEAN, binary=True).stdout, CLEAN)

    def test_titles_and_totals_are_left_out_and_named(self):
        for above, below, numbers in ((b"Profile of pid 47\n", b"Total 321\n", [1, 5]),
                                      (b"# by hand\r\nFlame Graph 2024\r\nThreads: 2\r\n", b"", [2, 3]),
                                      (b"", b"\n  total 321\nLost samples 2\n\n# end\n", [5, 6])):
            self.assertEqual(self.refolded(above + CLEAN + below), CLEAN)
            self.assertCountEqual([(found["code"], found["size"]) for found in
                                   self.summary("in.folded")["findings"]],
                                  [("line_not_a_stack", number) for number in numbers])
        self.assertEqual(self.refolded(b"Profile of pid 47\na;b 1 2\n"), b"a;b 1 2\n")

    def test_a_stack_of_one_frame_is_no_title(self):
        for line in (b"main 321", b"<module> (a.py:1) 999", b"run (a.py:1) 999", b"JS:*run a.js:3 999",
                     b"VM Thread 9", b"operator new 9", b"total 9", b"Profile of pid; 47",
                     b"Signal dispatcher 9\nSignal dispatcher;wait 1"):
            for data in (line + b"\n" + CLEAN, CLEAN + line):
                self.assertEqual(self.refolded(data).count(b"\n"), 4 + line.count(b"\n"), line)
        self.assertEqual(self.refolded(b"Idle time 3\n"), b"Idle time 3\n")

    def test_a_fault_is_named(self):
        for data, cause in (
                (b"# a\r\n\r\na 1\r\nb;c\r\n", 'in.folded: line 4 does not end in a count.*"b;c"'),
                (CLEAN + b"f -3\n", "line 4 "),
                (CLEAN + b"f 1,5\n", "line 4 "),
                (CLEAN + b"f 1e3\n", "line 4 "),
                (CLEAN * 9 + b"f\0g 3\n", "line 28 has a zero byte"),
                (b"f 9223372036854775000\ng 1000\n", "limit"),
                (b"f 99999999999999999999999\n", "limit"),
                (b"f 9300000000000.5\n", "limit.*fractions"),
                (CLEAN.decode().encode("utf-16"), "UTF-16"),
                (gzip.compress(CLEAN * 999)[:-9], "cut short"),
                (b"# nothing\n", "neither perf.data nor pprof nor folded.*only blank lines and comments"),
                (b"Dear reader,\n", "neither perf.data nor pprof nor folded stacks.*: line 1")):
            with self.subTest(cause):
                self.assertRegex(self.refusal(data), cause)
        self.assertIn("no times", self.refusal(CLEAN, "--time", "0,1"))

    def test_a_pprof_file_that_begins_with_printable_bytes_is_no_text(self):
        start = pprof_file.field(9, ord("1")) * 20 + pprof_file.field(10, ord(" "))
        self.assertTrue(start.decode().isprintable())
        self.assertEqual(self.refolded(start + pprof_file.build({"main;f": 2}, period=1)), b"main;f 2\n")
