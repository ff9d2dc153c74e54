"""A frame-pointer chain gets its leaf's caller back where that can be proved, and nowhere else."""

import platform
import struct
import unittest
from collections import Counter

import perf_data
from harness import FIXTURES, needs
from stack_truth import WORK_STACKS, StackCase, emulated_samples, recording_of

on_x86_64 = unittest.skipUnless(platform.machine() == "x86_64", "needs an x86-64 host")
FRAME_POINTERS = ("-fno-omit-frame-pointer", "-momit-leaf-frame-pointer")

# Every deepest stack of leaves.c below main, apart from those through libc.
LEAVES = [stack.split() for stack in (
    "heavy shared_leaf", "light shared_leaf", "one_site inlined_site_[i] leaf",
    "two_sites inlined_site_[i] leaf",
    "two_ways inlined_site_[i] leaf", "two_ways trampoline", "tail_direct brief", "tail_indirect brief",
    "heir heir_leaf", "by_pointer leaf", "switcher brief", "switcher leaf", "recurse recurse recurse leaf",
    "churn short_frame brief", "measure", "sort")]


def is_subsequence(short, long):
    rest = iter(long)
    return all(item in rest for item in short)


class Arm64(StackCase):
    def test_no_stack_is_impossible_where_the_link_register_was_sampled(self):
        for name, samples in (("fp", 1728), ("pac-fp", 1760), ("pacleaf-fp", 1278), ("ipc", 1232),
                              ("ipc-user", 1232)):
            with self.subTest(name):
                stacks, impossible = self.alpha("arm64", name)
                self.assertEqual((stacks.total(), impossible), (samples, {}))

    def test_a_shared_leaf_is_split_between_its_callers_as_perf_splits_it(self):
        stacks, _ = self.alpha("arm64", "fp")
        self.assertEqual([stacks["_start", "main", caller, "shared_leaf"]
                          for caller in ("heavy_caller", "light_caller")],
                         [388, 128])

    def test_the_code_stands_in_for_a_link_register_that_was_not_sampled(self):
        stacks, impossible = self.alpha("arm64", "fp-nolr")
        self.assertEqual(impossible, {})
        self.assertEqual([stack.count("recurse") for stack in stacks if stack[-1] == "bottom_leaf"], [4])

    def test_without_injection_as_many_stacks_are_impossible_as_with_perf(self):
        _, impossible = self.alpha("arm64", "fp-nolr", "--no-leaf-caller")
        self.assertEqual(impossible.total(), 1485)

    def test_clang_tables_that_lag_behind_the_code_neither_lose_nor_repeat_a_frame(self):
        recording = recording_of(FIXTURES / "emulated/arm64-clang", "aarch64", regs_mask=1 << 30,
                                 fields=perf_data.USUAL_FIELDS | perf_data.REGS_USER)
        samples = [(registers, stack) for registers, stack in emulated_samples("arm64-clang")
                   if len(stack) < 4096]
        for registers, stack in samples:
            frame_pointer, link, stack_pointer, pc = registers[29:]
            chain = [perf_data.USER, pc]
            while frame_pointer:
                frame_pointer, return_address = struct.unpack_from("<QQ", stack,
                                                                   frame_pointer - stack_pointer)
                chain.append(return_address)
            recording.sample(chain, regs=[link])
        stacks = self.user_stacks(recording.write(self.dir / "perf.data"))
        self.assertEqual(stacks.total(), len(samples))
        self.assertEqual(set(stacks), {("_start", "run", *stack) for stack in WORK_STACKS})


@on_x86_64
class X86(StackCase):
    def check_leaves(self, compiler, *flags):
        self.build("stacks/leaves.c", *FRAME_POINTERS, *flags, compiler=compiler)
        self.record("-g", "-F", "10000", "./app")
        stacks = self.stacks_below("main")
        ours = {name for stack in LEAVES for name in stack}
        for stack in stacks:
            if stack[-1] in ours:
                self.assertTrue(any(is_subsequence(stack[1:], true) for true in LEAVES), stack)
            elif len(stack) > 1:
                self.assertLessEqual(ours & set(stack), {"measure", "sort"}, stack)

        def callers(leaf):
            return Counter({" ".join(stack[1:-1]): count for stack, count in stacks.items()
                            if stack[-1] == leaf})

        shared = callers("shared_leaf")
        self.assertEqual(set(shared), {"heavy", "light"})
        self.assertAlmostEqual(shared["heavy"] / shared.total(), 0.75, delta=0.1)
        # Only one_site proves its inline frame. by_pointer and heir were not reached by a direct call.
        self.assertEqual(set(callers("leaf")),
                         {"one_site inlined_site_[i]", "two_sites", "two_ways", "", "switcher",
                          "recurse recurse recurse"})
        self.assertEqual(set(callers("heir_leaf")), {""})
        self.assertEqual(set(callers("short_frame")), {"churn"})
        self.assertTrue(any(stack[1:2] == ("measure",) and len(stack) > 2 for stack in stacks))

        summary = self.summary()
        self.assertGreaterEqual(summary["leaf_callers_injected"], shared.total())
        self.assertGreaterEqual(summary["leaf_callers_unproven"], callers("heir_leaf").total())
        self.assertIn("--call-graph dwarf", self.perfconv().stderr)
        self.assertIn(("main", "shared_leaf"), self.stacks_below("main", "--no-leaf-caller"))

    def test_gcc_callers_are_injected_where_proved_and_never_falsely(self):
        self.check_leaves("gcc")

    @needs("clang")
    def test_clang_callers_are_injected_where_proved_and_never_falsely(self):
        self.check_leaves("clang", "-fcf-protection")

    @needs("go")
    def test_go_frames_that_are_linked_are_not_repeated(self):
        self.command("go", "build", "-o", "app", FIXTURES / "stacks/calls.go")
        self.record("-g", "./app")
        stacks = self.stacks_below("main.main")
        self.assertEqual({stack for stack, _ in stacks.most_common(2)},
                         {("main.main", "main.caller", "main.leaf"),
                          ("main.main", "main.framed", "main.framed")})
