"""Profiles for compilers, from recordings whose counts are known."""

import re
import shutil

from code_walk import Walk, mapping
from harness import FIXTURES, Case, needs
from perf_data import TRACEPOINT, USER, Event, Recording

SOURCE = FIXTURES / "compilers/shapes.cpp"
FLAGS = ("-O1", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer")
FOR_PROFILING = ("-g", "-fdebug-info-for-profiling")
FEW, MANY = 4000, 48000  # steps, of which one in four is sampled
QUICK, SLOW, TALLY = "_Z5quickv", "_Z4slowv", "_Z5tallyi"


def parse_llvm(text):
    """{(function, position, inlined function, ..., position): (count, {target: count})}, and the entries."""
    lines, entries, path = {}, {}, []
    for row in text.splitlines():
        depth, words = len(row) - len(row.lstrip()), row.split()
        if not depth:
            name, _, count = row.split(":")
            path, entries[name] = [name], int(count)
        elif words[1].isdigit():
            targets = {name: int(count) for name, count in (word.split(":") for word in words[2:])}
            lines[(*path[:2 * depth - 1], words[0][:-1])] = int(words[1]), targets
        else:
            path[2 * depth - 1:] = words[0][:-1], words[1].split(":")[0]
    return lines, entries


@needs("clang++", "g++", "objdump")
class CompilerCase(Case):
    def build(self, *flags, compiler="clang++", output="shapes"):
        self.command(compiler, *FLAGS, *flags, "-static", "-nostdlib", "-Wl,--build-id", SOURCE,
                     "-o", output)
        return self.dir / output

    def build_id(self, path):
        return bytes.fromhex(re.search(r"Build ID: (\w+)", self.command("readelf", "-n", path).stdout)[1])

    def walk(self, path, steps=MANY):
        listing = self.command("objdump", "-d", "--no-show-raw-insn", path).stdout
        return Walk(listing, [QUICK, QUICK, QUICK, SLOW], steps)

    def sampled(self, path, output="perf.data", steps=FEW, **options):
        recording = self.walk(path, steps).by_clock(path, build_id=self.build_id(path), **options)
        return recording.write(self.dir / output)

    def llvm(self, *arguments):
        return self.perfconv("-f", "llvm", *arguments).stdout

    def refusal(self, *arguments):
        return self.perfconv("-f", "llvm", *arguments, status=1).stderr


class AgainstProfgen(CompilerCase):
    def setUp(self):
        super().setUp()
        self.program = self.build(*FOR_PROFILING)
        self.walked = self.walk(self.program)
        self.source("script", "".join(
            f"{taken[0][1]:x} " + " ".join(f"{source:#x}/{target:#x}/P/-/-/0" for source, target in taken)
            + "\n" for taken in self.walked.branch_records()))
        self.tool("llvm-profgen", "--binary=shapes", "--perfscript=script", "--format=text", "-o=theirs")

    def tool(self, name, *arguments):
        path = self.command("clang", f"-print-prog-name={name}").stdout.strip()
        return self.command(path, *arguments).stdout

    def likeness(self, recording):
        self.perfconv(recording.write(self.dir / "perf.data"), "-o", "ours.llvmprof")
        told = self.tool("llvm-profdata", "overlap", "--sample", "theirs", "ours.llvmprof")
        return float(re.search(r"Whole program profile similarity: ([\d.]+)", told)[1])

    def test_branch_records_give_its_lines_targets_and_entries(self):
        self.assertGreater(self.likeness(self.walked.with_branches(self.program)), 99)
        ours, theirs = (parse_llvm((self.dir / name).read_text()) for name in ("ours.llvmprof", "theirs"))
        self.assertEqual(ours, theirs)

    def test_clock_samples_give_nearly_the_same(self):
        self.assertGreater(self.likeness(self.walked.by_clock(self.program)), 90)


class FromSamples(CompilerCase):
    def test_positions_count_from_each_function_and_tell_the_branches_of_a_line_apart(self):
        lines, _ = parse_llvm(self.llvm(self.sampled(self.build(*FOR_PROFILING), steps=MANY)))
        within = {path[-1]: count for path, (count, _) in lines.items()
                  if path[:-1] == ("serve", "6", "_ZL5outerv", "3", "_ZL5innerv")}
        self.assertEqual({position.split(".")[0] for position in within}, {"2"})
        shares = sorted(count / within["2"] for count in within.values())
        for share, expected in zip(shares, (0.25, 0.75, 1)):
            self.assertAlmostEqual(share, expected, delta=0.1)

    def test_a_slow_line_does_not_pass_for_a_frequent_one(self):
        program = self.build(*FOR_PROFILING)
        self.sampled(program, steps=MANY, time_of=lambda text: 15 if "<stall>" in text else 1)
        lines, entries = parse_llvm(self.llvm())
        self.assertAlmostEqual(lines["serve", "3"][0] + lines["serve", "5"][0], entries["serve"],
                               delta=0.15 * entries["serve"])
        self.assertAlmostEqual(lines["serve", "6", "_ZL5outerv", "2"][0], entries["serve"],
                               delta=0.15 * entries["serve"])

    def test_a_function_that_stalls_does_not_pass_for_a_frequent_one(self):
        program = self.build(*FOR_PROFILING)
        self.sampled(program, steps=MANY, time_of=lambda text: 20 if "imul" in text else 1)
        _, entries = parse_llvm(self.llvm())
        self.assertAlmostEqual(entries[SLOW] / entries["serve"], 0.25, delta=0.12)

    def test_call_chains_give_the_targets_of_an_indirect_call_by_calls_and_not_by_time(self):
        lines, entries = parse_llvm(self.llvm(self.sampled(self.build(*FOR_PROFILING), steps=MANY)))
        calls = {int(path[1].split(".")[0]): line for path, line in lines.items()
                 if path[0] == "serve" and line[1]}
        self.assertEqual({line: list(targets) for line, (_, targets) in calls.items()},
                         {8: [TALLY], 9: [QUICK, SLOW]})
        self.assertAlmostEqual(calls[9][1][SLOW] / calls[9][0], 0.25, delta=0.07)
        self.assertAlmostEqual(entries[QUICK] / entries["serve"], 0.75, delta=0.15)
        self.assertAlmostEqual(entries[TALLY] / calls[8][0], 1, delta=0.2)

    def test_clang_weighs_a_branch_as_it_went(self):
        self.perfconv(self.sampled(self.build(*FOR_PROFILING), steps=MANY), "-o", "shapes.llvmprof")
        code = self.command("clang++", *FLAGS, *FOR_PROFILING, "-fprofile-sample-use=shapes.llvmprof",
                            "-Werror", "-S", "-emit-llvm", "-o", "-", SOURCE).stdout
        node = re.search(r"@serve\(.*?br i1 [^\n]*!prof (!\d+)", code, re.S)[1]
        found = re.search(rf'\n{node} = !{{!"branch_weights", i32 (\d+), i32 (\d+)', code)
        weights = sorted(map(int, found.groups()))
        self.assertAlmostEqual(weights[0] / sum(weights), 0.25, delta=0.1)

    def test_a_function_that_is_large_only_by_its_callees_is_inlined_where_it_is_called_most(self):
        steps = "".join(f"    cells[{n}] += x;\n" for n in range(450))
        self.source("large.c", f"""volatile int cells[450];
            static void steps(int x) {{\n{steps}}}
            void large(int x) {{ steps(x); }}
            void _start(void) {{
                large(0);
            again:
                large(1);
                large(2);
                goto again;
            }}""")
        words = ("clang", "-O2", *FOR_PROFILING, "large.c")
        self.command(*words, "-static", "-nostdlib", "-Wl,--build-id", "-o", "large")
        listing = self.command("objdump", "-d", "--no-show-raw-insn", "large").stdout
        self.assertEqual(len(re.findall(r"call +\w+ <large>", listing)), 3)
        program = self.dir / "large"
        recording = Walk(listing, [], MANY * 4).by_clock(program, build_id=self.build_id(program))
        recording.write(self.dir / "perf.data")
        self.perfconv("-o", "large.llvmprof")
        lines, _ = parse_llvm((self.dir / "large.llvmprof").read_text())
        callers = {path[:2] for path in lines if path[2:3] == ("large",)}
        self.assertEqual(callers, {("_start", "3"), ("_start", "4")})
        self.assertGreater(sum(path[0] == "large" for path in lines), 450)
        told = self.command(*words, "-c", "-fprofile-sample-use=large.llvmprof", "-Rpass=sample").stderr
        self.assertEqual(len(re.findall("'large' inlined into '_start' to match profiling", told)), 2, told)

    def test_gcc_dumps_the_counts(self):
        self.sampled(self.build("-g", compiler="g++"), steps=MANY)
        self.perfconv("-o", "shapes.afdo")
        self.command("g++", *FLAGS, "-fauto-profile=shapes.afdo", "-fdump-ipa-afdo=dump", "-Werror",
                     "-c", SOURCE)
        serve = (self.dir / "dump").read_text().rpartition("void serve ()")[2].partition("\n}")[0]
        counts = [int(count) for count in re.findall(r"<bb \d+> \[count: (\d+)\]", serve)]
        self.assertAlmostEqual(counts[0] / parse_llvm(self.llvm())[0]["serve", "2"][0], 1, delta=0.01)
        for share, expected in zip(sorted(count / counts[0] for count in counts[1:3]), (0.25, 0.75)):
            self.assertAlmostEqual(share, expected, delta=0.1)


class Inputs(CompilerCase):
    def test_recordings_of_one_build_add_up_wherever_it_ran(self):
        first = self.sampled(self.build(*FOR_PROFILING))
        second = self.sampled(shutil.copy(self.dir / "shapes", self.dir / "copy"), "second.data")
        one, both = (parse_llvm(self.llvm(*inputs))[1]["serve"] for inputs in ([first], [first, second]))
        self.assertAlmostEqual(both / one, 2, delta=0.05)

    def test_the_counts_of_a_fleet_fit_the_32_bits_of_clangs_branch_weights(self):
        self.perfconv(self.sampled(self.build(*FOR_PROFILING)), "-o", "0.pb.gz")
        for step in range(4):
            self.perfconv(*[f"{step}.pb.gz"] * 20, "-o", f"{step + 1}.pb.gz")
        lines, _ = parse_llvm(self.llvm("4.pb.gz"))
        self.assertIn(max(count for count, _ in lines.values()), range(2 ** 24, 2 ** 32))

    def test_an_archive_serves_with_the_build_that_ran_and_no_other(self):
        expected = self.llvm(self.sampled(self.build(*FOR_PROFILING)))
        self.perfconv("-o", "run.pb.gz")
        (self.dir / "shapes").rename(self.dir / "kept")
        self.build(*FOR_PROFILING, "-Os")
        self.assertRegex(self.refusal("run.pb.gz"), "the code of .*shapes is needed.*--binary-dir")
        self.assertIn("another build", self.refusal("run.pb.gz", "--program", "shapes"))
        for cure in (("--binary-dir", "."), ("--program", "kept")):
            self.assertEqual(self.llvm("run.pb.gz", *cure), expected)

    def test_a_program_that_was_moved_is_not_asked_for_once_it_is_named(self):
        expected = self.llvm(self.sampled(self.build(*FOR_PROFILING)))
        (self.dir / "shapes").rename(self.dir / "kept")
        result = self.perfconv("-f", "llvm", "--program", "kept")
        self.assertEqual(result.stdout, expected)
        self.assertNotIn("not found", result.stderr)

    def test_two_builds_are_not_mixed(self):
        (self.dir / "new").mkdir()
        old = self.sampled(self.build(*FOR_PROFILING))
        new = self.sampled(self.build(*FOR_PROFILING, "-Os", output="new/shapes"), "new.data")
        self.assertRegex(self.refusal(old, new), "several builds of shapes.*--program")
        self.assertEqual(self.llvm(old, new, "--program", "new/shapes"), self.llvm(new))

    def test_the_busiest_binary_is_chosen_and_a_close_second_is_told(self):
        busy = self.sampled(self.build(*FOR_PROFILING), steps=FEW + 500)
        other = self.sampled(self.build(*FOR_PROFILING, "-Os", output="other"), "other.data")
        result = self.perfconv("-f", "llvm", other, busy)
        self.assertEqual(result.stdout, self.llvm(busy))
        self.assertRegex(result.stderr, "is for .*shapes.* such as .*other, with --program")
        self.assertEqual(self.llvm(other, busy, "--program", "other"), self.llvm(other))
        self.assertRegex(self.refusal(busy, "--program", "absent"),
                         "no sample fell in it; most fell in .*shapes")

    def test_what_the_build_lacks_is_told_with_its_flag(self):
        self.assertRegex(self.refusal(self.sampled(self.build())), "has no line tables; build it with -g")
        self.assertIn("-fdebug-info-for-profiling", self.refusal(self.sampled(self.build("-gmlt"))))
        self.sampled(self.build("-g", "-O0"))
        self.assertIn("program_lacks_discriminators", self.codes("-o", "a.llvmprof"))

    def test_too_few_samples_are_told(self):
        program = self.build(*FOR_PROFILING)
        for steps, expected in ((FEW, {"program_few_samples"}), (MANY, set())):
            codes = self.codes(self.sampled(program, steps=steps), "-o", "a.llvmprof")
            self.assertEqual({code for code in codes if code.startswith("program")}, expected)

    def test_what_is_no_sample_of_native_code_is_refused(self):
        self.assertIn("no sample has an address", self.refusal(self.source("a.folded", "main;work 5\n")))
        recording = mapping(Recording(Event("syscalls:sys_enter_read", TRACEPOINT)), self.build("-g"))
        recording.sample([USER, 0x401000])
        self.assertIn("-e cpu-clock", self.refusal(recording.write(self.dir / "perf.data")))
        self.assertIn("leave out --hide", self.perfconv("-f", "gcc", "--hide", "serve", status=2).stderr)
