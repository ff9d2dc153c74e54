"""Stacks rebuilt from sampled registers and a copy of the stack."""

import platform
import random
import re
import unittest
from collections import Counter

import perf_data
import pprof_file
from harness import FIXTURES, needs
from stack_truth import EMULATED, WORK_STACKS, StackCase, emulated_samples, recording_of, stack_recording

on_x86_64 = unittest.skipUnless(platform.machine() == "x86_64", "needs an x86-64 host")
DWARF = ("--call-graph", "dwarf", "-F", "1000")


class OtherProcessors(StackCase):
    def emulated(self, name, change=lambda registers, stack: (registers, stack), program=None):
        samples = emulated_samples(name)
        recording = stack_recording(program or FIXTURES / "emulated" / name, EMULATED[name],
                                    len(samples[0][0]))
        for sample in samples:
            registers, stack = change(*sample)
            recording.sample(ip=1, regs=registers, stack=stack, stack_capacity=len(stack) + -len(stack) % 8)
        stacks = self.user_stacks("--no-inline", recording.write(self.dir / "perf.data"))
        self.assertEqual(stacks.total(), len(samples))
        return stacks

    def test_real_recordings_have_no_impossible_stack(self):
        for arch, name, samples in (("arm64", "dwarf", 1728), ("arm64", "pac-dwarf", 1761),
                                    ("s390x", "dwarf", 944)):
            with self.subTest(arch=arch, name=name):
                stacks, impossible = self.alpha(arch, name)
                self.assertEqual((stacks.total(), impossible), (samples, {}))

    def test_arm_and_riscv64_unwind_from_every_instruction(self):
        for name in ("arm", "riscv64"):
            with self.subTest(name):
                self.assertEqual(set(self.emulated(name)),
                                 {("_start", "run", *stack) for stack in WORK_STACKS})

    def test_arm64_unwinds_through_undescribed_epilogues_and_signal_frames(self):
        expected = {*WORK_STACKS, ("faulty", "trampoline", "handler")}
        self.assertEqual(set(self.emulated("arm64-clang")), {("_start", "run", *stack) for stack in expected})

    def test_a_short_copy_keeps_the_true_frames_under_a_truncated_root(self):
        stacks = self.emulated("riscv64", lambda registers, stack: (registers, stack[:32]))
        ends = {("run", *stack)[start:] for stack in WORK_STACKS for start in range(len(stack) + 1)}
        self.assertEqual({stack[0] for stack in stacks}, {"[truncated]"})
        self.assertLessEqual({stack[1:] for stack in stacks}, ends)

    def test_scrambled_stacks_and_tables_lose_no_sample(self):
        generator = random.Random(1)

        def scramble(registers, stack):
            words = [generator.choice(registers).to_bytes(8, "little") for _ in range(len(stack) // 8)]
            return registers, b"".join(words)

        for name in EMULATED:
            self.emulated(name, scramble)
            image = (FIXTURES / "emulated" / name).read_bytes()
            sections = self.command("readelf", "-SW", FIXTURES / "emulated" / name).stdout
            fields = re.search(r"\.debug_frame +\S+ +\S+ (\S+) (\S+)", sections).groups()
            start, size = (int(field, 16) for field in fields)
            for _ in range(10):
                damaged = bytearray(image)
                for _ in range(8):
                    damaged[start + generator.randrange(size)] = generator.randrange(64)
                (self.dir / name).write_bytes(damaged)
                self.emulated(name, program=self.dir / name)


class BranchRecords(StackCase):
    def test_only_call_stack_mode_makes_them_a_stack(self):
        program = FIXTURES / "arm64/symfs/opt/demo/alpha"
        symbols = (line.split() for line in self.command("readelf", "-sW", program).stdout.splitlines())
        at = {fields[7]: int(fields[1], 16) for fields in symbols if fields[3:4] == ["FUNC"]}
        branches = [(at["heavy_caller"], at["shared_leaf"]), (at["churn"], at["heavy_caller"])]
        for kind, expected in ((perf_data.BRANCH_CALL_STACK, ("churn", "heavy_caller", "shared_leaf")),
                               (perf_data.BRANCH_ANY, ("main", "shared_leaf"))):
            recording = recording_of(program, "aarch64", branch_type=kind,
                                     fields=perf_data.USUAL_FIELDS | perf_data.BRANCH_STACK)
            recording.sample([perf_data.USER, at["shared_leaf"], at["main"] + 4], branches=branches)
            self.assertEqual(self.user_stacks(recording.write(self.dir / "perf.data")), {expected: 1})


@on_x86_64
class X86(StackCase):
    def frames(self, kind, *flags, record=DWARF):
        self.build("stacks/frames.c", *flags)
        self.record(*record, "./app", kind)
        return self.user_stacks()

    def assert_reaches_leaf_by(self, stacks, *paths):
        """Every sample of the leaf has one of these paths below main, and goes back to _start."""
        found = [stack for stack in stacks if stack[-1:] == ("leaf",)]
        self.assertEqual({stack[0] for stack in found}, {"_start"})
        self.assertEqual({" ".join(stack[stack.index("main") + 1:-1]) for stack in found}, set(paths))

    def assert_truncated(self, stacks, cure):
        cut = {stack: count for stack, count in stacks.items() if stack[-1:] == ("leaf",)}
        self.assertEqual({(stack[0], *set(stack[1:-1])) for stack in cut}, {("[truncated]", "deep")})
        self.assertGreaterEqual(self.summary()["truncated_stacks"], sum(cut.values()))
        self.assertRegex(self.perfconv().stderr, r"%\) truncated.*" + cure)

    def test_a_copy_that_is_too_small_is_marked_and_a_larger_one_cures_it(self):
        self.assert_truncated(self.frames("deep"), r"--call-graph dwarf,\d+")
        self.assert_reaches_leaf_by(self.frames("deep", record=("--call-graph", "dwarf,65528", "-F", "300")),
                                    " ".join(["deep"] * 150))

    def test_a_chain_at_the_depth_limit_is_marked(self):
        stacks = self.frames("deep", "-fno-omit-frame-pointer", record=("--call-graph", "fp,100"))
        self.assert_truncated(stacks, "perf_event_max_stack")

    def test_realigned_stacks_are_unwound_by_expressions_and_saved_registers(self):
        self.assert_reaches_leaf_by(self.frames("realigned"), "realigned clobber", "through_rbx")

    def test_a_signal_handler_stands_on_the_very_instruction_that_it_interrupted(self):
        stacks = self.frames("signal", record=("--call-graph", "dwarf,32768", "-F", "500"))
        (stack,) = (stack for stack in stacks if stack[-1:] == ("leaf",))
        self.assertEqual((stack[0], *stack[-6:-3], stack[-2]),
                         ("_start", "main", "await_signal", "interrupted", "handler"))

    def test_stacks_have_the_addresses_that_perf_finds(self):
        self.build("stacks/leaves.c")
        self.record(*DWARF, "./app", events=("-e", "cpu-clock:u"))
        script = self.command("perf", "script", "--no-inline", "-F", "ip,dso").stdout
        stacks = (re.findall(r"(\w+) \((.*)\)", sample) for sample in script.split("\n\n"))
        # Some versions print the run-time address where others print the offset.
        maps = re.findall(r"\[(\w+)\(\w+\) @ (\w+) .*r-xp (.*)",
                          self.command("perf", "script", "--show-mmap-events", "-F", "tid").stdout)
        biases = {file: int(start, 16) - int(offset, 16) for start, offset, file in maps}
        theirs = Counter(tuple((int(address, 16) % biases.get(file, 2**64), file) for address, file in stack)
                         for stack in stacks)
        self.perfconv("-o", "app.pb")
        ours = Counter()
        for sample in pprof_file.read(self.dir / "app.pb").samples:
            stack = tuple((frame.offset, frame.mapping.file) for frame in sample.locations if frame.mapping)
            ours[stack] += sample.values[0]
        # Where perf stops early, it is no guide.
        whole = Counter({stack: count for stack, count in theirs.items()
                         if len(stack) > 3 and stack[-1][1].endswith("/app") and "libc" in stack[-2][1]})
        if not whole:
            self.skipTest("this perf cannot unwind")
        self.assertEqual(whole - ours, {})

    def test_debug_frame_stands_in_for_eh_frame(self):
        for compression in ("none", "zlib", "zlib-gnu", "zstd"):
            with self.subTest(compression):
                stacks = self.frames("shallow", "-fno-asynchronous-unwind-tables",
                                     f"-Wl,--compress-debug-sections={compression}")
                self.assert_reaches_leaf_by(stacks, "deep deep deep")

    def test_eh_frame_is_read_without_the_linkers_index(self):
        self.assert_reaches_leaf_by(self.frames("shallow", "-g0", "-Wl,--no-eh-frame-hdr"), "deep deep deep")

    def test_frame_pointers_stand_in_for_both(self):
        stacks = self.frames("shallow", "-O0", "-g0", "-fno-asynchronous-unwind-tables")
        self.assertEqual(stacks.most_common(1)[0][0][-5:], ("main", "deep", "deep", "deep", "leaf"))
        self.assertEqual(stacks.most_common(1)[0][0][0], "_start")

    @needs("ld.lld")
    def test_plt_stubs_and_the_vdso_keep_their_callers(self):
        for linker in ("bfd", "lld"):  # only the first describes its stubs
            with self.subTest(linker):
                for _ in range(10):  # a stub is one instruction, which a whole run may miss
                    stacks = self.frames("library", f"-fuse-ld={linker}",
                                         record=("--call-graph", "dwarf,1024", "-F", "10000"))
                    if stubs := {stack[-3:-1] for stack in stacks if stack[-1:] == ("strlen@plt",)}:
                        break
                self.assertEqual(stubs, {("main", "library_calls")})
                clocks = [stack for stack in stacks if any("clock_gettime" in frame for frame in stack)]
                self.assertEqual({(stack[0], "library_calls" in stack) for stack in clocks},
                                 {("_start", True)})

    @needs("go")
    def test_go_is_unwound_to_the_start_of_the_goroutine(self):
        self.command("go", "build", "-o", "app", FIXTURES / "stacks/calls.go")
        self.record(*DWARF, "./app")
        stacks, hot = self.user_stacks(), [("main.leaf",), ("main.framed",)]
        for stack in stacks:
            self.assertNotRegex(" ".join(stack), r" runtime\.(systemstack|mcall|nanotime1)\b")
        self.assertEqual({" ".join(stack[1:]) for stack, _ in stacks.most_common() if stack[-1:] in hot},
                         {"runtime.main main.main main.caller main.leaf",
                          "runtime.main main.main main.framed main.framed"})

    def test_a_32_bit_process_is_unwound_by_its_own_table(self):
        self.build("emulated/calls.c", "-m32", "-ffreestanding", "-nostdlib", "-static", "-fno-pie")
        try:
            self.command("./app")
        except OSError:
            self.skipTest("the kernel runs no 32-bit programs")
        self.record("--call-graph", "dwarf,512", "-F", "10000", "./app")
        stacks = {stack for stack in self.user_stacks() if set(stack) & {"work", "framed", "leaf", "recurse"}}
        # While a new page of the stack is being faulted in, the kernel has nothing to copy.
        stacks -= {stack for stack in stacks if stack[0] == "[truncated]" and len(stack) == 2}
        self.assertLessEqual(stacks, {("_start", *stack) for stack in WORK_STACKS})
        self.assertIn(("_start", "work", "sized", "framed"), stacks)
