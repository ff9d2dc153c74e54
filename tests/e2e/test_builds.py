"""Two builds of one program, and two functions of one name, stay two."""

import gzip
import json
import re

from harness import FIXTURES, Case, needs
from perf_data import USER, Recording

MERGED_BY_0_2 = FIXTURES / "archive/0.2.0/builds.pb.gz"


def run_of_build(number):
    """That many samples, in a process of its own, at a place that every build has."""
    recording = Recording()
    recording.comm("app", pid=100 + number)
    recording.mmap(0x400000, 0x4000, "/missing/app", build_id=bytes([number]) * 20, pid=100 + number)
    for _ in range(number):
        recording.sample([USER, 0x401100], pid=100 + number, period=1)
    return recording


@needs("gcc")
class Merges(Case):
    def setUp(self):
        super().setUp()
        for number, name in ((1, "first"), (2, "second")):
            (self.dir / name).mkdir()
            self.source("app.c", f'void {name}(void) {{ __asm__(".skip 0x2000"); }}')
            self.command("gcc", "-shared", "-nostdlib", f"-Wl,--build-id=0x{f'{number:02}' * 20}", "app.c",
                         "-o", f"{name}/app")
            self.perfconv(run_of_build(number).write(self.dir / "perf.data"), "-o", f"{name}.pb")

    def test_each_build_is_named_later_from_its_own_file(self):
        self.perfconv("first.pb", "second.pb", "-o", "both.pb")
        self.assertEqual(self.folded("both.pb"), {("app", "[app]"): 3})
        self.assertEqual(self.folded("both.pb", "--binary-dir", "first"),
                         {("app", "first"): 1, ("app", "[app]"): 2})
        self.assertEqual(self.folded("both.pb", "--binary-dir", "first", "--binary-dir", "second"),
                         {("app", "first"): 1, ("app", "second"): 2})

    def test_builds_that_an_earlier_release_made_one_are_not_named(self):
        self.perfconv(MERGED_BY_0_2, "--pid", "102", "-o", "again.pb")
        for archive, samples in ((MERGED_BY_0_2, 3), ("again.pb", 2)):
            self.assertEqual(self.folded(archive, "--binary-dir", "first"), {("app", "[app]"): samples})
            self.assertIn("builds_may_be_mixed", self.codes(archive, "--binary-dir", "first"))
        self.assertEqual(self.folded(MERGED_BY_0_2, "--binary-dir", "first", "--symfs", "/"),
                         {("app", "first"): 3})


@needs("gcc", "nm")
class Namesakes(Case):
    def setUp(self):
        """step has 1 sample in a.c and 2 in b.c of one library, and 4 in a.c of another."""
        super().setUp()
        for name in "ab":
            self.source(f"{name}.c", "__attribute__((used)) static void step(void) {}")
        self.record_steps({"one.so": ("a.c", "b.c"), "two.so": ("a.c",)})

    def record_steps(self, libraries):
        recording, count = Recording(), 1
        for base, (library, sources) in zip((0x100000, 0x200000), libraries.items()):
            self.command("gcc", "-g", "-shared", "-nostdlib", *sources, "-o", library)
            recording.mmap(base, 0x10000, str(self.dir / library))
            for line in self.command("nm", "-n", library).stdout.splitlines():
                if line.endswith(" step"):
                    for _ in range(count):
                        recording.sample([USER, base + int(line.split()[0], 16)], period=1000)
                    count *= 2
        recording.write(self.dir / "perf.data")

    def test_the_report_has_a_row_for_each(self):
        self.assertEqual(re.findall(r"(?m)([\d.]+)%.* (\w+\.so) +(step.*)$", self.perfconv().stdout),
                         [("57.14", "two.so", "step"), ("28.57", "one.so", "step (b.c)"),
                          ("14.29", "one.so", "step (a.c)")])

    def test_the_timelines_have_a_function_for_each(self):
        frames = json.loads(self.perfconv("-f", "speedscope").stdout)["shared"]["frames"]
        self.assertCountEqual([frame["file"][-3:] for frame in frames if frame["name"].startswith("step")],
                              ["a.c", "b.c", "a.c"])
        self.perfconv("-o", "out.fxprof")
        self.assertEqual(json.load(gzip.open(self.dir / "out.fxprof"))["shared"]["funcTable"]["length"], 3)

    def test_they_are_followed_to_another_folder_and_into_a_library_with_a_version(self):
        (self.dir / "moved").mkdir()
        for name in ("a.c", "b.c"):
            (self.dir / name).rename(self.dir / "moved" / name)
        self.perfconv("-o", "base.pb")
        self.record_steps({"one.so.2": ("moved/b.c", "moved/a.c"), "two-1.1.so": ("moved/a.c",)})
        report = self.perfconv("perf.data", "--base", "base.pb").stdout
        self.assertCountEqual(re.findall(r"(?m)([-+][\d.]+)%.* (\S+\.so\S*) +(step.*)$", report),
                              [("+14.29", "one.so.2", "step (a.c)"), ("-14.29", "one.so.2", "step (b.c)")])


@needs("gcc", "nm")
class LinesOfOtherFiles(Case):
    def test_they_stay_with_their_function_also_in_an_archive(self):
        """As where gcc inlines code and does not describe the call. Both begin on line 1 of a .c file."""
        for name in "ab":
            self.source(f"{name}.c", f'__attribute__((used)) static void step(void) {{\n'
                        f'__asm__("own_{name}: nop");\n#line 5 "other.c"\n__asm__("other_{name}: nop");}}')
        for flags in (["-g"], ["-gdwarf-4"], ["-g", "-O2", "-flto"]):
            self.command("gcc", *flags, "-shared", "-nostdlib", "a.c", "b.c", "-o", "one.so")
            marks = dict(line.split()[::-2] for line in self.command("nm", "one.so").stdout.splitlines())
            recording = Recording()
            recording.mmap(0x100000, 0x10000, str(self.dir / "one.so"))
            for mark in ("own_a", "other_a", "other_a", "other_b"):
                recording.sample([USER, 0x100000 + int(marks[mark], 16)])
            self.perfconv(recording.write(self.dir / "perf.data"), "-o", "a.pb")
            self.assertIn("step other.c:5", self.perfconv("-f", "folded", "--lines").stdout)
            for inputs in (["perf.data"], ["a.pb", "a.pb"]):
                self.assertEqual(re.findall(r"(?m)([\d.]+)%.* (step.*)$", self.perfconv(*inputs).stdout),
                                 [("75.00", "step (a.c)"), ("25.00", "step (b.c)")], flags)
